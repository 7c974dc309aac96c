"""What each threshold would do on labelled rows, and the one that meets a goal."""

from typing import Any

import numpy as np

from hatesieve.evaluation.metrics import Outcomes, rounded


class ThresholdTable:
    def __init__(self, outcomes: Outcomes) -> None:
        found, wrong = outcomes.curve()
        self._thresholds = outcomes.thresholds
        self._precision, self._recall = found / (found + wrong), found / found[-1]
        self._flag_rate = (found + wrong) / len(outcomes.truth)
        self._f1 = 2 * found / (found + wrong + found[-1])

    def _row(self, place: int) -> dict[str, Any]:
        return {
            "threshold": float(self._thresholds[place]),
            "precision": rounded(self._precision[place]),
            "recall": rounded(self._recall[place]),
            "flag_rate": rounded(self._flag_rate[place]),
        }

    def best_f1(self) -> dict[str, Any]:
        return self._row(int(self._f1.argmax()))

    def for_precision(self, wanted: float) -> dict[str, Any]:
        """The most recall at that precision. The threshold is None if none reaches it."""
        places = np.flatnonzero(self._precision >= wanted)
        if not len(places):
            return dict.fromkeys(self._row(0))
        return self._row(places[self._recall[places].argmax()])

    def for_recall(self, wanted: float) -> dict[str, Any]:
        return self._row(int(np.argmax(self._recall >= wanted)))

    def curve(self, points: int = 50) -> list[dict[str, Any]]:
        """Thresholds spread evenly from high to low."""
        steps = np.linspace(self._thresholds[0], self._thresholds[-1], points)
        places = np.unique(np.searchsorted(-self._thresholds, -steps).clip(max=len(self._f1) - 1))
        return [self._row(place) for place in places]
