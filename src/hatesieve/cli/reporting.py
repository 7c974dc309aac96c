"""Show a result as tables or JSON, and as a page."""

import json
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hatesieve.cli.options import ForceOption, JsonOption, ReportOption
from hatesieve.cli.terminal import one_line, print_table, tell
from hatesieve.extras import require_extra

if TYPE_CHECKING:
    from hatesieve.evaluation.reports.page import Page

_WIDTH = 100


def check_report(report: Path | None, inputs: Iterable[str | Path | None], *, force: bool) -> None:
    """Refuse now what would otherwise fail after the work is done."""
    from hatesieve.scanning.output import refuse_to_overwrite

    if report:
        require_extra("report", "An HTML report")
        refuse_to_overwrite(report, filter(None, inputs), force=force)


def print_page(page: "Page") -> None:
    print(one_line(page.title), textwrap.fill(one_line(page.lead), _WIDTH), "", sep="\n")
    for section in page.sections:
        print(one_line(section.title))
        if section.note:
            print(textwrap.fill(one_line(section.note), _WIDTH))
        rows = [
            [c if isinstance(c, str) else one_line(c.text, 90) for c in row] for row in section.rows
        ]
        print_table(section.header, rows) if rows else print()


@dataclass(frozen=True)
class OutputOptions:
    as_json: JsonOption = False
    report: ReportOption = None
    force: ForceOption = False

    def check(self, *inputs: str | Path | None) -> None:
        check_report(self.report, inputs, force=self.force)

    def show(self, result: dict[str, Any]) -> None:
        from hatesieve.evaluation.reports import page_for, write_page

        page = page_for(result)
        if self.report:
            write_page(page, self.report)
            tell(f"Wrote {self.report}.")
        print(json.dumps(result)) if self.as_json else print_page(page)
