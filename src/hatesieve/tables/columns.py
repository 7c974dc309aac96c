"""Find a column by name, number or dotted path, or the text column when nobody names it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hatesieve.errors import InputError
from hatesieve.tables.table import ABSENT, Chunk, Table

_TEXT_NAMES = """
    text texts comment comments commenttext commentbody tweet tweets tweettext fulltext message
    messages messagetext body content post posts posttext sentence sentences review reviews
    reviewtext reply feedback testcase
    نص النص تعليق التعليق التعليقات تغريدة التغريدة رسالة الرسالة المحتوى
"""
TEXT_NAMES = frozenset(_TEXT_NAMES.split())


def name_key(name: str) -> str:
    """A name without its case, padding and word separators."""
    return re.sub(r"[\s_\-\ufeff\u200e\u200f]", "", name).casefold()


@dataclass(frozen=True)
class Column:
    """A column, or the field at `path` inside each of its cells."""

    name: str
    index: int
    path: tuple[str, ...] = ()

    def cells(self, chunk: Chunk) -> Sequence[Any]:
        cells = chunk.columns[self.index]
        for key in self.path:
            cells = [_field(cell, key) for cell in cells]
        return cells


def _field(cell: Any, key: str) -> Any:
    if isinstance(cell, list) and key.isdigit() and int(key) < len(cell):
        return cell[int(key)]
    return cell.get(key, ABSENT) if isinstance(cell, dict) else ABSENT


def _all_columns(table: Table) -> list[Column]:
    """The table's columns, then the nested fields that its first rows have."""
    found = [Column(name, index) for index, name in enumerate(table.columns)]
    for column in found:  # The list grows as nested fields turn up.
        cells = column.cells(table.sample) if len(column.path) < 4 else ()
        keys = {key: None for cell in cells if isinstance(cell, dict) for key in cell}
        found += [
            Column(f"{column.name}.{key}", column.index, (*column.path, key))
            for key in list(keys)[:50]
        ]
    return found


def _listed(columns: Sequence[Column]) -> str:
    names = [repr(column.name[:40]) for column in columns[:40]]
    return ", ".join(names) + (", …" if len(columns) > len(names) else "")


def find_column(table: Table, name: str) -> Column:
    columns = _all_columns(table)
    matches = [c for c in columns if c.name == name] or [
        c for c in columns if name_key(c.name) == name_key(name)
    ]
    if len(matches) > 1:
        numbers = " or ".join(str(column.index + 1) for column in matches)
        raise InputError(
            f"{table.name} has several columns named {name!r}. Give a number: {numbers}."
        )
    if matches:
        return matches[0]
    if name.isdecimal() and 1 <= int(name) <= len(table.columns):
        return columns[int(name) - 1]
    first, *path = name.split(".")
    if path and first in table.columns:
        index = table.columns.index(first)
        nested = Column(name, index, tuple(path))
        if any(cell is not ABSENT for cell in nested.cells(table.sample)):
            return nested
    raise InputError(f"{table.name} has no column {name!r}. It has: {_listed(columns)}.")


def _spaces_per_cell(column: Column, table: Table) -> float:
    cells = [
        cell
        for cell in column.cells(table.sample)
        if isinstance(cell, str) and re.search(r"[^\W\d]", cell)
    ]
    return sum(cell.strip().count(" ") for cell in cells) / max(len(table.sample), 1)


def find_text_column(table: Table, name: str | None, *, besides: Sequence[Column] = ()) -> Column:
    """Unless named: the one column with a usual name for text, or else the one that holds prose."""
    if name is not None:
        return find_column(table, name)
    columns = [
        column
        for column in _all_columns(table)
        if column not in besides
        and not any(isinstance(cell, dict | list) for cell in column.cells(table.sample))
    ]
    spaces = {column: _spaces_per_cell(column, table) for column in columns}
    enough = max(1.5, max(spaces.values(), default=0) / 3)
    prose = [column for column in columns if spaces[column] >= enough]
    # A column named "comments" or "post" may hold a count or an id, beside the real text.
    named = [
        column
        for column in columns
        if name_key(column.name.rsplit(".")[-1]) in TEXT_NAMES and (spaces[column] > 0 or not prose)
    ]
    # A scan's own output has the text, and our `sentence` beside it.
    named = [column for column in named if column.name != "sentence"] or named
    exact = [column for column in named if name_key(column.name) == "text"]
    candidates = (
        exact or named or prose or [column for column in columns if spaces[column] > 0] or columns
    )
    if len(candidates) == 1:
        return candidates[0]
    raise InputError(
        f"Cannot tell which column of {table.name} holds the text. Name one with --column: "
        f"{_listed(_all_columns(table))}."
    )
