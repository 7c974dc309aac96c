"""Write XLSX. Text is stored as text, so no cell can become a formula, a link or a number."""

import datetime
import io
import math
import tempfile
from collections.abc import Sequence
from typing import IO, Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from hatesieve.errors import InputError
from hatesieve.tables.table import Chunk, cell_text
from hatesieve.tables.writing import Added, Header

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL, _LARGEST_EXACT_NUMBER = 1_048_576, 16_384, 32_767, 10**15
_DATE_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
}


class WorkbookWriter:
    def __init__(self, file: IO[bytes], header: Header) -> None:
        # Rows wait in this folder, which goes even if the scan fails. They are packed in memory,
        # because a zip file that meets a full disk cannot be closed cleanly.
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._file, self._packed = file, io.BytesIO()
        self._book = Workbook(self._packed, {"constant_memory": True, "tmpdir": self._scratch.name})
        # A fixed date, so that the same scan gives the same bytes.
        self._book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        self._dates = {
            kind: self._book.add_format({"num_format": f}) for kind, f in _DATE_FORMATS.items()
        }
        self._sheet = self._book.add_worksheet()
        self._sheet.freeze_panes(1, 0)
        self._row = 0
        self._write_row([*header.own, *header.added])

    def _write_row(self, cells: Sequence[Any]) -> None:
        if self._row == _MOST_ROWS or len(cells) > _MOST_COLUMNS:
            raise InputError(
                f"An XLSX sheet holds at most {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns. "
                "Write CSV or Parquet."
            )
        for column, cell in enumerate(cells):
            if isinstance(cell, bool):
                self._sheet.write_boolean(self._row, column, cell)
            elif isinstance(cell, int | float) and abs(cell) < _LARGEST_EXACT_NUMBER:
                self._sheet.write_number(self._row, column, cell)
            elif type(cell) in self._dates and not getattr(cell, "tzinfo", None):
                self._sheet.write_datetime(self._row, column, cell, self._dates[type(cell)])
            elif not (isinstance(cell, float) and math.isnan(cell)):
                self._write_text(column, cell_text(cell))
        self._row += 1

    def _write_text(self, column: int, text: str) -> None:
        if len(text) > _LONGEST_CELL:
            raise InputError(
                f"Row {self._row} has a cell over XLSX's limit of {_LONGEST_CELL:,} characters. "
                "Write CSV or Parquet."
            )
        text = text.encode(errors="backslashreplace").decode()
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take such a string for its own rich-text markup, and not escape it.
            self._sheet.write_rich_string(self._row, column, text[:1], text[1:2], text[2:])
        elif text:
            self._sheet.write_string(self._row, column, text)

    def write(self, chunk: Chunk, added: Sequence[Added]) -> None:
        ours = (column.tolist() if isinstance(column, np.ndarray) else column for column in added)
        for cells in zip(*chunk.columns, *ours, strict=True):
            self._write_row(cells)

    def finish(self) -> None:
        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from error
        self._scratch.cleanup()
        self._file.write(self._packed.getbuffer())
