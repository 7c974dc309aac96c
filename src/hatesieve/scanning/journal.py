"""Keep a scan's verdicts on disk as they arrive, so that a killed scan loses almost nothing.

A resumed scan reads its input again and writes the output afresh, taking recorded verdicts in
place of scoring. That works alike for every output format, and ends with the same bytes.
"""

import io
import json
import zlib
from pathlib import Path
from typing import IO

import numpy as np

from hatesieve.model.scorer import DECIMALS
from hatesieve.scanning.verdicts import Verdicts

_STEPS = 10**DECIMALS


def _encoded(verdicts: Verdicts) -> bytes:
    words = [verdicts.labels, verdicts.languages, verdicts.targets, verdicts.errors]
    steps = np.nan_to_num(np.column_stack([verdicts.scores, verdicts.shares]) * _STEPS, nan=-1)
    content = io.BytesIO()
    np.save(content, np.rint(steps).astype(np.int16))
    np.save(content, verdicts.worst_sentences)
    content.write(json.dumps(["\0".join(column) for column in words]).encode())
    packed = zlib.compress(content.getvalue(), 1)  # Its checksum also exposes a torn record.
    return len(packed).to_bytes(4, "little") + packed


def _decoded(packed: bytes) -> Verdicts:
    content = io.BytesIO(zlib.decompress(packed))
    steps, worst_sentences = np.load(content), np.load(content)
    shares = np.where(steps < 0, np.nan, steps / _STEPS)
    labels, languages, targets, errors = (column.split("\0") for column in json.load(content))
    return Verdicts(
        labels, languages, targets, errors, shares[:, :-1], shares[:, -1], worst_sentences
    )


class Journal:
    """A fingerprint of the scan, then its verdicts. Another fingerprint means starting afresh."""

    def __init__(self, path: Path, fingerprint: str) -> None:
        path.touch()
        self._file: IO[bytes] = path.open("r+b")
        heading = f"{fingerprint}\n".encode()
        self._replaying = self._file.read(len(heading)) == heading
        if not self._replaying:
            self._file.seek(0)
            self._file.truncate()
            self._file.write(heading)

    def replay(self) -> Verdicts | None:
        """The next recorded verdicts, until they end or one is torn."""
        if not self._replaying:
            return None
        start = self._file.tell()
        try:
            return _decoded(self._file.read(int.from_bytes(self._file.read(4), "little")))
        except zlib.error:
            self._replaying = False
            self._file.seek(start)
            self._file.truncate()
            return None

    def record(self, verdicts: Verdicts) -> None:
        self._file.write(_encoded(verdicts))
        self._file.flush()

    def close(self) -> None:
        self._file.close()
