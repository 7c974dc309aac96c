"""New English sentences, made by editing training rows. They have no label until the teacher
reads them: an edit may turn a harmless sentence hateful, or a hateful one harmless."""

import re
from collections.abc import Sequence
from random import Random

from hatesieve.training.shipped.groups import GROUPS, any_word
from hatesieve.training.shipped.samples import Sample

_GROUPS = GROUPS["en"]
_PLURAL = any_word(name for names in _GROUPS.tables["plural"].values() for name in names)
_SENTENCE_END = re.compile(r"(?<=[.!?]) +(?=[a-z])")
_VERBS = "are|aren't|should|shouldn't|must|need|deserve|have|can|can't|will|don't|make|belong"
_PLURAL_SUBJECT = re.compile(rf"\b(?:they|people|you|we|\w+[^s\W]s) ((?:{_VERBS}) .{{3,70}})")
_COMPLEMENT = re.compile(r"\b(?:is|it's|you're|they're|he's|she's) (?!a |an |the )(.{4,50})")
_PRONOUN = re.compile(
    r"(?<=\w )(?:them|you|him|(?:these |those )?people)(?= (?:all|and|are|in|out|to)\b|[.,!?]|$)"
)
_NEGATIONS = {
    "are": ("are not", "aren't", "are never"),
    "is": ("is not", "isn't"),
    "should": ("should not", "shouldn't", "should never"),
    "must": ("must not",),
    "can": ("can't", "cannot"),
    "will": ("won't", "will never"),
    "would": ("wouldn't", "would never"),
    "deserve": ("don't deserve", "do not deserve"),
    "belong": ("don't belong",),
    "have": ("don't have",),
    **{verb: (f"don't {verb}", f"do not {verb}") for verb in ("hate", "like", "want", "think")},
    **{verb: (f"don't {verb}", f"could never {verb}") for verb in ("love", "trust", "respect")},
}
_OPPOSITES = _NEGATIONS | {
    negative: (positive,) for positive, negatives in _NEGATIONS.items() for negative in negatives
}
_NEGATABLE = any_word(_OPPOSITES)
_NOBODY_IN_PARTICULAR = ("you", "you lot", "they", "my neighbours", "these guys", "my cats")
_SHORT = 100


class Editor:
    """Each public method makes one sentence."""

    def __init__(self, samples: Sequence[Sample], random: Random) -> None:
        self._random = random
        english = [s for s in samples if s.language == "en"]
        sentences = [
            (sentence, sample)
            for sample in english
            for sentence in _SENTENCE_END.split(sample.text)
            if 12 <= len(sentence) <= _SHORT
        ]
        # Hateful, merely rude and polite rows, which each give a third of the borrowed parts.
        tones: list[list[str]] = [[], [], []]
        for sentence, sample in sentences:
            rude = sample.labels.get("offensive", 0) > 0.5
            tones[0 if sample.is_hate else 1 if rude else 2].append(sentence)
        self._predicates = [
            [found[1] for s in tone if (found := _PLURAL_SUBJECT.search(s))]
            + [f"are {found[1]}" for s in tone if (found := _COMPLEMENT.search(s))]
            for tone in tones
        ]
        self._with_pronoun = [
            [s for s in tone if _PRONOUN.search(s) and not _GROUPS.targets_in(s)] for tone in tones
        ]
        self._naming = [s for s, _ in sentences if _GROUPS.only_plural(s)]
        self._negatable = [
            s
            for s, sample in sentences
            if sample.corpus in ("dynahate", "hatemoji_build", "measuring_hate")
            and len(s) <= 80
            and _GROUPS.targets_in(s)
            and _NEGATABLE.search(s)
        ]
        self._clauses = [
            s for s, sample in sentences if s != sample.text and _GROUPS.targets_in(s)
        ] + [s for s, sample in sentences if s != sample.text and sample.is_hate][::4]

    def _group(self) -> str:
        return _GROUPS.pick("plural", self._random)[0]

    def _from_any_tone(self, pools: list[list[str]]) -> str:
        return self._random.choice(self._random.choice(pools))

    def clause(self) -> str:
        """One sentence of a longer row."""
        return self._random.choice(self._clauses)

    def negated(self) -> str:
        """A negation put in, or taken out."""
        return _NEGATABLE.sub(
            lambda found: self._random.choice(_OPPOSITES[found[0]]),
            self._random.choice(self._negatable),
            count=1,
        )

    def spliced(self) -> str:
        """What one row says of anyone, said of a group."""
        return f"{self._group()} {self._from_any_tone(self._predicates)}"

    def aimed(self) -> str:
        """A group in place of a pronoun."""
        return _PRONOUN.sub(self._group(), self._from_any_tone(self._with_pronoun), count=1)

    def unaimed(self) -> str:
        """Someone or something else in place of a group."""
        others = self._random.choice([_NOBODY_IN_PARTICULAR, _GROUPS.tables["unprotected"]])
        return _PLURAL.sub(self._random.choice(others), self._random.choice(self._naming))
