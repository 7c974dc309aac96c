"""Metrics for several classes, or several yes-or-no labels, at once."""

from collections.abc import Sequence

import numpy as np


def _f1(hits: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """NaN for a class that neither occurs nor is predicted."""
    total = 2 * hits + errors
    return np.divide(2 * hits, total, out=np.full(total.shape, np.nan), where=total > 0)


def _mean(values: np.ndarray) -> np.ndarray:
    return np.nansum(values, axis=-1) / np.maximum((~np.isnan(values)).sum(axis=-1), 1)


def class_figures(
    truth: np.ndarray,
    predicted: np.ndarray,
    names: Sequence[str],
    *,
    exclusive: bool,
    counts: np.ndarray | None = None,
) -> dict[str, np.ndarray]:
    """`truth` and `predicted` are (rows, outputs) of 0 and 1; NaN in `truth` is not judged.

    `counts` says how often each row counts; with a row of counts for each resample, every figure
    has a value for each. An output's own figures are named like "f1:hate".
    """
    counts = np.ones(len(truth)) if counts is None else counts
    yes, no, flagged = truth == 1, truth == 0, predicted == 1
    hits, misses = counts @ (yes & flagged), counts @ (yes & ~flagged)
    alarms, quiet = counts @ (no & flagged), counts @ (no & ~flagged)
    each = {
        "f1": _f1(hits, misses + alarms),
        "precision": hits / np.maximum(hits + alarms, 1),
        "recall": hits / np.maximum(hits + misses, 1),
    }
    if exclusive:
        total = counts.sum(axis=-1)
        figures = {
            "macro_f1": _mean(each["f1"]),
            "weighted_f1": np.nansum(each["f1"] * (hits + misses), axis=-1) / total,
            "accuracy": hits.sum(axis=-1) / total,
        }
    else:
        each["macro_f1"] = _mean(np.stack([each["f1"], _f1(quiet, misses + alarms)], axis=-1))
        figures = {"macro_f1": _mean(each["macro_f1"])}
    return figures | {
        f"{kind}:{name}": np.nan_to_num(values[..., column])
        for kind, values in each.items()
        for column, name in enumerate(names)
    }
