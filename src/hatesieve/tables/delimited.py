"""CSV with any usual separator, and plain text with a text on each line."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from hatesieve.errors import InputError
from hatesieve.tables.layout import (
    HEAD_ROWS,
    Layout,
    chunked,
    find_layout,
    is_blank,
    names_a_column,
)
from hatesieve.tables.source import Source
from hatesieve.tables.table import ReadOptions, Table

_DELIMITERS = "\t,;|"
_HEAD_CHARACTERS = 1 << 20
LONGEST_CELL = 1 << 25
Lines = Callable[[], Iterator[str]]
_HIDDEN_RETURN = "\udc0d"  # Half of a surrogate pair, which no decoded file holds.
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[\r\n]+')


def _quoted_rows(
    lines: Iterable[str], delimiter: str, *, strict: bool, padded: bool
) -> Iterator[list[str]]:
    """`csv.reader`, but a bare carriage return inside a line is part of its cell."""
    hidden = False

    def shielded() -> Iterator[str]:
        nonlocal hidden
        for line in lines:
            if line.find("\r", 0, -2) >= 0:
                content = line.rstrip("\r\n")
                hidden, line = True, content.replace("\r", _HIDDEN_RETURN) + line[len(content) :]
            yield line

    reader = csv.reader(shielded(), delimiter=delimiter, strict=strict, skipinitialspace=padded)
    first_line = 1
    try:
        for row in reader:
            yield [cell.replace(_HIDDEN_RETURN, "\r") for cell in row] if hidden else row
            hidden, first_line = False, reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(first_line, "limit" in str(error)) from error


@dataclass(frozen=True)
class _Dialect:
    delimiter: str | None  # None: a single column, in which a comma is just a comma.
    quotes: bool
    padded: bool = False  # A space follows each separator, even before a quoted cell.

    def rows(self, lines: Iterable[str], *, strict: bool = True) -> Iterator[list[str]]:
        if self.quotes:
            return _quoted_rows(lines, self.delimiter or "\x1f", strict=strict, padded=self.padded)
        stripped = (line for line in (line.rstrip("\r\n") for line in lines) if line)
        return (line.split(self.delimiter) if self.delimiter else [line] for line in stripped)

    def head(self, text: str) -> list[list[str]]:
        rows = self.rows(io.StringIO(text, newline="\n"), strict=False)
        return list(islice((row for row in rows if not is_blank(row)), HEAD_ROWS))


def _fit(rows: list[list[str]], options: ReadOptions) -> tuple[bool, float]:
    """Whether a split gives a header that we know, and the share of rows that are equally wide."""
    header = next(
        (n for n, row in enumerate(rows[:20]) if len(row) > 1 and names_a_column(row, options)),
        None,
    )
    if header is not None:
        below = rows[header:]
        return True, sum(len(row) == len(below[0]) for row in below) / len(below)
    first_split = next((n for n, row in enumerate(rows[:20]) if len(row) > 1), 0)
    below = rows[min(first_split, len(rows) // 2) :]
    ((width, count),) = Counter(map(len, below)).most_common(1) or [(1, 0)]
    return False, count / len(below) if width > 1 else 0.0


def _is_padded(head: str, delimiter: str | None) -> bool:
    first_line = head.lstrip().partition("\n")[0]
    return (
        bool(delimiter)
        and first_line.count(f"{delimiter} ") == first_line.count(f"{delimiter}") > 0
        and f'{delimiter} "' in head
    )


def _is_prose(rows: list[list[str]], options: ReadOptions) -> bool:
    """In prose a space follows the comma. A padded table gives itself away by its regularity."""
    if len(rows[0]) > 1 and names_a_column(rows[0], options):
        return False
    if len(rows) > 3 and len(rows[0]) > 2 and len(set(map(len, rows))) == 1:
        return False
    later_cells = [cell for row in rows for cell in row[1:]]
    return 2 * sum(cell.startswith(" ") for cell in later_cells) > len(later_cells)


def _find_delimiter(head: str, options: ReadOptions, *, surely_table: bool) -> str | None:
    lines = _Dialect(None, quotes=True).head(head)
    fits = {}
    for delimiter in _DELIMITERS:
        padded = _is_padded(head, delimiter)
        splits = [_Dialect(delimiter, quotes, padded).head(head) for quotes in (True, False)]
        named, share = max(_fit(rows, options) for rows in splits)
        if not (share and splits[0]) or (delimiter != "\t" and _is_prose(splits[0], options)):
            continue
        if named and (share >= 0.5 or surely_table):
            fits[delimiter] = (2, share)
        elif share >= 0.9 if surely_table else (delimiter == "\t" and share == 1):
            fits[delimiter] = (1, share)
    best = max(fits, key=fits.__getitem__, default=None)
    single_header = bool(lines) and names_a_column(lines[0], options)
    return None if best is None or (single_header and fits[best][0] == 1 and best != "\t") else best


def _uses_quotes(lines: Lines, delimiter: str | None) -> bool:
    """Tab-separated and one-column files often hold stray quotes, which would merge rows."""
    if delimiter not in ("\t", None):
        return True
    try:
        merges = sum("\n" in "".join(row) for row in _Dialect(delimiter, True).rows(lines()))
    except csv.Error:
        return False
    if not merges or delimiter is None:
        return True
    return len({line.count(delimiter) for line in lines() if delimiter in line or '"' in line}) > 1


def _rows(lines: Lines, dialect: _Dialect, name: str) -> Iterator[list[str]]:
    try:
        yield from dialect.rows(lines())
    except csv.Error as error:
        line, too_long = error.args
        cause = f"a cell is over {LONGEST_CELL:,} characters, or " if too_long else ""
        raise InputError(
            f"{name}, line {line}: {cause}a quotation mark is not closed or not doubled. "
            "If the file quotes no cells, use --no-quotes."
        ) from error


def read_delimited(
    source: Source, encoding: str, options: ReadOptions, *, surely_table: bool
) -> Table:
    """Unless its name says that it is a table, a file needs a header or even tabs to be one."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    with source.text(encoding) as stream:
        head = stream.read(_HEAD_CHARACTERS) + stream.readline(LONGEST_CELL // 2)
    hint = _EXCEL_HINT.match(head)
    head = head[hint.end() :] if hint else head
    # Old Macs end lines with a carriage return. Where line feeds do that, it is part of a text.
    mac = head.count("\r") - head.count("\r\n") > head.count("\n")
    head = head.replace("\r", "\n") if mac else head

    def lines() -> Iterator[str]:
        with source.text(encoding, newline="" if mac else "\n") as stream:
            if hint:
                stream.readline()
            for line in stream:  # noqa: UP028 - `yield from` would close the file.
                yield line

    delimiter = options.delimiter or (
        hint[1] if hint else _find_delimiter(head, options, surely_table=surely_table)
    )
    first_line = _Dialect(None, quotes=True).head(head)[:1]
    has_header = options.header or any(names_a_column(row, options) for row in first_line)
    plain = delimiter is None and not surely_table and not has_header
    if plain:
        options = replace(options, header=False, quotes=bool(options.quotes))
    quotes = _uses_quotes(lines, delimiter) if options.quotes is None else options.quotes
    dialect = _Dialect(delimiter, quotes, _is_padded(head, delimiter))
    first_rows = dialect.head(head)
    layout = (
        find_layout(first_rows, options)
        if first_rows
        else Layout([*options.expected[:1]] or ["text"], 0)
    )
    rows = _rows(lines, dialect, source.name)
    chunks = chunked(rows, layout, delimiter=delimiter or "\x1f", text_only=True)
    return Table(source.name, "csv", layout.columns, chunks, source.fraction_read, layout.notes())
