"""A report as Markdown, without its plots. Users' text stays text."""

import re
from collections.abc import Iterable

from hatesieve.evaluation.reports.page import Cell, Page

_SYNTAX = re.compile(r"[\\`*\[\]<>|&#]|(?<![^\W_])_|_(?![^\W_])")


def _escaped(cell: Cell) -> str:
    text = cell if isinstance(cell, str) else cell.text
    return _SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))


def _line(cells: Iterable[Cell]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |"


def markdown(page: Page) -> str:
    blocks = [f"# {_escaped(page.title)}", _escaped(page.lead)]
    for section in page.sections:
        blocks += [f"## {_escaped(section.title)}", _escaped(section.note)]
        if section.rows:
            lines = [_line(section.header), "|---" * len(section.header) + "|"]
            blocks.append("\n".join([*lines, *map(_line, section.rows)]))
    return "\n\n".join(filter(None, blocks)) + "\n"
