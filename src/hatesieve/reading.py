"""Read a batch of texts: prepare them, score their windows, label them, and say where and who."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from hatesieve.errors import InputError
from hatesieve.model.manifest import Manifest
from hatesieve.model.scorer import DECIMALS, Scorer, Scores, by_language, probabilities
from hatesieve.result import Explanation, Sentence, Span
from hatesieve.text.language import LANGUAGES, OTHER, identify
from hatesieve.text.steps import Preparer
from hatesieve.text.windows import Range, Sentences, split_sentences

UNKNOWN = "unknown"
_TARGET_THRESHOLD = 0.5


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


class Reader:
    def __init__(
        self,
        manifest: Manifest,
        mode: str,
        scorer: Scorer,
        prepare: Preparer,
        thresholds: Mapping[str, float],
    ) -> None:
        self._manifest, self._scorer, self._prepare = manifest, scorer, prepare
        self._columns = [manifest.scores.index(label) for label in manifest.labels]
        self._thresholds = by_language(manifest.modes[mode].thresholds, manifest.labels)
        for label, value in thresholds.items():
            if label not in manifest.labels:
                raise InputError(
                    f"Only {' and '.join(manifest.labels)} have a threshold, not {label!r}."
                )
            if not isinstance(value, Real) or not 0 <= value <= 1:
                raise InputError(
                    f"The threshold for {label} must lie between 0 and 1, not {value!r}."
                )
            self._thresholds[:, manifest.labels.index(label)] = value
        self._label_names = np.array([*manifest.labels, manifest.otherwise, UNKNOWN], dtype=object)

    def _ranks(self, scores: Scores, languages: NDArray[np.intp]) -> NDArray[np.intp]:
        """For each row, the first label whose threshold is reached; one past the last if none is."""
        ranks = np.full(len(scores), len(self._columns))
        for rank, column in reversed(list(enumerate(self._columns))):
            ranks[scores[:, column] >= self._thresholds[:, rank].take(languages)] = rank
        return ranks

    def _split(self, texts: Sequence[str]) -> list[Sentences]:
        return split_sentences(texts, self._prepare, self._manifest.window)

    def read(self, texts: Sequence[str]) -> Readings:
        size, unflagged = self._manifest.window, len(self._columns)
        windows = self._prepare(texts)
        nearer, languages = identify(windows)
        long_rows = np.flatnonzero(
            np.fromiter(map(len, windows), np.intp, len(windows)) > size
        ).tolist()
        # A long text's own row stays empty. Its windows follow the batch and are merged back below.
        long_texts = []
        for row, sentences in zip(
            long_rows, self._split([texts[row] for row in long_rows]), strict=True
        ):
            ranges = sentences.windows(size)
            long_texts.append((row, sentences, ranges, len(windows)))
            windows[row] = ""
            windows += map(sentences.text_of, ranges)
        if long_texts:
            more_nearer, more_languages = identify(windows[len(texts) :])
            nearer, languages = np.append(nearer, more_nearer), np.append(languages, more_languages)

        scores, target_logits = self._scorer.score(windows, nearer)
        ranks = self._ranks(scores, languages)
        ranks[long_rows] = unflagged
        flagged = np.flatnonzero(ranks[: len(texts)] < unflagged)
        label_scores = scores[flagged, np.take(self._columns, ranks[flagged])]
        evidence = {
            row: Evidence(texts[row], rank, windows[row], score, target_logits.get(row))
            for row, rank, score in zip(
                flagged.tolist(), ranks[flagged].tolist(), label_scores.tolist(), strict=True
            )
        }
        for row, sentences, ranges, first in long_texts:
            own = slice(first, first + len(ranges))
            scores[row] = scores[own].max(axis=0, initial=0)
            rank = ranks[row] = int(ranks[own].min(initial=unflagged))
            if rank < unflagged:
                found = {
                    int(at): float(scores[first + at, self._columns[rank]])
                    for at in np.flatnonzero(ranks[own] == rank)
                }
                worst = max(found, key=found.__getitem__)
                located = [(ranges[at], score) for at, score in found.items()]
                logits = target_logits.get(first + worst)
                evidence[row] = Evidence(
                    texts[row],
                    rank,
                    windows[first + worst],
                    found[worst],
                    logits,
                    sentences,
                    located,
                )

        ranks, languages = ranks[: len(texts)], languages[: len(texts)]
        ranks += (ranks == unflagged) & (languages == OTHER)
        language_names = np.array(LANGUAGES, dtype=object).take(languages).tolist()
        return Readings(
            self._label_names.take(ranks).tolist(), language_names, scores[: len(texts)], evidence
        )

    def sentences(self, text: str) -> list[Sentence]:
        (split,) = self._split([text])
        scores, _ = self._scorer.score(split.prepared, identify(split.prepared)[0])
        return [
            Sentence(start, end, dict(zip(self._manifest.scores, row, strict=True)))
            for (start, end), row in zip(split.ranges, scores.tolist(), strict=True)
        ]

    def explain(self, evidence: Sequence[Evidence]) -> list[Explanation]:
        unsplit = iter(self._split([item.text for item in evidence if item.sentences is None]))
        splits = [item.sentences or next(unsplit) for item in evidence]
        windows = [
            item.windows or [((0, len(split.ranges)), item.score)]
            for item, split in zip(evidence, splits, strict=True)
        ]
        suspects = list(
            {
                sentence: None
                for split, located in zip(splits, windows, strict=True)
                for (first, end), _ in located
                if end - first > 1
                for sentence in split.prepared[first:end]
            }
        )
        nearer, languages = identify(suspects)
        scores = self._scorer.score(suspects, nearer)[0][:, self._columns]
        reached = scores >= self._thresholds[languages]
        alone = dict(
            zip(suspects, zip(scores.tolist(), reached.tolist(), strict=True), strict=True)
        )
        explanations = []
        for item, split, located, targets in zip(
            evidence, splits, windows, self._targets(evidence), strict=True
        ):
            spans = _spans(split, located, item.rank, alone)
            length = sum(end - start for start, end in split.ranges)
            share = sum(span.end - span.start for span in spans) / max(length, 1)
            explanations.append(Explanation(targets, spans, round(share, DECIMALS)))
        return explanations

    def _targets(self, evidence: Sequence[Evidence]) -> list[dict[str, float]]:
        names, positive = (
            self._manifest.targets,
            self._manifest.labels.index(self._manifest.positive),
        )
        targets: list[dict[str, float]] = [{} for _ in evidence]
        wanted = {row: item for row, item in enumerate(evidence) if item.rank == positive}
        if not names or not wanted:
            return targets
        unread = [item.worst_window for item in wanted.values() if item.target_logits is None]
        from_sieve = iter(self._scorer.sieve_target_logits(unread))
        logits = [
            next(from_sieve) if item.target_logits is None else item.target_logits
            for item in wanted.values()
        ]
        for row, scores in zip(wanted, probabilities(np.array(logits)).tolist(), strict=True):
            likeliest, *others = sorted(zip(names, scores, strict=True), key=lambda pair: -pair[1])
            targets[row] = dict(
                [likeliest, *(pair for pair in others if pair[1] >= _TARGET_THRESHOLD)]
            )
        return targets


def _spans(
    split: Sentences,
    windows: Sequence[tuple[Range, float]],
    rank: int,
    alone: Mapping[str, tuple[list[float], list[bool]]],
) -> tuple[Span, ...]:
    """In each flagged window, the sentences that earn the label alone; failing that, its worst."""
    found: dict[int, float] = {}
    for (first, end), window_score in windows:
        if end - first == 1:
            found[first] = window_score
        elif end > first:
            verdicts = {at: alone[split.prepared[at]] for at in range(first, end)}
            guilty = {
                at: scores[rank] for at, (scores, reached) in verdicts.items() if reached[rank]
            }
            found |= guilty or {max(verdicts, key=lambda at: verdicts[at][0][rank]): window_score}
    return tuple(Span(*split.ranges[at], found[at]) for at in sorted(found))
