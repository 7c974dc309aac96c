"""Write a table's own columns, followed by added ones, as CSV, JSON Lines, Parquet or XLSX."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import IO, Any, Protocol

import numpy as np

from hatesieve.errors import InputError
from hatesieve.extras import require_extra
from hatesieve.tables.table import ABSENT, Chunk, cell_text, column_texts

FORMATS = ("csv", "tsv", "jsonl", "parquet", "xlsx")
# An added column is text, an integer array, or a float array of shares in which NaN is empty.
Added = Sequence[str] | np.ndarray

_FORMULA_STARTS = frozenset("=+-@\t\r")
_PLAIN_NUMBER = re.compile(r"[-+]?(?:\d[\d.,]*|\.\d+)(?:[eE][-+]?\d+)?%?|[-+]")
_encode = json.JSONEncoder(ensure_ascii=False, default=cell_text).encode


@dataclass(frozen=True)
class Header:
    """The table's own column names, and the added ones with their types (str, int or float)."""

    own: list[str]
    added: dict[str, type]
    arrow_schema: Any = None

    def distinct_own(self) -> list[str]:
        """For formats that address a column by name: no name blank, none twice."""
        names: list[str] = []
        for number, name in enumerate(self.own, 1):
            names.append(name if name and name not in names else f"{name or 'column'}_{number}")
        return names


class Writer(Protocol):
    def write(self, chunk: Chunk, added: Sequence[Added]) -> None: ...

    def finish(self) -> None: ...


@cache
def _spelt_shares(empty: str) -> np.ndarray:
    return np.array([*(repr(step / 10_000) for step in range(10_001)), empty], dtype=object)


def _spelt(
    column: Added, spell: Callable[[Sequence[str]], Sequence[str]], empty: str
) -> Sequence[str]:
    if not isinstance(column, np.ndarray):
        return spell(column)
    if column.dtype.kind != "f":
        return list(map(str, column.tolist()))
    # Shares have four decimals, and looking one up is ten times faster than formatting it.
    return (
        _spelt_shares(empty)
        .take(np.rint(np.nan_to_num(column * 10_000, nan=-1)).astype(np.intp))
        .tolist()
    )


def _defused(cells: Sequence[str]) -> Sequence[str]:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula."""
    if _FORMULA_STARTS.isdisjoint([cell[:1] for cell in cells]):
        return cells
    return [
        "'" + c if c[:1] in _FORMULA_STARTS and not _PLAIN_NUMBER.fullmatch(c) else c for c in cells
    ]


class DelimitedWriter:
    def __init__(
        self, file: IO[bytes], header: Header, *, delimiter: str, exact: bool, for_excel: bool
    ) -> None:
        self._file, self._delimiter = file, delimiter
        self._guard = (lambda cells: cells) if exact else _defused
        if for_excel:  # Without a byte order mark, Excel reads UTF-8 as the system's code page.
            file.write("\ufeff".encode())
        self._write_columns([[name] for name in self._guard([*header.own, *header.added])])

    def _write_columns(self, columns: Sequence[Sequence[str]]) -> None:
        text = io.StringIO(newline="")
        csv.writer(text, delimiter=self._delimiter).writerows(zip(*columns, strict=True))
        self._file.write(text.getvalue().encode(errors="backslashreplace"))

    def write(self, chunk: Chunk, added: Sequence[Added]) -> None:
        own = [self._guard(column_texts(column)) for column in chunk.columns]
        self._write_columns([*own, *(_spelt(column, self._guard, "") for column in added)])

    def finish(self) -> None:
        pass


def _json_strings(cells: Sequence[str]) -> list[str]:
    return list(map(json.encoder.encode_basestring, cells))


class JsonLinesWriter:
    def __init__(self, file: IO[bytes], header: Header) -> None:
        self._file = file
        self._keys = [_encode(name) + ": " for name in header.distinct_own()]
        fields = (f", {_encode(name).replace('%', '%%')}: %s" for name in header.added)
        self._line = "%s" + "".join(fields) + "}\n"

    def _opened(self, chunk: Chunk) -> list[str]:
        """Each row as a JSON object that lacks its closing brace."""
        lines = chunk.originals if isinstance(chunk.originals, list) else [""] * len(chunk)
        return [
            line[:-1]
            or "{"
            + ", ".join(
                [
                    key + _json(cell)
                    for key, cell in zip(self._keys, row, strict=True)
                    if cell is not ABSENT
                ]
            )
            for line, row in zip(lines, zip(*chunk.columns, strict=True), strict=True)
        ]

    def write(self, chunk: Chunk, added: Sequence[Added]) -> None:
        rows = zip(
            self._opened(chunk),
            *(_spelt(column, _json_strings, "null") for column in added),
            strict=True,
        )
        text = "".join(map(self._line.__mod__, rows)).replace("\n{, ", "\n{")
        self._file.write(
            ("{" + text[3:] if text.startswith("{, ") else text).encode(errors="backslashreplace")
        )

    def finish(self) -> None:
        pass


def _json(cell: Any) -> str:
    if isinstance(cell, float):
        return str(cell) if np.isfinite(cell) else "null"
    return _encode(cell)


def open_writer(
    format: str, file: IO[bytes], header: Header, *, exact: bool, for_excel: bool
) -> Writer:
    if format in ("csv", "tsv"):
        delimiter = "," if format == "csv" else "\t"
        return DelimitedWriter(file, header, delimiter=delimiter, exact=exact, for_excel=for_excel)
    if format == "jsonl":
        return JsonLinesWriter(file, header)
    if format == "xlsx":
        from hatesieve.tables.workbook_writer import WorkbookWriter

        return WorkbookWriter(file, header)
    if format == "parquet":
        require_extra("parquet", "Writing Parquet")
        from hatesieve.tables.parquet_writer import ParquetWriter

        return ParquetWriter(file, header)
    raise InputError(f"There is no output format {format!r}. There are: {', '.join(FORMATS)}.")
