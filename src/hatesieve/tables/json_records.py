"""JSON Lines, and JSON files that hold a list of records."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

from hatesieve.errors import InputError
from hatesieve.tables.source import Source
from hatesieve.tables.table import ABSENT, CHUNK_CHARACTERS, CHUNK_ROWS, Chunk, Table

UNPARSED = "unparsed_line"
_LARGEST_DOCUMENT = 1 << 28
Record = dict[str, Any]


class _Number(float):
    """A number that remembers its spelling, so that `1.10` comes out as it went in."""

    spelling: str

    def __str__(self) -> str:
        return self.spelling


def _number(spelling: str) -> _Number:
    number = _Number(spelling)
    number.spelling = spelling
    return number


_decode = json.JSONDecoder(parse_float=_number).decode


def _record(value: Any) -> Record | None:
    if isinstance(value, str):
        return {"text": value}
    return value if isinstance(value, dict) else None


def _parsed(line: str) -> Record:
    try:
        record = _record(_decode(line))
    except (ValueError, RecursionError):
        record = None
    return {UNPARSED: line} if record is None else record


def _chunk(records: list[Record], columns: list[str], lines: list[str] | None = None) -> Chunk:
    cells: list[Any] = [[record.get(name, ABSENT) for record in records] for name in columns]
    unparsed = (
        [row for row, record in enumerate(records) if UNPARSED in record]
        if UNPARSED in columns
        else []
    )
    if lines:
        # Only a line that is a whole, non-empty object can have fields added to it as it stands.
        lines = [
            line if line[0] == "{" and record else ""
            for line, record in zip(lines, records, strict=True)
        ]
        for row in unparsed:
            lines[row] = ""
    return Chunk(cells, dict.fromkeys(unparsed, "The line is not a JSON object."), lines)


def _line_blocks(source: Source, encoding: str) -> Iterator[list[str]]:
    with source.text(encoding, newline=None) as stream:
        while block := stream.readlines(CHUNK_CHARACTERS // 2):
            if lines := list(filter(None, map(str.strip, block))):
                yield lines


def read_json_lines(source: Source, encoding: str) -> Table:
    """Records may differ in their fields, so a first pass collects them all."""
    records = chain.from_iterable(map(_parsed, lines) for lines in _line_blocks(source, encoding))
    columns = list(dict.fromkeys(chain.from_iterable(records))) or ["text"]
    if columns == [UNPARSED]:
        raise InputError(f"No line of {source.name} is a JSON object.")
    chunks = (
        _chunk(list(map(_parsed, lines)), columns, lines)
        for lines in _line_blocks(source, encoding)
    )
    return Table(source.name, "jsonl", columns, chunks, source.fraction_read)


def _record_list(document: Any, name: str) -> list[Any]:
    """The document itself, the one list of records inside it, or itself as a single record."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = [
        key
        for key, value in document.items()
        if isinstance(value, list) and value and _record(value[0])
    ]
    if len(lists) > 1:
        raise InputError(
            f"{name} holds several lists ({', '.join(lists)}). Save the one to read on its own."
        )
    return document[lists[0]] if lists else [document]


def read_json(source: Source, encoding: str) -> Table:
    with source.text(encoding) as stream:
        content = stream.read(_LARGEST_DOCUMENT + 1)
    if len(content) > _LARGEST_DOCUMENT:
        raise InputError(
            f"{source.name} is over 256 MB, the limit for one JSON document. Use JSON Lines."
        )
    try:
        values = _record_list(_decode(content), source.name)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{source.name} is not valid JSON: {error}") from error
    records = [
        {UNPARSED: json.dumps(value)} if (found := _record(value)) is None else found
        for value in values
    ]
    columns = list(dict.fromkeys(chain.from_iterable(records))) or ["text"]
    chunks = (
        _chunk(records[at : at + CHUNK_ROWS], columns) for at in range(0, len(records), CHUNK_ROWS)
    )
    return Table.of_known_size(source.name, "jsonl", columns, chunks, len(records))


def is_json_lines(source: Source, encoding: str, *, at_least: int) -> bool:
    """Whether the first `at_least` lines are each a JSON object."""
    first = next(_line_blocks(source, encoding), [])[:at_least]
    return len(first) == at_least and all(
        line[0] == "{" and UNPARSED not in _parsed(line) for line in first
    )
