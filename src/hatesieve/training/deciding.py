"""From a method's held-out logits to a manifest: how they become scores, and those a label."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from hatesieve.evaluation.classes import class_figures
from hatesieve.model.manifest import Manifest, Mode, PerLanguage
from hatesieve.model.scorer import softmax
from hatesieve.text.language import LANGUAGES
from hatesieve.training.calibration import best_f1_threshold
from hatesieve.training.job import Fitted
from hatesieve.training.task import Labels, Task

_CLASH_PREFIX = "hs_"
# How far rare classes are favoured: 0 suits accuracy, and 1 treats the classes as equally common.
_FAVOURS = (0, 0.25, 0.5, 0.75, 1)


def _blend(parts: np.ndarray, labels: Labels) -> tuple[np.ndarray, np.ndarray]:
    """A weight for each part of (parts, rows, classes) logits, and a bias for each class.

    A weak pull towards the parts' plain mean keeps a handful of rows from doing harm.
    """
    count = len(parts)
    start = np.append(np.full(count, 1 / count), np.zeros(labels.shape[1]))

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(np.tensordot(values[:count], parts, 1) + values[count:], axis=1)
        errors, drift = np.exp(logs) - labels, values - start
        slopes = np.append(np.tensordot(parts, errors), errors.sum(axis=0))
        return drift @ drift / 2 - (labels * logs).sum(), slopes + drift

    bounds = [(0.01, None)] * count + [(None, None)] * labels.shape[1]
    values = minimize(loss, start, jac=True, bounds=bounds).x
    return values[:count], values[count:]


def _threshold(scores: np.ndarray, labels: Labels) -> float:
    return best_f1_threshold(scores, labels, np.ones(len(scores)), macro=True)


def _for_classes(
    task: Task, parts: np.ndarray, labels: Labels
) -> tuple[np.ndarray, np.ndarray, dict[str, float]]:
    weights, bias = _blend(parts, labels)
    logits, thresholds = np.tensordot(weights, parts, 1) + bias, {}
    if task.is_binary:
        scores = softmax(logits)[:, 0]
        thresholds[task.positive] = _threshold(scores, labels[:, 0])
    else:
        rarity = -np.log((labels.sum(axis=0) + 1) / len(labels))

        def macro_f1(favour: float) -> float:
            chosen = np.eye(len(bias))[(logits + favour * rarity).argmax(axis=1)]
            return float(class_figures(labels, chosen, task.outputs, exclusive=True)["macro_f1"])

        bias = bias + max(_FAVOURS, key=macro_f1) * rarity
    return np.tile(weights[:, None], len(bias)), bias, thresholds


def _for_labels(
    task: Task, parts: np.ndarray, labels: Labels
) -> tuple[np.ndarray, np.ndarray, dict[str, float]]:
    weights, bias, thresholds = [], [], {}
    for column, name in enumerate(task.outputs):
        known = ~np.isnan(labels[:, column])
        logits, yes = parts[:, known, column], labels[known, column]
        pair = np.stack([logits, np.zeros_like(logits)], axis=2)
        own, (for_yes, for_no) = _blend(pair, np.column_stack([yes, 1 - yes]))
        weights.append(own)
        bias.append(for_yes - for_no)
        thresholds[name] = _threshold(expit(own @ logits + bias[-1]), yes)
    return np.transpose(weights), np.array(bias), thresholds


def _mode(task: Task, fitted: Fitted, names: Sequence[str]) -> Mode:
    parts = np.array([fitted.logits[name] for name in names], float)
    if fitted.has_boundary:
        steepness = 3 / max(float(parts[0, :, 0].std()), 1e-9)
        weights, bias, thresholds = np.full((1, 2), steepness), np.zeros(2), {task.positive: 0.5}
    else:
        fit = _for_classes if task.exclusive else _for_labels
        weights, bias, thresholds = fit(task, parts, fitted.labels)

    def table(values: np.ndarray) -> PerLanguage:
        by_score = dict(zip(task.outputs, values.tolist(), strict=True))
        return dict.fromkeys(LANGUAGES[:2], by_score)

    tables = {f"{name}_weight": table(own) for name, own in zip(names, weights, strict=True)}
    return Mode(**tables, bias=table(bias), thresholds=dict.fromkeys(LANGUAGES, thresholds))


def _beside(own: Mode, base: Mode, renamed: Mapping[str, str]) -> Mode:
    tables = {
        name: {
            language: getattr(own, name).get(language, {})
            | {renamed[score]: value for score, value in values.items()}
            for language, values in getattr(base, name).items()
        }
        for name in ("network_weight", "sieve_weight", "bias", "skip_below", "exit_below")
    }
    return replace(own, **tables)


def _with_base(manifest: Manifest, base: Manifest) -> Manifest:
    """The base model's scores keep their names, but for any that the user's labels have taken."""
    taken = {name.casefold() for name in (*manifest.scores, manifest.otherwise)}
    renamed = {score: score for score in base.scores}
    for score in base.scores:
        while renamed[score] in taken:
            renamed[score] = _CLASH_PREFIX + renamed[score]
    floors = {renamed[high]: renamed[low] for high, low in base.never_below.items()}
    return replace(
        manifest,
        scores=[*manifest.scores, *renamed.values()],
        never_below=manifest.never_below | floors,
        modes={n: _beside(mode, base.modes[n], renamed) for n, mode in manifest.modes.items()},
        toxicity_scale=base.toxicity_scale if taken.isdisjoint(base.scores) else {},
    )


def calibrated_manifest(
    task: Task, fitted: Fitted, *, steps: Sequence[str], network_steps: Sequence[str], window: int
) -> Manifest:
    modes = {"default": _mode(task, fitted, list(fitted.logits))}
    if "sieve" in fitted.logits:
        modes["fast"] = _mode(task, fitted, ["sieve"])
    manifest = Manifest(
        name="",
        scores=task.outputs,
        targets=[],
        classes=task.outputs if task.exclusive else [],
        labels=task.labels,
        otherwise=task.otherwise,
        says_unknown=False,
        positive=task.positive,
        never_below=task.never_below,
        steps=list(steps),
        network_steps=list(network_steps),
        window=window,
        max_tokens=fitted.max_tokens,
        modes=modes,
        training=fitted.details,
    )
    return _with_base(manifest, fitted.base) if fitted.base else manifest
