"""How scores become a label."""

from collections.abc import Mapping
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from hatesieve.errors import InputError
from hatesieve.model.manifest import Manifest
from hatesieve.model.scorer import Scores, by_language
from hatesieve.text.language import OTHER

UNKNOWN = "unknown"
Ranks = NDArray[np.intp]


def possible_labels(manifest: Manifest) -> tuple[str, ...]:
    unknown = [UNKNOWN] * manifest.says_unknown
    return tuple(dict.fromkeys([*manifest.labels, manifest.otherwise, *unknown]))


def _thresholds(manifest: Manifest, mode: str, chosen: Mapping[str, float]) -> Scores:
    table = by_language(manifest.modes[mode].thresholds, manifest.labels, missing=np.inf)
    for label, value in chosen.items():
        if label not in manifest.labels:
            raise InputError(
                f"Only {' and '.join(manifest.labels)} have a threshold, not {label!r}."
            )
        if not isinstance(value, Real) or not 0 <= value <= 1:
            raise InputError(f"The threshold for {label} must lie between 0 and 1, not {value!r}.")
        table[:, manifest.labels.index(label)] = value
    return table


class LabelRule:
    """The first label that reaches its threshold; else the likeliest class of those without one.

    A rank is a place in the manifest's `labels`, or `unflagged`.
    """

    def __init__(self, manifest: Manifest, mode: str, thresholds: Mapping[str, float]) -> None:
        labels, self._says_unknown = manifest.labels, manifest.says_unknown
        self.unflagged = len(labels)
        self.columns = [manifest.scores.index(label) for label in labels]
        self._thresholds = _thresholds(manifest, mode, thresholds)
        self._names = np.array([*labels, manifest.otherwise, UNKNOWN], dtype=object)
        free = np.isinf(self._thresholds[0]).tolist()
        rivals = {label: rank for rank, label in enumerate(labels) if free[rank]}
        if rivals and manifest.otherwise in manifest.classes:
            rivals = {manifest.otherwise: self.unflagged} | rivals
        self._rival_columns = [manifest.scores.index(name) for name in rivals]
        self._rival_ranks = np.array(list(rivals.values()), np.intp)
        # By rank, which window speaks for a long text: the lowest. Rival classes are equals.
        self.priorities = np.append(np.where(free, len(free), range(len(free))), len(free) + 1)

    def decide(self, scores: Scores, languages: Ranks) -> tuple[NDArray[np.bool_], Ranks]:
        """For each row, which labels apply, and the rank of the one that wins."""
        reached = scores[:, self.columns] >= self._thresholds.take(languages, axis=0)
        ranks = np.where(reached.any(axis=1), reached.argmax(axis=1), self.unflagged)
        if self._rival_columns:
            rivals = scores[:, self._rival_columns]
            undecided = (ranks == self.unflagged) & rivals.any(axis=1)
            ranks = np.where(undecided, self._rival_ranks[rivals.argmax(axis=1)], ranks)
            reached |= ranks[:, None] == np.arange(self.unflagged)
        return reached, ranks

    def names(self, ranks: Ranks, languages: Ranks) -> list[str]:
        unread = (ranks == self.unflagged) & (languages == OTHER) & self._says_unknown
        return self._names.take(ranks + unread).tolist()
