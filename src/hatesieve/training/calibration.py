"""Turn logits into probabilities, and choose thresholds, on validation rows of one language."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

_FEWEST_OF_A_CLASS = 10


def fit_calibration(
    logits: Sequence[np.ndarray], labels: np.ndarray, weights: np.ndarray
) -> list[float] | None:
    """A weight for each model's logit, then a bias (Platt scaling). None if labels are too few.

    Labels may be soft, or NaN for "not labelled".
    """
    known = ~np.isnan(labels)
    features, labels, weights = np.column_stack(logits)[known], labels[known], weights[known]
    if min(labels.sum(), (1 - labels).sum()) < _FEWEST_OF_A_CLASS:
        return None
    both_classes = np.vstack([features, features]), np.repeat([1, 0], len(labels))
    shares = np.concatenate([weights * labels, weights * (1 - labels)])
    regression = LogisticRegression(C=10).fit(*both_classes, sample_weight=shares)
    return [round(float(value), 4) for value in (*regression.coef_[0], regression.intercept_[0])]


def best_f1_threshold(
    scores: np.ndarray, labels: np.ndarray, weights: np.ndarray, *, macro: bool = False
) -> float:
    """The middle of the thresholds whose F1 is near the best: the peak alone is mostly noise."""
    known = ~np.isnan(labels)
    scores, positive, weights = scores[known], labels[known] >= 0.5, weights[known]
    candidates = np.arange(0.02, 0.99, 0.01)
    flagged = scores >= candidates[:, None]

    def f1_of(chosen: np.ndarray, right: np.ndarray) -> np.ndarray:
        return 2 * (chosen & right) @ weights / np.maximum(chosen @ weights + right @ weights, 1e-9)

    f1 = f1_of(flagged, positive)
    if macro:
        f1 = (f1 + f1_of(~flagged, ~positive)) / 2
    return round(float(np.median(candidates[f1 >= f1.max() - 0.005])), 2)


def threshold_for_rate(scores: np.ndarray, rate: float) -> float:
    """The lowest threshold, in hundredths, that flags at most `rate` of these rows."""
    return min(
        round(float(np.floor(np.quantile(scores, 1 - rate, method="higher") * 100) + 1) / 100, 2),
        1.0,
    )
