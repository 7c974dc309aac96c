"""A detector's results for some rows, in columns. They hold offsets, never the texts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np

from hatesieve.detector import MAX_TEXT_BYTES, Detector, check_size
from hatesieve.errors import TextTooLongError
from hatesieve.explaining import explain
from hatesieve.labelling import UNKNOWN
from hatesieve.model.manifest import Manifest
from hatesieve.tables import Chunk
from hatesieve.tables.columns import Column
from hatesieve.tables.table import ABSENT, column_texts
from hatesieve.tables.writing import Added

ERROR = "error"
_CLASH_PREFIX = "hs_"


@dataclass(frozen=True)
class Verdicts:
    labels: list[str]
    languages: list[str]
    targets: list[str]
    errors: list[str]
    scores: np.ndarray
    shares: np.ndarray
    worst_sentences: np.ndarray  # (rows, 2) offsets

    def __len__(self) -> int:
        return len(self.labels)

    @classmethod
    def joined(cls, parts: Sequence["Verdicts"]) -> "Verdicts":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        whole: list[Any] = [
            list(chain(*c)) if isinstance(c[0], list) else np.concatenate(c) for c in columns
        ]
        return cls(*whole)

    def take(self, rows: Sequence[int]) -> "Verdicts":
        at = np.array(rows, dtype=np.intp)
        taken: list[Any] = [
            [c[row] for row in rows] if isinstance(c, list) else c[at] for c in vars(self).values()
        ]
        return Verdicts(*taken)

    def added_columns(self, texts: Sequence[str]) -> list[Added]:
        """In the order of `added_names`."""
        sentences = [""] * len(self)
        for row in np.flatnonzero(self.worst_sentences[:, 1]).tolist():
            sentences[row] = texts[row][slice(*self.worst_sentences[row].tolist())]
        return [
            self.labels,
            *self.scores.T,
            self.targets,
            self.shares,
            sentences,
            self.languages,
            self.errors,
        ]

    def severity(self, manifest: Manifest) -> np.ndarray:
        """Higher is worse: by label, then by that label's score. Unread rows outrank clean ones."""
        order = [manifest.otherwise, UNKNOWN, ERROR, *manifest.labels[::-1]]
        places = {label: place for place, label in enumerate(order)}
        ranks = np.fromiter(map(places.__getitem__, self.labels), np.intp, len(self))
        scores = [manifest.positive] * 3 + manifest.labels[::-1]
        columns = np.array([manifest.scores.index(score) for score in scores])[ranks]
        return 2 * ranks + np.nan_to_num(self.scores[np.arange(len(self)), columns])


def added_names(manifest: Manifest, own: Sequence[str], *, row_numbers: bool) -> dict[str, type]:
    """Our columns and their types. All of them get a prefix if any clashes with the table's."""
    after = {"targets": str, "share": float, "sentence": str, "language": str, "error": str}
    if row_numbers:
        after["row"] = int
    # A user's model may have a class named like one of these.
    scores = [
        f"{name}_score" if name.casefold() in ("label", *after) else name
        for name in manifest.scores
    ]
    added: dict[str, type] = {"label": str, **dict.fromkeys(scores, float), **after}
    taken = {name.strip().casefold() for name in own}
    while any(name.casefold() in taken for name in added):
        added = {_CLASH_PREFIX + name: kind for name, kind in added.items()}
    return added


def scorable_texts(column: Column, chunk: Chunk) -> tuple[Sequence[str], dict[int, str]]:
    """The chunk's texts, and why some rows cannot be scored. Those rows' texts are empty."""
    cells = column.cells(chunk)
    texts, errors = column_texts(cells), {}
    if texts is not cells:
        for row, cell in enumerate(cells):
            if cell is ABSENT or isinstance(cell, dict | list):
                errors[row] = (
                    f"The field {column.name} is {'missing' if cell is ABSENT else 'not text'}."
                )
    if max(map(len, texts), default=0) > MAX_TEXT_BYTES // 4:
        for row, text in enumerate(texts):
            try:
                check_size(text)
            except TextTooLongError as error:
                errors[row] = str(error)
    errors |= chunk.problems
    return [
        "" if row in errors else text for row, text in enumerate(texts)
    ] if errors else texts, errors


def score_texts(detector: Detector, texts: Sequence[str], errors: Mapping[int, str]) -> Verdicts:
    readings = detector.reader.read(texts)
    count = len(texts)
    verdicts = Verdicts(
        readings.labels, readings.languages, [""] * count, [""] * count,
        readings.scores, np.zeros(count), np.zeros((count, 2), np.int32),
    )  # fmt: skip
    explanations = explain(detector.reader, list(readings.evidence.values()))
    for row, explanation in zip(readings.evidence, explanations, strict=True):
        verdicts.targets[row], verdicts.shares[row] = (
            " ".join(explanation.targets),
            explanation.share,
        )
        if explanation.spans:
            worst = max(explanation.spans, key=attrgetter("score"))
            verdicts.worst_sentences[row] = worst.start, worst.end
    for row, reason in errors.items():
        verdicts.labels[row], verdicts.languages[row], verdicts.errors[row] = ERROR, "", reason
        verdicts.scores[row] = verdicts.shares[row] = np.nan
    return verdicts
