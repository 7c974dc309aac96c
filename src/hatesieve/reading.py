"""Read a batch of texts: prepare them, score their windows, and label them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hatesieve.labelling import LabelRule
from hatesieve.model.manifest import Manifest
from hatesieve.model.scorer import Scorer, Scores
from hatesieve.text.language import ENGLISH, LANGUAGES, identify
from hatesieve.text.steps import Preparer
from hatesieve.text.windows import Range, Sentences, split_sentences


@dataclass(slots=True)
class Evidence:
    """What is needed to explain a flagged text without reading it again."""

    text: str
    rank: int  # Its label's place in the manifest's `labels`.
    worst_window: str
    score: float
    target_logits: Scores | None
    # For a text of several windows: its sentences, and the flagged windows with their scores.
    sentences: Sentences | None = None
    windows: Sequence[tuple[Range, float]] = ()


@dataclass(frozen=True)
class Readings:
    """A batch's results in columns. `evidence` has an entry for each flagged row."""

    labels: list[str]
    languages: list[str]
    scores: Scores
    evidence: dict[int, Evidence]


@dataclass(frozen=True)
class ScoredWindows:
    """`reached` says which labels apply; `ranks` gives the one that wins."""

    texts: Sequence[str]
    languages: NDArray[np.intp]
    scores: Scores
    label_scores: Scores
    reached: NDArray[np.bool_]
    ranks: NDArray[np.intp]
    target_logits: dict[int, Scores]

    def evidence(self, text: str, row: int) -> Evidence:
        rank = self.ranks.item(row)
        score = self.label_scores.item(row, rank)
        return Evidence(text, rank, self.texts[row], score, self.target_logits.get(row))


class Reader:
    def __init__(
        self, manifest: Manifest, scorer: Scorer, prepare: Preparer, rule: LabelRule
    ) -> None:
        self.manifest, self.scorer, self._prepare, self._rule = manifest, scorer, prepare, rule
        self._unflagged = rule.unflagged
        self._classes = [manifest.scores.index(name) for name in manifest.classes]
        self._language_names = np.array(LANGUAGES, dtype=object)

    def split(self, texts: Sequence[str]) -> list[Sentences]:
        return split_sentences(texts, self._prepare, self.manifest.window)

    def score(self, windows: Sequence[str]) -> ScoredWindows:
        nearer, languages = identify(windows)
        scores, target_logits = self.scorer.score(windows, nearer)
        reached, ranks = self._rule.decide(scores, languages)
        label_scores = scores[:, self._rule.columns]
        return ScoredWindows(
            windows, languages, scores, label_scores, reached, ranks, target_logits
        )

    def read(self, texts: Sequence[str]) -> Readings:
        windows = self._prepare(texts)
        lengths = np.fromiter(map(len, windows), np.intp, len(windows))
        long_rows = np.flatnonzero(lengths > self.manifest.window).tolist()
        long_languages = identify([windows[row] for row in long_rows])[1] if long_rows else ENGLISH
        # A long text's own row stays empty; its windows follow the batch, and are scored with it.
        long_texts = []
        for row, sentences in zip(
            long_rows, self.split([texts[row] for row in long_rows]), strict=True
        ):
            ranges = sentences.windows(self.manifest.window)
            long_texts.append((row, sentences, ranges, len(windows)))
            windows[row] = ""
            windows += map(sentences.text_of, ranges)

        scored = self.score(windows)
        batch = slice(len(texts))
        scores, ranks, languages = (
            scored.scores[batch],
            scored.ranks[batch],
            scored.languages[batch],
        )
        ranks[long_rows], languages[long_rows] = self._unflagged, long_languages
        flagged = np.flatnonzero(ranks < self._unflagged).tolist()
        evidence = {row: scored.evidence(texts[row], row) for row in flagged}
        for row, sentences, ranges, first in long_texts:
            if not ranges:
                continue
            own = slice(first, first + len(ranges))
            worst = first + self._worst(scored.ranks[own], scored.label_scores[own])
            scores[row], ranks[row] = scored.scores[own].max(axis=0), scored.ranks[worst]
            scores[row, self._classes] = scored.scores[worst, self._classes]
            if ranks[row] < self._unflagged:
                places = np.flatnonzero(scored.ranks[own] == ranks[row])
                found = scored.label_scores[first + places, ranks[row]].tolist()
                item = evidence[row] = scored.evidence(texts[row], worst)
                item.sentences = sentences
                item.windows = [(ranges[at], s) for at, s in zip(places, found, strict=True)]

        labels = self._rule.names(ranks, languages)
        return Readings(labels, self._language_names.take(languages).tolist(), scores, evidence)

    def _worst(self, ranks: NDArray[np.intp], label_scores: Scores) -> int:
        """Of a text's windows, the one with the gravest label, and the highest score for it."""
        with_highest = np.column_stack([label_scores, label_scores.max(axis=1)])
        scores = with_highest[np.arange(len(ranks)), ranks]
        return np.lexsort((-scores, self._rule.priorities[ranks])).item(0)
