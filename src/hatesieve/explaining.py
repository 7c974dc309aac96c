"""Say of a flagged text which sentences earn its label, and who is attacked."""

from collections.abc import Callable, Sequence

import numpy as np

from hatesieve.model.scorer import DECIMALS, probabilities
from hatesieve.reading import Evidence, Reader
from hatesieve.result import Explanation, Span
from hatesieve.text.windows import Range, Sentences

_TARGET_THRESHOLD = 0.5
# For a prepared sentence and a label's rank: its score when read alone, and whether that suffices.
_Alone = Callable[[str, int], tuple[float, bool]]


def _scored_alone(reader: Reader, sentences: Sequence[str]) -> _Alone:
    rows = {sentence: row for row, sentence in enumerate(dict.fromkeys(sentences))}
    scored = reader.score(list(rows))
    scores, reached = scored.label_scores.tolist(), scored.reached.tolist()
    return lambda sentence, rank: (scores[rows[sentence]][rank], reached[rows[sentence]][rank])


def _spans(
    split: Sentences, windows: Sequence[tuple[Range, float]], rank: int, alone: _Alone
) -> tuple[Span, ...]:
    """In each flagged window, the sentences that earn the label alone; failing that, its worst."""
    found: dict[int, float] = {}
    for (first, end), window_score in windows:
        if end - first == 1:
            found[first] = window_score
        elif end > first:
            verdicts = {at: alone(split.prepared[at], rank) for at in range(first, end)}
            guilty = {at: score for at, (score, reached) in verdicts.items() if reached}
            found |= guilty or {max(verdicts, key=verdicts.__getitem__): window_score}
    return tuple(Span(*split.ranges[at], found[at]) for at in sorted(found))


def _targets(reader: Reader, evidence: Sequence[Evidence]) -> list[dict[str, float]]:
    """The likeliest target of the worst window, and any other that is more likely than not."""
    manifest = reader.manifest
    targets: list[dict[str, float]] = [{} for _ in evidence]
    wanted = {
        row: item
        for row, item in enumerate(evidence)
        if manifest.labels[item.rank] == manifest.positive
    }
    if not manifest.targets or not wanted:
        return targets
    unread = [item.worst_window for item in wanted.values() if item.target_logits is None]
    from_sieve = iter(reader.scorer.sieve_target_logits(unread))
    logits = [
        next(from_sieve) if item.target_logits is None else item.target_logits
        for item in wanted.values()
    ]
    for row, scores in zip(wanted, probabilities(np.array(logits)).tolist(), strict=True):
        likeliest, *others = sorted(
            zip(manifest.targets, scores, strict=True), key=lambda pair: -pair[1]
        )
        targets[row] = dict([likeliest, *(pair for pair in others if pair[1] >= _TARGET_THRESHOLD)])
    return targets


def explain(reader: Reader, evidence: Sequence[Evidence]) -> list[Explanation]:
    if not evidence:
        return []
    newly_split = iter(reader.split([item.text for item in evidence if item.sentences is None]))
    splits = [item.sentences or next(newly_split) for item in evidence]
    windows = [
        item.windows or [((0, len(split.ranges)), item.score)]
        for item, split in zip(evidence, splits, strict=True)
    ]
    suspects = [
        sentence
        for split, flagged in zip(splits, windows, strict=True)
        for (first, end), _ in flagged
        if end - first > 1
        for sentence in split.prepared[first:end]
    ]
    alone = _scored_alone(reader, suspects)
    explanations = []
    for item, split, flagged, targets in zip(
        evidence, splits, windows, _targets(reader, evidence), strict=True
    ):
        spans = _spans(split, flagged, item.rank, alone)
        length = sum(end - start for start, end in split.ranges)
        share = sum(span.end - span.start for span in spans) / max(length, 1)
        explanations.append(Explanation(targets, spans, round(share, DECIMALS)))
    return explanations
