"""Write Parquet. Columns that came from Parquet keep their types; any others are text."""

from collections.abc import Sequence
from typing import IO

import pyarrow as pa
from pyarrow import parquet

from hatesieve.tables.table import ABSENT, Chunk, cell_text
from hatesieve.tables.writing import Added, Header

_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64()}
_ROW_GROUP_BYTES = 1 << 24


def arrow_schema(header: Header) -> pa.Schema:
    names = header.distinct_own()
    if header.arrow_schema is None:
        own = [pa.field(name, pa.string()) for name in names]
    else:
        own = [
            field.with_name(name) for field, name in zip(header.arrow_schema, names, strict=True)
        ]
    return pa.schema([*own, *(pa.field(name, _TYPES[kind]) for name, kind in header.added.items())])


def _strings(cells: Sequence[object]) -> pa.Array:
    try:
        return pa.array(cells, pa.string())
    except (pa.ArrowException, UnicodeEncodeError):
        texts = (None if cell is None or cell is ABSENT else cell_text(cell) for cell in cells)
        return pa.array(
            [text and text.encode(errors="backslashreplace").decode() for text in texts],
            pa.string(),
        )


def arrow_table(chunk: Chunk, added: Sequence[Added], schema: pa.Schema) -> pa.Table:
    own = (
        chunk.originals.columns
        if isinstance(chunk.originals, pa.Table)
        else map(_strings, chunk.columns)
    )
    ours = (
        _strings(column) if isinstance(column, Sequence) else _numbers(column) for column in added
    )
    return pa.Table.from_arrays([*own, *ours], schema=schema)


def _numbers(column: Added) -> pa.Array:
    return pa.array(column, from_pandas=True)  # NaN becomes null.


class _AbandonableWriter(parquet.ParquetWriter):
    def __del__(self) -> None:
        """Arrow's own would try to finish the file, which a failed scan has already closed."""


class ParquetWriter:
    def __init__(self, file: IO[bytes], header: Header) -> None:
        self._schema = arrow_schema(header)
        self._writer = _AbandonableWriter(file, self._schema)
        self._waiting: list[pa.Table] = []
        self._waiting_bytes = 0

    def write(self, chunk: Chunk, added: Sequence[Added]) -> None:
        self._waiting.append(arrow_table(chunk, added, self._schema))
        self._waiting_bytes += self._waiting[-1].nbytes
        if self._waiting_bytes >= _ROW_GROUP_BYTES:
            self._write_row_group()

    def _write_row_group(self) -> None:
        if self._waiting:
            self._writer.write_table(pa.concat_tables(self._waiting))
        self._waiting, self._waiting_bytes = [], 0

    def finish(self) -> None:
        self._write_row_group()
        self._writer.close()
