"""Turn raw rows into what a method learns from: one prepared window each, and disguised copies."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np

from hatesieve.errors import InputError
from hatesieve.text.perturbations import PERTURBATIONS
from hatesieve.text.steps import Preparer
from hatesieve.text.windows import split_sentences
from hatesieve.training.linear import NgramModel
from hatesieve.training.task import Rows, Task

# The disguises that the defences cannot wholly undo, with their highest rates.
_DISGUISES = {
    "typos": 0.6,
    "delete_characters": 0.2,
    "substitute_characters": 0.15,
    "insert_characters": 0.15,
    "swap_characters": 0.15,
    "leetspeak": 0.8,
    "spaced_letters": 0.5,
    "joined_words": 0.3,
}
_COPIES = 2


def disguised_copies(rows: Rows, seed: int) -> Rows:
    """Every class is disguised alike, or disguise itself would come to mean one of them."""
    random = Random(seed)
    copies = rows.take(np.tile(np.arange(len(rows)), _COPIES))
    names = random.choices([*_DISGUISES, "delete_characters"], k=len(copies))
    texts = [
        PERTURBATIONS[name](text, _DISGUISES[name] * random.uniform(0.4, 1), random)
        for name, text in zip(names, copies.texts, strict=True)
    ]
    changed = [new != old for new, old in zip(texts, copies.texts, strict=True)]
    return replace(copies, texts=texts).take(np.array(changed))


def _telling_windows(
    raw: Rows, whole: Rows, prepare: Preparer, window: int, model: NgramModel, sought: np.ndarray
) -> Rows:
    """For each long row, the window that speaks most for any of the outputs `sought` in it."""
    long_rows = [row for row, text in enumerate(whole.texts) if len(text) > window]
    texts = list(whole.texts)
    split = split_sentences([raw.texts[row] for row in long_rows], prepare, window)
    for row, sentences in zip(long_rows, split, strict=True):
        windows = [sentences.text_of(found) for found in sentences.windows(window)] or [""]
        texts[row] = windows[model.logits(windows)[:, sought[row]].max(axis=1).argmax()]
    return replace(whole, texts=texts)


def as_windows(
    task: Task, training: Rows, validation: Rows, steps: Sequence[str], window: int
) -> tuple[Rows, Rows]:
    """Scoring goes by a long text's worst window, so that window stands for it in training."""
    prepare = Preparer(steps)
    learnt, checked = (replace(rows, texts=prepare(rows.texts)) for rows in (training, validation))
    if max(map(len, learnt.texts + checked.texts)) > window:
        model, flagged = NgramModel(task, learnt), np.isin(task.outputs, task.labels)
        own = flagged & (training.labels == 1)
        sought = np.where(own.any(axis=1, keepdims=True), own, flagged)
        learnt = _telling_windows(training, learnt, prepare, window, model, sought)
        sought = np.tile(flagged, (len(validation), 1))
        checked = _telling_windows(validation, checked, prepare, window, model, sought)
    learnt, checked = (r.take(np.array(list(map(bool, r.texts)))) for r in (learnt, checked))
    if not len(learnt) or not len(checked):
        raise InputError("The texts are empty once markup, links and mentions are removed.")
    return learnt, checked
