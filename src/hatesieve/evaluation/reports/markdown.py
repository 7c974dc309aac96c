"""A report as Markdown, without its plots. Users' text stays text."""

import re
import textwrap
from collections.abc import Iterable

from hatesieve.evaluation.reports.page import Cell, Page, Section

_SYNTAX = re.compile(r"[\\`*\[\]<>|&#]|(?<![^\W_])_|_(?![^\W_])")

# What would turn a line of a paragraph into a list item, a heading's underline or a code fence.
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+](?: |$)|[-= ]+$|~~~))", re.M)


def _escaped(cell: Cell) -> str:
    text = cell if isinstance(cell, str) else cell.text
    return _SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))


def _paragraph(text: str) -> str:
    lines = textwrap.fill(_escaped(text), 100, break_long_words=False, break_on_hyphens=False)
    return _BLOCK_START.sub(r"\1\\", lines)


def _line(cells: Iterable[Cell]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |"


def markdown_sections(sections: Iterable[Section], level: int = 2) -> str:
    blocks = []
    for section in sections:
        blocks += [f"{'#' * level} {_escaped(section.title)}", _paragraph(section.note)]
        if section.rows:
            lines = [_line(section.header), "|---" * len(section.header) + "|"]
            blocks.append("\n".join([*lines, *map(_line, section.rows)]))
    return "\n\n".join(filter(None, blocks))


def markdown(page: Page) -> str:
    title = f"# {_escaped(page.title)}"
    return "\n\n".join([title, _paragraph(page.lead), markdown_sections(page.sections)]) + "\n"
