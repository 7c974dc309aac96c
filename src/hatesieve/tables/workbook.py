"""Excel and OpenDocument spreadsheets."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from hatesieve.errors import InputError
from hatesieve.tables.columns import name_key
from hatesieve.tables.layout import HEAD_ROWS, chunked, find_layout, is_blank
from hatesieve.tables.source import Source
from hatesieve.tables.table import ReadOptions, Table


def _choose_sheet(book: CalamineWorkbook, name: str, wanted: str | None) -> CalamineSheet:
    names = [
        sheet for sheet in book.sheet_names if wanted is None or name_key(sheet) == name_key(wanted)
    ]
    if not names:
        raise InputError(
            f"{name} has no sheet {wanted!r}. It has: {', '.join(map(repr, book.sheet_names))}."
        )
    sheets = (book.get_sheet_by_name(sheet, load_merged_cells=False) for sheet in names)
    filled = [sheet for sheet in sheets if sheet.width]
    if not filled:
        raise InputError(f"{name} has no rows" + (f" in the sheet {wanted!r}." if wanted else "."))
    if len(filled) > 1:
        listed = ", ".join(repr(sheet.name) for sheet in filled)
        raise InputError(f"{name} has several sheets. Choose one with --sheet: {listed}.")
    return filled[0]


def _rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    # A spreadsheet stores every number as a float, and shows a whole one without its ".0".
    for row in sheet.iter_rows():
        yield [
            int(c) if isinstance(c, float) and c.is_integer() and abs(c) < 2**53 else c for c in row
        ]


def read_workbook(source: Source, options: ReadOptions) -> Table:
    try:
        sheet = _choose_sheet(
            CalamineWorkbook.from_filelike(source.bytes()), source.name, options.sheet
        )
    except CalamineError as error:
        raise InputError(f"{source.name} is not a readable spreadsheet: {error}") from error
    head = list(islice((row for row in _rows(sheet) if not is_blank(row)), HEAD_ROWS))
    if not head:
        raise InputError(f"{source.name} has no rows.")
    layout = find_layout(head, options)
    chunks = chunked(_rows(sheet), layout, delimiter=" ", text_only=False)
    table = Table.of_known_size(source.name, "xlsx", layout.columns, chunks, sheet.height)
    table.notes = layout.notes()
    return table
