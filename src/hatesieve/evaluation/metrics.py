"""Metrics for one class against the rest, with 95% intervals. An undefined figure is None."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
RESAMPLED = ("f1", "macro_f1", "auc", "average_precision")
_Z = 1.959964
_CALIBRATION_BINS = 10


def rounded(value: float) -> float | None:
    return round(float(value), 4) if math.isfinite(value) else None


def proportion(hits: int, total: int) -> dict[str, Any]:
    """A share with Wilson's interval, which stays honest at 0 and at 1."""
    if not total:
        return {"value": None, "low": None, "high": None, "of": 0}
    share, spread = hits / total, _Z**2 / total
    middle = (share + spread / 2) / (1 + spread)
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    bounds = {"low": rounded(max(0.0, middle - half)), "high": rounded(min(1.0, middle + half))}
    return {"value": rounded(share), **bounds, "of": int(total)}


def share_of(flags: Flags) -> dict[str, Any]:
    return proportion(int(flags.sum()), len(flags))


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


class Outcomes:
    """A model's scores and decisions beside the truth."""

    def __init__(self, truth: Flags, scores: np.ndarray, flagged: Flags) -> None:
        self.truth, self.scores, self.flagged = truth, scores, flagged
        levels, places = np.unique(-scores, return_inverse=True)
        self.thresholds = -levels  # Every score that occurs, highest first.
        self._level_cells = 2 * places + truth
        self._confusion_cells = 2 * truth + flagged

    def curve(self, rows: Any = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """The true and the false alarms at each of `thresholds`."""
        counts = np.bincount(self._level_cells[rows], minlength=2 * len(self.thresholds))
        return np.cumsum(counts[1::2]), np.cumsum(counts[::2])

    def confusion(self, rows: Any = slice(None)) -> dict[str, int]:
        names = ("true_negatives", "false_positives", "false_negatives", "true_positives")
        counts = np.bincount(self._confusion_cells[rows], minlength=4).tolist()
        return dict(zip(names, counts, strict=True))

    def figures(self, rows: Any = slice(None)) -> np.ndarray:
        """The figures named in `RESAMPLED`."""
        quiet, false_alarms, misses, hits = self.confusion(rows).values()
        f1 = _ratio(2 * hits, 2 * hits + false_alarms + misses)
        other_f1 = _ratio(2 * quiet, 2 * quiet + false_alarms + misses)
        found, wrong = self.curve(rows)
        gained = np.diff(found, prepend=0)
        area = (np.diff(wrong, prepend=0) * (found - gained / 2)).sum()
        precision_sum = (gained * found / np.maximum(found + wrong, 1)).sum()
        auc, average = _ratio(area, found[-1] * wrong[-1]), _ratio(precision_sum, found[-1])
        return np.array([f1, (f1 + other_f1) / 2, auc, average])


def _resamples(count: int) -> Iterator[np.ndarray]:
    random = np.random.default_rng(0)
    for _ in range(1000 if count <= 100_000 else 200):
        yield random.integers(count, size=count)


def _intervals(values: np.ndarray, resampled: np.ndarray) -> dict[str, dict[str, Any]]:
    intervals = {}
    for name, value, column in zip(RESAMPLED, values, resampled.T, strict=True):
        defined = column[np.isfinite(column)]
        low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (math.nan, math.nan)
        intervals[name] = {"value": rounded(value), "low": rounded(low), "high": rounded(high)}
    return intervals


def summary(outcomes: Outcomes) -> dict[str, Any]:
    """Precision and recall with Wilson's interval; the others by bootstrap."""
    resampled = np.array([outcomes.figures(rows) for rows in _resamples(len(outcomes.truth))])
    return {
        "precision": share_of(outcomes.truth[outcomes.flagged]),
        "recall": share_of(outcomes.flagged[outcomes.truth]),
        "false_alarm_rate": share_of(outcomes.flagged[~outcomes.truth]),
        **_intervals(outcomes.figures(), resampled),
    }


def _sign_test(wins: int, losses: int) -> float:
    total = wins + losses
    logs = [
        math.lgamma(total + 1) - math.lgamma(k + 1) - math.lgamma(total - k + 1)
        for k in range(min(wins, losses) + 1)
    ]
    return min(1.0, 2 * math.exp(np.logaddexp.reduce(logs) - total * math.log(2)))


def paired_comparison(first: Outcomes, second: Outcomes) -> dict[str, Any]:
    """First minus second on the same resamples, and McNemar's exact test of their decisions."""
    rows = _resamples(len(first.truth))
    resampled = np.array([first.figures(drawn) - second.figures(drawn) for drawn in rows])
    right, other_right = first.flagged == first.truth, second.flagged == second.truth
    wins, losses = int((right & ~other_right).sum()), int((~right & other_right).sum())
    return {
        "differences": _intervals(first.figures() - second.figures(), resampled),
        "only_first_right": wins,
        "only_second_right": losses,
        "mcnemar_p": _sign_test(wins, losses),
    }


def calibration(truth: Flags, scores: np.ndarray) -> dict[str, Any]:
    """Expected calibration error over ten equal bins of score, and the bins that hold rows."""
    places = np.minimum((scores * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    bins = [
        {"rows": int(rows.sum()), "score": scores[rows].mean(), "positive": truth[rows].mean()}
        for rows in (places == place for place in np.unique(places))
    ]
    error = sum(b["rows"] * abs(b["score"] - b["positive"]) for b in bins) / len(scores)
    shown = [b | {"score": rounded(b["score"]), "positive": rounded(b["positive"])} for b in bins]
    return {"error": rounded(error), "bins": shown}


def precision_when_rare(metrics: dict[str, Any], prevalence: float) -> dict[str, Any]:
    """The precision to expect at another share of positives, if both error rates hold there."""

    def precision(recall_at: str, false_alarms_at: str) -> float | None:
        found = prevalence * metrics["recall"][recall_at]
        wrong = (1 - prevalence) * metrics["false_alarm_rate"][false_alarms_at]
        return rounded(_ratio(found, found + wrong))

    bounds = {"low": precision("low", "high"), "high": precision("high", "low")}
    return {"prevalence": prevalence, "value": precision("value", "value"), **bounds}
