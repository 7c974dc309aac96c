"""What a scan found, in a size that does not grow with the table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hatesieve.model.manifest import Manifest
from hatesieve.scanning.verdicts import Verdicts

BINS = 20
_EXAMPLES, _EXAMPLE_CHARACTERS = 50, 600


@dataclass(frozen=True)
class Example:
    file: str
    row: int
    label: str
    score: float
    severity: float
    targets: str
    text: str


@dataclass
class Summary:
    """`examples` holds the worst rows of each label that needs a person's attention."""

    labels: Counter[str] = field(default_factory=Counter)
    targets: Counter[str] = field(default_factory=Counter)
    histogram: np.ndarray = field(default_factory=lambda: np.zeros(BINS, np.int64))
    written: int = 0
    resumed: int = 0
    first_error: str = ""
    notes: list[str] = field(default_factory=list)
    examples: dict[str, list[Example]] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return self.labels.total()

    def count(
        self,
        file: str,
        first_row: int,
        texts: Sequence[str],
        verdicts: Verdicts,
        manifest: Manifest,
    ) -> None:
        labels = np.array(verdicts.labels, dtype=object)
        counts = Counter(verdicts.labels)
        self.labels += counts
        self.targets.update(" ".join(filter(None, verdicts.targets)).split())
        scores = verdicts.scores[:, manifest.scores.index(manifest.positive)]
        self.histogram += np.bincount(
            np.minimum(scores[scores >= 0] * BINS, BINS - 1).astype(int), minlength=BINS
        )
        severity = verdicts.severity(manifest)
        for label in counts.keys() - {manifest.otherwise}:
            kept = self.examples.get(label, [])
            rows = np.flatnonzero(
                (labels == label)
                & (severity > (kept[-1].severity if len(kept) == _EXAMPLES else -1))
            )
            for row in rows[np.argsort(-severity[rows], kind="stable")[:_EXAMPLES]].tolist():
                start = (
                    verdicts.worst_sentences[row, 0] if len(texts[row]) > _EXAMPLE_CHARACTERS else 0
                )
                text = verdicts.errors[row] or texts[row][start : start + _EXAMPLE_CHARACTERS]
                score = round(float(severity[row] % 2), 4)
                self._keep(
                    [
                        Example(
                            file,
                            first_row + row,
                            label,
                            score,
                            severity[row],
                            verdicts.targets[row],
                            text,
                        )
                    ]
                )
        if any(verdicts.errors) and not self.first_error:
            row = next(row for row, error in enumerate(verdicts.errors) if error)
            self.first_error = f"{file}, row {first_row + row}: {verdicts.errors[row]}"

    def _keep(self, examples: Sequence[Example]) -> None:
        for example in examples:
            kept = self.examples.setdefault(example.label, [])
            kept[:] = sorted([*kept, example], key=lambda item: -item.severity)[:_EXAMPLES]

    def add(self, other: "Summary") -> None:
        self.labels += other.labels
        self.targets += other.targets
        self.histogram += other.histogram
        self.written += other.written
        self.resumed += other.resumed
        self.first_error = self.first_error or other.first_error
        self.notes += other.notes
        self._keep([example for examples in other.examples.values() for example in examples])

    def counts(self) -> dict[str, Any]:
        """What may be stored: the numbers, and none of the texts."""
        return {
            "labels": self.labels,
            "targets": self.targets,
            "histogram": self.histogram.tolist(),
            "written": self.written,
            "first_error": self.first_error,
        }

    @classmethod
    def from_counts(cls, counts: dict[str, Any]) -> "Summary":
        return cls(
            Counter(counts["labels"]),
            Counter(counts["targets"]),
            np.array(counts["histogram"]),
            counts["written"],
            resumed=sum(counts["labels"].values()),
            first_error=counts["first_error"],
        )
