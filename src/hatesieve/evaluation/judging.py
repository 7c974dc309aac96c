"""Get scores and decisions from any model: a `Detector`, or a function of a list of texts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hatesieve.detector import Detector
from hatesieve.errors import InputError
from hatesieve.evaluation.metrics import Flags
from hatesieve.scanning.scan import Progress
from hatesieve.text.overlap import content_hashes

Model = Detector | Callable[[list[str]], Iterable[float]]


@dataclass(frozen=True)
class Judged:
    scores: np.ndarray
    flagged: Flags


def model_name(model: Model) -> str:
    if not isinstance(model, Detector):
        return getattr(model, "__name__", type(model).__name__)
    name = model.manifest.name if model.settings["model"] is None else model.folder.path.name
    return name + " (fast)" * (model.mode == "fast") + " (raw)" * model.settings["raw"]


def seen_in_training(model: Model, texts: Sequence[str]) -> Flags:
    if not isinstance(model, Detector):
        return np.zeros(len(texts), dtype=bool)
    return np.isin(content_hashes(texts), model.folder.training_rows())


def _detected(
    detector: Detector, texts: Sequence[str], score: str, threshold: float, progress: Progress
) -> Judged:
    manifest = detector.manifest
    if score not in manifest.scores:
        raise InputError(f"The model has no score {score!r}. It has: {', '.join(manifest.scores)}.")
    scores = np.empty(len(texts))
    labels: list[str] = []
    for batch in detector.batches(texts):
        readings = detector.reader.read(batch)
        scores[len(labels) : len(labels) + len(batch)] = readings.scores[
            :, manifest.scores.index(score)
        ]
        labels += readings.labels
        progress(len(batch), len(labels) / len(texts))
    if score not in manifest.labels:
        return Judged(scores, scores >= threshold)
    if "outputs" in manifest.training and not manifest.classes:
        # A trained model's yes-or-no labels can apply together, though only one is the label.
        return Judged(scores, scores >= detector.thresholds["en"][score])
    # Hate is offensive too.
    counting = [score, *(low for high, low in manifest.never_below.items() if high == score)]
    return Judged(scores, np.isin(labels, counting))


def judge(
    model: Model,
    texts: Sequence[str],
    *,
    score: str = "hate",
    threshold: float = 0.5,
    progress: Progress = lambda rows, fraction: None,
) -> Judged:
    """A detector decides by its own labels. `threshold` is for any other score or model."""
    if isinstance(model, Detector):
        return _detected(model, texts, score, threshold, progress)
    answer = model(list(texts))
    try:
        scores = np.fromiter(answer, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{model_name(model)} must return one number for each text.") from error
    if len(scores) != len(texts) or not ((scores >= 0) & (scores <= 1)).all():
        raise InputError(
            f"{model_name(model)} must return one score between 0 and 1 for each text."
        )
    return Judged(scores, scores >= threshold)
