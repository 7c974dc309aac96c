"""The papers' rows: read from the corpora, cut down to a budget, and attacked."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hatesieve.papers.budgets import Scale
from hatesieve.text.perturbations import perturb
from hatesieve.training.splitting import Numbers, Split, cross_validation, sampled
from hatesieve.training.task import Rows, Task, class_task

# Where rows come from several corpora, each corpus's ids start this far past the last one's.
IDS_PER_CORPUS = 100_000
HATE, NOT_HATE = "hate", "not hate"
HATE_TASK = Task(outputs=[HATE, NOT_HATE], exclusive=True, positive=HATE, otherwise=NOT_HATE)


def class_rows(texts: Sequence[str], classes: Sequence[str | None]) -> tuple[Task, Rows]:
    """A row without a class is left out. Ids are places in the corpus, from 0."""
    kept = [at for at, name in enumerate(classes) if name]
    task, labels = class_task([str(classes[at]) for at in kept])
    return task, Rows([texts[at] for at in kept], labels, np.array(kept))


def hate_rows(texts: Sequence[str], hate: Sequence[float | None]) -> Rows:
    """For `HATE_TASK`, likewise."""
    kept = [at for at, label in enumerate(hate) if label is not None]
    labels = np.array([[hate[at] == 1, hate[at] == 0] for at in kept], np.float32)
    return Rows([texts[at] for at in kept], labels, np.array(kept))


def repeated_folds(
    rows: Rows, groups: Numbers | None, count: int, *, folds: int, parts: int
) -> list[Split]:
    """The first `count` splits of a cross-validation that is repeated with seed after seed."""
    return [
        split
        for seed in range(-(-count // folds))
        for split in cross_validation(rows, groups, folds=folds, parts=parts, seed=seed)
    ][:count]


def within(scale: Scale, split: Split) -> Split:
    validation = scale.rows and max(scale.rows // 4, 200)
    return Split(
        sampled(split.training, scale.rows),
        sampled(split.validation, validation),
        sampled(split.test, scale.test_rows),
    )


def attacked(rows: Rows, name: str, rate: float) -> Rows:
    return replace(rows, texts=[perturb(text, name, rate=rate) for text in rows.texts])
