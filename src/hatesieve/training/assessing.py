"""A model's figures on test rows with 95% intervals, and the difference between two models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from hatesieve.detector import Detector
from hatesieve.evaluation.classes import class_figures
from hatesieve.evaluation.metrics import rounded
from hatesieve.labelling import LabelRule
from hatesieve.model.manifest import Manifest
from hatesieve.training.task import Labels, Rows, Task

_RESAMPLES = 2000
Figure = dict[str, Any]


@dataclass(frozen=True)
class Tested:
    """One run's answers for its test rows; the arrays but `ids` are (rows, outputs)."""

    ids: np.ndarray
    truth: Labels
    scores: np.ndarray
    predicted: np.ndarray
    training_rows: int


def tested(
    task: Task, manifest: Manifest, rows: Rows, scores: np.ndarray, training_rows: int
) -> Tested:
    languages = np.zeros(len(rows), np.intp)  # A trained model's thresholds are alike in all.
    reached, ranks = LabelRule(manifest, "default", {}).decide(scores, languages)
    # A class that stands for "otherwise" is the last output, and so has the unflagged rank.
    predicted = ranks[:, None] == np.arange(len(task.outputs)) if task.exclusive else reached
    own = scores[:, : len(task.outputs)]
    return Tested(rows.ids, rows.labels, own, predicted.astype(np.float32), training_rows)


def run_on(task: Task, detector: Detector, rows: Rows, training_rows: int) -> Tested:
    """Through the finished folder, exactly as users will score."""
    scores = [detector.reader.read(batch).scores for batch in detector.batches(rows.texts)]
    return tested(task, detector.manifest, rows, np.vstack(scores), training_rows)


def _share_rows(runs: Sequence[Tested]) -> bool:
    return all(np.array_equal(run.ids, runs[0].ids) for run in runs)


def _figures(task: Task, run: Tested) -> dict[str, np.ndarray]:
    return class_figures(run.truth, run.predicted, task.outputs, exclusive=task.exclusive)


def _resampled(task: Task, runs: Sequence[Tested]) -> list[dict[str, np.ndarray]]:
    """Each run's figures on the same resamples. Rows that are alike are drawn as one, in number."""
    table = np.hstack([np.nan_to_num(runs[0].truth, nan=-1), *(run.predicted for run in runs)])
    _, at, sizes = np.unique(table, axis=0, return_index=True, return_counts=True)
    counts = np.random.default_rng(0).multinomial(len(table), sizes / len(table), _RESAMPLES)
    return [
        class_figures(
            run.truth[at], run.predicted[at], task.outputs, exclusive=task.exclusive, counts=counts
        )
        for run in runs
    ]


def _figure(value: float, low: float, high: float) -> Figure:
    return {"value": rounded(value), "low": rounded(max(low, -1)), "high": rounded(min(high, 1))}


def _corrected_t(values: np.ndarray, runs: Sequence[Tested]) -> tuple[Figure, float]:
    """Nadeau and Bengio's interval and p for a mean over folds whose training rows overlap."""
    overlap = np.mean([len(run.ids) / run.training_rows for run in runs])
    error = max(np.sqrt((1 / len(values) + overlap) * values.var(ddof=1)), 1e-12)
    mean, distribution = values.mean(), stats.t(len(values) - 1)
    half = error * distribution.ppf(0.975)
    return _figure(mean, mean - half, mean + half), 2 * distribution.sf(abs(mean) / error)


def _estimates(
    task: Task, runs: Sequence[Tested], combine: Callable[[np.ndarray], np.ndarray]
) -> Callable[[str], tuple[Figure, float]]:
    """For a figure's name, the mean of what `combine` makes of the runs' values, and its p."""
    each = [_figures(task, run) for run in runs]
    resampled = _resampled(task, runs) if _share_rows(runs) else None

    def estimate(name: str) -> tuple[Figure, float]:
        values = combine(np.array([figures[name] for figures in each]))
        if resampled is None:
            return _corrected_t(values, runs)
        draws = combine(np.array([figures[name] for figures in resampled])).mean(axis=0)
        beyond = min((draws <= 0).sum(), (draws >= 0).sum())
        p = min(1.0, 2 * (beyond + 1) / (_RESAMPLES + 1))
        return _figure(values.mean(), *np.percentile(draws, [2.5, 97.5])), p

    return estimate


def summarise(task: Task, runs: Sequence[Tested]) -> dict[str, Figure]:
    """Every figure's mean over the runs. Its interval is by bootstrap where they share their test
    rows, and by the corrected resampled t where they are folds."""
    estimate = _estimates(task, runs, lambda values: values)
    each = [_figures(task, run) for run in runs]
    figures = {name: estimate(name)[0] for name in each[0]}
    for name, figure in figures.items():
        figure["low"] = max(figure["low"], 0.0)
        if len(runs) > 1:
            figure["runs"] = [rounded(float(own[name])) for own in each]
    return figures


def compare(
    task: Task, first: Sequence[Tested], second: Sequence[Tested], name: str = "macro_f1"
) -> Figure:
    """First minus second, run by run on the same rows."""
    runs = [*first, *second]
    figure, p = _estimates(task, runs, lambda v: v[: len(first)] - v[len(first) :])(name)
    test = "paired bootstrap" if _share_rows(runs) else "corrected resampled t-test"
    return figure | {"p": rounded(p), "test": test}
