"""Read and write users' files."""

from hatesieve.tables.reading import open_table
from hatesieve.tables.table import Chunk, ReadOptions, Table

__all__ = ["Chunk", "ReadOptions", "Table", "open_table"]
