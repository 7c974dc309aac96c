"""A table of any format, as a stream of chunks."""

import datetime
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

CHUNK_ROWS, CHUNK_CHARACTERS = 4000, 1_000_000
ABSENT = ...  # A field that a JSON record lacks, as distinct from null.


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What the reader would otherwise work out. `expected` names columns that the caller wants."""

    encoding: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    quotes: bool | None = None
    sheet: str | None = None
    expected: Sequence[str] = ()


@dataclass
class Chunk:
    """Some rows, column by column. `problems` says, by row, why one could not be read properly.

    `originals` keeps the rows in their own format (JSON lines, or an Arrow table), so that they
    can be written to that format exactly.
    """

    columns: list[Sequence[Any]]
    problems: dict[int, str] = field(default_factory=dict)
    originals: Any = None

    def __len__(self) -> int:
        return len(self.columns[0])

    def take(self, rows: Sequence[int]) -> "Chunk":
        originals = self.originals
        if isinstance(originals, list):
            originals = [originals[row] for row in rows]
        elif originals is not None:
            originals = originals.take(list(rows)) if rows else originals.slice(0, 0)
        return Chunk([[column[row] for row in rows] for column in self.columns], {}, originals)

    def select(self, columns: Sequence[int]) -> "Chunk":
        originals = self.originals.select(columns) if hasattr(self.originals, "select") else None
        return Chunk([self.columns[column] for column in columns], self.problems, originals)


@dataclass
class Table:
    """`sample` is the first chunk, and `chunks` starts with it. `notes` tell what was left out."""

    name: str
    format: str
    columns: list[str]
    chunks: Iterator[Chunk]
    fraction_read: Callable[[], float]
    notes: list[str] = field(default_factory=list)
    arrow_schema: Any = None
    sample: Chunk = field(init=False)

    def __post_init__(self) -> None:
        rest = self.chunks
        first = next(rest, None)
        self.sample = first or Chunk([[] for _ in self.columns])

        def all_chunks() -> Iterator[Chunk]:
            if first:
                yield first
            yield from rest

        self.chunks = all_chunks()

    @classmethod
    def of_known_size(
        cls, name: str, format: str, columns: list[str], chunks: Iterator[Chunk], rows: int
    ) -> "Table":
        read = 0

        def counted() -> Iterator[Chunk]:
            nonlocal read
            for chunk in chunks:
                read += len(chunk)
                yield chunk

        return cls(name, format, columns, counted(), lambda: read / max(rows, 1))


def cell_text(cell: Any) -> str:
    """A cell as it would stand in a text file."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell is ABSENT:
        return ""
    if isinstance(cell, bool | dict | list):
        return json.dumps(cell, ensure_ascii=False, default=cell_text)
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return cell.isoformat() if isinstance(cell, datetime.date | datetime.time) else str(cell)


def column_texts(cells: Sequence[Any]) -> Sequence[str]:
    return cells if set(map(type, cells)) <= {str} else list(map(cell_text, cells))
