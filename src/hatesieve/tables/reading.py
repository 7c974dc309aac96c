"""The one way in for users' files: work out the format, and hand over to its reader."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hatesieve.errors import InputError
from hatesieve.extras import require_extra
from hatesieve.tables.delimited import read_delimited
from hatesieve.tables.json_records import is_json_lines, read_json, read_json_lines
from hatesieve.tables.source import Source, open_source, plain_name
from hatesieve.tables.table import ReadOptions, Table

_DELIMITED, _JSON_LINES = (".csv", ".tsv", ".tab"), (".jsonl", ".ndjson")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (*_DELIMITED, *_JSON_LINES, *_WORKBOOKS, ".json", ".parquet", ".txt")


def read_source(source: Source, options: ReadOptions) -> Table:
    suffix = plain_name(source.name).suffix.lower()
    with source.decoding():
        start = source.bytes().read(64)
    if start.startswith(b"PAR1") or suffix == ".parquet":
        require_extra("parquet", "Reading Parquet")
        from hatesieve.tables.parquet import read_parquet

        return read_parquet(source)
    if suffix == ".zip":
        raise InputError(f"{source.name} is an archive. Unpack it first.")
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) or suffix in (
        ".xlsx",
        ".xlsm",
        ".ods",
    ):
        from hatesieve.tables.workbook import read_workbook

        return read_workbook(source, options)
    if start.startswith(
        (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"BZh91AY", b"\xfd7zXZ", b"SQLite format")
    ):
        raise InputError(f"{source.name} is not a table or a text file.")
    encoding = source.encoding(options.encoding)
    is_list = b"".join(start.split()).startswith(b'[{"')
    if suffix in _JSON_LINES and not is_list:
        return read_json_lines(source, encoding)
    if suffix not in _DELIMITED and is_json_lines(
        source, encoding, at_least=1 + (suffix == ".json")
    ):
        return read_json_lines(source, encoding)
    if suffix == ".json" or (is_list and suffix not in _DELIMITED):
        return read_json(source, encoding)
    return read_delimited(source, encoding, options, surely_table=suffix in _DELIMITED)


@contextmanager
def open_table(path: str | Path, options: ReadOptions | None = None) -> Iterator[Table]:
    """Open a file of any supported format; `-` is standard input."""
    with open_source(path) as source:
        yield read_source(source, options or ReadOptions())
