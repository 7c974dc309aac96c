"""Parquet, read a batch at a time."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from hatesieve.errors import InputError
from hatesieve.tables.source import Source
from hatesieve.tables.table import CHUNK_CHARACTERS, CHUNK_ROWS, Chunk, Table


def _cells(column: pa.ChunkedArray) -> list[Any]:
    # Python has no type for nanoseconds; text keeps them.
    return (
        column.cast(pa.string()) if getattr(column.type, "unit", "") == "ns" else column
    ).to_pylist()


def arrow_chunk(rows: pa.Table) -> Chunk:
    return Chunk([_cells(column) for column in rows.columns], originals=rows)


def read_parquet(source: Source) -> Table:
    def chunks() -> Iterator[Chunk]:
        groups = [file.metadata.row_group(n) for n in range(file.num_row_groups)]
        row_size = max(
            (group.total_byte_size // max(group.num_rows, 1) for group in groups), default=1
        )
        size = min(CHUNK_ROWS, CHUNK_CHARACTERS // max(row_size, 1) + 1)
        try:
            for group in range(
                len(groups)
            ):  # Asked for all groups at once, Arrow keeps each in memory.
                for batch in file.iter_batches(size, [group], use_threads=False):
                    yield arrow_chunk(pa.Table.from_batches([batch]))
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{source.name} is a damaged Parquet file: {error}") from error

    try:
        file = parquet.ParquetFile(source.bytes(), buffer_size=1 << 20, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{source.name} is not a readable Parquet file: {error}") from error
    schema = file.schema_arrow
    table = Table.of_known_size(
        source.name, "parquet", schema.names, chunks(), file.metadata.num_rows
    )
    table.arrow_schema = schema
    return table
