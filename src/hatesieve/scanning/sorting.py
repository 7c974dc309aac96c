"""Hold a scan's rows in memory, and write them worst first."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from hatesieve.tables import Chunk
from hatesieve.tables.table import CHUNK_ROWS
from hatesieve.tables.writing import Added, Writer


def _concatenated(parts: Sequence[Any]) -> Any:
    if parts[0] is None:
        return None
    if isinstance(parts[0], np.ndarray):
        return np.concatenate(parts)
    if isinstance(parts[0], Sequence):
        return list(chain.from_iterable(parts))
    import pyarrow

    return pyarrow.concat_tables(parts).combine_chunks()


class SortingWriter:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._chunks: list[Chunk] = []
        self._added: list[Sequence[Added]] = []
        self._severity: list[np.ndarray] = []

    def add(self, chunk: Chunk, added: Sequence[Added], severity: np.ndarray) -> None:
        self._chunks.append(chunk)
        self._added.append(added)
        self._severity.append(severity)

    def finish(self) -> None:
        if self._chunks:
            own = map(_concatenated, zip(*(chunk.columns for chunk in self._chunks), strict=True))
            whole = Chunk(
                list(own), originals=_concatenated([chunk.originals for chunk in self._chunks])
            )
            added = list(map(_concatenated, zip(*self._added, strict=True)))
            order = np.argsort(-np.concatenate(self._severity), kind="stable").tolist()
            for start in range(0, len(order), CHUNK_ROWS):
                rows = order[start : start + CHUNK_ROWS]
                ours = [
                    c[rows] if isinstance(c, np.ndarray) else [c[row] for row in rows]
                    for c in added
                ]
                self._writer.write(whole.take(rows), ours)
        self._writer.finish()
