"""Read a batch of texts: prepare them, score their windows, and label them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from hatesieve.errors import InputError
from hatesieve.model.manifest import Manifest
from hatesieve.model.scorer import Scorer, Scores, by_language
from hatesieve.text.language import ENGLISH, LANGUAGES, OTHER, identify
from hatesieve.text.steps import Preparer
from hatesieve.text.windows import Range, Sentences, split_sentences

UNKNOWN = "unknown"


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
    """`reached` says whether each label's threshold is; `ranks` gives the first that is."""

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


def _thresholds(manifest: Manifest, mode: str, chosen: Mapping[str, float]) -> Scores:
    table = by_language(manifest.modes[mode].thresholds, manifest.labels)
    for label, value in chosen.items():
        if label not in manifest.labels:
            raise InputError(
                f"Only {' and '.join(manifest.labels)} have a threshold, not {label!r}."
            )
        if not isinstance(value, Real) or not 0 <= value <= 1:
            raise InputError(f"The threshold for {label} must lie between 0 and 1, not {value!r}.")
        table[:, manifest.labels.index(label)] = value
    return table


class Reader:
    def __init__(
        self,
        manifest: Manifest,
        mode: str,
        scorer: Scorer,
        prepare: Preparer,
        thresholds: Mapping[str, float],
    ) -> None:
        self.manifest, self.scorer, self._prepare = manifest, scorer, prepare
        self._columns = [manifest.scores.index(label) for label in manifest.labels]
        self._thresholds = _thresholds(manifest, mode, thresholds)
        self._unflagged = len(manifest.labels)
        self._label_names = np.array([*manifest.labels, manifest.otherwise, UNKNOWN], dtype=object)
        self._language_names = np.array(LANGUAGES, dtype=object)

    def split(self, texts: Sequence[str]) -> list[Sentences]:
        return split_sentences(texts, self._prepare, self.manifest.window)

    def score(self, windows: Sequence[str]) -> ScoredWindows:
        nearer, languages = identify(windows)
        scores, target_logits = self.scorer.score(windows, nearer)
        label_scores = scores[:, self._columns]
        reached = label_scores >= self._thresholds.take(languages, axis=0)
        ranks = np.where(reached.any(axis=1), reached.argmax(axis=1), self._unflagged)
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
            own = slice(first, first + len(ranges))
            scores[row] = scored.scores[own].max(axis=0, initial=0)
            ranks[row] = scored.ranks[own].min(initial=self._unflagged)
            if ranks[row] < self._unflagged:
                places = np.flatnonzero(scored.ranks[own] == ranks[row])
                found = scored.label_scores[first + places, ranks[row]]
                item = evidence[row] = scored.evidence(
                    texts[row], first + places.item(found.argmax())
                )
                item.sentences = sentences
                item.windows = [
                    (ranges[at], score) for at, score in zip(places, found.tolist(), strict=True)
                ]

        labels = self._label_names.take(ranks + ((ranks == self._unflagged) & (languages == OTHER)))
        return Readings(
            labels.tolist(), self._language_names.take(languages).tolist(), scores, evidence
        )
