"""TFusion's two plots: each word's share in each topic, and the rows' topics by label."""

from collections.abc import Sequence

import numpy as np

from hatesieve.evaluation.reports.page import Cell, Page, Plot, Section, Veiled, bar
from hatesieve.training.task import Labels, Task

_WORDS_PER_TOPIC, _BINS = 12, 10


def _words(lemmas: Sequence[str], uses: np.ndarray) -> Section:
    """`uses` is (topics, lemmas): how often each topic accounts for each lemma."""
    shares = uses / uses.sum(axis=0)
    within = uses / uses.sum(axis=1, keepdims=True)
    # Common words that lean towards a topic, not the commonest, which every topic has.
    leaning = within * np.log(within / within.mean(axis=0))
    shown = dict.fromkeys(np.argsort(-leaning, axis=1)[:, :_WORDS_PER_TOPIC].ravel().tolist())
    rows: list[list[Cell]] = [[Veiled(lemmas[at]), *map(bar, shares[:, at])] for at in shown]
    topics = [f"Topic {number + 1}" for number in range(len(uses))]
    return Section("Each word's share in each topic", "", ["Word", *topics], rows)


def _membership(task: Task, labels: Labels, shares: np.ndarray) -> Section:
    members = {name: labels[:, at] == 1 for at, name in enumerate(task.outputs)}
    positive = members[task.positive]
    topic = int((shares[positive].mean(axis=0) - shares.mean(axis=0)).argmax())
    middles = ((np.arange(_BINS) + 0.5) / _BINS).tolist()
    series = {
        name: (
            middles,
            (np.histogram(shares[own, topic], _BINS, (0, 1))[0] / max(own.sum(), 1)).tolist(),
        )
        for name, own in (("The label of interest", positive), ("Other rows", ~positive))
    }
    means: list[list[Cell]] = [
        [name, *map(bar, shares[own].mean(axis=0))] for name, own in members.items() if own.any()
    ]
    return Section(
        "Topic membership by label",
        f"The training rows. The label of interest is {task.positive}; the table has means.",
        ["Label", *(f"Topic {number + 1}" for number in range(shares.shape[1]))],
        means,
        Plot(f"Share of topic {topic + 1} in a row", "Rows", series),
    )


def topics_page(
    task: Task, labels: Labels, shares: np.ndarray, lemmas: Sequence[str], uses: np.ndarray
) -> Page:
    lead = f"{len(uses)} topics over {len(lemmas):,} lemmas."
    return Page("Topics", lead, [_words(lemmas, uses), _membership(task, labels, shares)])
