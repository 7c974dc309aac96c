"""How good is a model on my rows, and which threshold should I use?"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hatesieve.detector import Detector
from hatesieve.errors import InputError
from hatesieve.evaluation import metrics
from hatesieve.evaluation.judging import Model, judge, model_name, seen_in_training
from hatesieve.evaluation.labelled import (
    Data,
    Labelled,
    label_key,
    positive_rows,
    read_labelled,
    score_named,
)
from hatesieve.evaluation.metrics import Outcomes
from hatesieve.evaluation.predictions import parse_scores
from hatesieve.evaluation.thresholds import ThresholdTable
from hatesieve.scanning.scan import Progress
from hatesieve.tables import ReadOptions

_PREVALENCES = (0.001, 0.01, 0.05)
_OLD_THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.9)
_MISTAKES, _MISTAKE_CHARACTERS = 10, 600


def _score_for(model: Model, label: str, positives: Sequence[str]) -> str:
    """The score that the positive labels, or else their column, are named after."""
    known = model.manifest.scores if isinstance(model, Detector) else ["hate", "offensive"]
    # A trained model answers in its own labels, though it may have our scores too.
    own = model.manifest.training.get("outputs", ()) if isinstance(model, Detector) else ()
    for names in (positives, [label]):
        named = {score for score in own if label_key(score) in map(label_key, names)}
        named = named or {score_named(name) or label_key(name) for name in names} & set(known)
        if named:
            return max(named, key=known.index)
    return model.manifest.positive if isinstance(model, Detector) else "hate"


def _mistakes(outcomes: Outcomes, data: Labelled, rows: np.ndarray) -> dict[str, Any]:
    def worst(wrong: np.ndarray, order: np.ndarray) -> list[dict[str, Any]]:
        return [
            {
                "row": data.rows[rows[at]],
                "label": data.labels[rows[at]],
                "score": metrics.rounded(outcomes.scores[at]),
                "text": data.texts[rows[at]][:_MISTAKE_CHARACTERS],
            }
            for at in order[wrong[order]][:_MISTAKES]
        ]

    rising = np.argsort(outcomes.scores, kind="stable")
    return {
        "false_positives": worst(outcomes.flagged & ~outcomes.truth, rising[::-1]),
        "false_negatives": worst(~outcomes.flagged & outcomes.truth, rising),
    }


def _matched(old: np.ndarray, new: np.ndarray, cuts: Sequence[float]) -> list[dict[str, Any]]:
    """For each old threshold, the new one that flags as many rows, and how far the two agree."""
    levels, counts = np.unique(new, return_counts=True)
    flagged_at = np.cumsum(counts[::-1])[::-1]
    matched = []
    for cut in cuts:
        before = old >= cut
        threshold = (
            float(levels[np.abs(flagged_at - before.sum()).argmin()]) if before.any() else None
        )
        after = new >= (np.inf if threshold is None else threshold)
        matched.append(
            {
                "old_threshold": cut,
                "old_flag_rate": metrics.rounded(before.mean()),
                "threshold": threshold,
                "flag_rate": metrics.rounded(after.mean()),
                "still_flagged": metrics.share_of(after[before])["value"],
            }
        )
    return matched


def _assessed(
    outcomes: Outcomes, precision: float, recall: float, prevalence: float | None
) -> dict[str, Any]:
    table, summary = ThresholdTable(outcomes), metrics.summary(outcomes)
    prevalences = sorted({*_PREVALENCES, *filter(None, [prevalence])})
    return {
        "metrics": summary,
        "confusion": outcomes.confusion(),
        "calibration": metrics.calibration(outcomes.truth, outcomes.scores),
        "thresholds": {
            "best_f1": table.best_f1(),
            "precision": {"wanted": precision, **table.for_precision(precision)},
            "recall": {"wanted": recall, **table.for_recall(recall)},
        },
        "curve": table.curve(),
        "precision_when_rare": [
            metrics.precision_when_rare(summary, share) for share in prevalences
        ],
    }


def evaluate(
    data: Data,
    *,
    label: str,
    column: str | None = None,
    positive: str | Sequence[str] = (),
    score: str | None = None,
    model: Model | None = None,
    compare: Model | None = None,
    threshold: float = 0.5,
    precision: float = 0.9,
    recall: float = 0.9,
    prevalence: float | None = None,
    match: str | None = None,
    match_thresholds: Sequence[float] = (),
    reading: ReadOptions | None = None,
    progress: Progress = lambda rows, fraction: None,
) -> dict[str, Any]:
    """Measure a model on labelled rows, leaving out those that it was trained on.

    Args:
        data: A file, or columns by name (a dict or a pandas frame).
        label: The column of labels.
        column: The column of texts, if that is not evident.
        positive: The label or labels to detect, if that is not evident.
        score: Which of a detector's scores to judge. By default, the one that the labels name.
        model: A `Detector`, or a function from a list of texts to their scores between 0 and 1.
        compare: A second model, to set beside the first with a paired test.
        threshold: Where a function's score, or a score without a label, counts as flagged.
        precision: The precision to find a threshold for; likewise `recall`.
        prevalence: Another share of positives at which to estimate precision.
        match: A column of old scores, to find the thresholds that flag as many rows as
            `match_thresholds` did.
    """
    for name, share in (("precision", precision), ("recall", recall), ("prevalence", prevalence)):
        if share is not None and not 0 < share <= 1:
            raise InputError(f"The {name} must lie above 0 and up to 1, not {share}.")
    rows = read_labelled(
        data, label=label, column=column, others=[match] if match else [], reading=reading
    )
    positive = [positive] if isinstance(positive, str | int) else positive
    if not positive and isinstance(model, Detector) and model.manifest.classes:
        classes = set(map(label_key, rows.labels))
        positive = [name for name in [model.manifest.positive] if label_key(name) in classes]
    truth, positives = positive_rows(rows, list(map(str, positive)), score)
    old = (
        np.array(parse_scores(rows.others[match], f"{rows.name}, column {match!r}"))
        if match
        else None
    )
    models = [Detector() if model is None else model, *([] if compare is None else [compare])]
    score = score or _score_for(models[0], label, positives)
    judged = [
        judge(each, rows.texts, score=score, threshold=threshold, progress=progress)
        for each in models
    ]

    seen = np.any([seen_in_training(each, rows.texts) for each in models], axis=0)
    can_leave_out = len(set(truth[~seen])) == 2
    used = np.flatnonzero(~seen) if can_leave_out else np.arange(len(truth))
    outcomes = [Outcomes(truth[used], each.scores[used], each.flagged[used]) for each in judged]
    results = []
    for each, whole, part in zip(models, judged, outcomes, strict=True):
        result = {"name": model_name(each), **_assessed(part, precision, recall, prevalence)}
        result["mistakes"] = _mistakes(part, rows, used)
        if len(used) < len(truth):
            result["metrics_with_overlap"] = metrics.summary(
                Outcomes(truth, whole.scores, whole.flagged)
            )
        if old is not None:
            result["match"] = _matched(old, whole.scores, match_thresholds or _OLD_THRESHOLDS)
        results.append(result)
    return {
        "kind": "evaluation",
        "data": rows.name,
        "score": score,
        "positive": positives,
        "rows": len(used),
        "positive_rows": int(truth[used].sum()),
        "left_out": rows.left_out,
        "overlap": {"rows": int(seen.sum()), "left_out": bool(can_leave_out and seen.any())},
        "models": results,
        "comparison": metrics.paired_comparison(*outcomes) if compare is not None else None,
    }
