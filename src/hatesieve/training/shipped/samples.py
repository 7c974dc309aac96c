"""The labelled rows of every training corpus, with test texts removed and labels completed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hatesieve.corpora import EVERYDAY, Row, corpora
from hatesieve.text.overlap import content_hashes
from hatesieve.text.steps import NORMALISATION, Preparer
from hatesieve.training.shipped.detoxify import detoxify_scores
from hatesieve.training.shipped.groups import GROUPS

MINOR_SCORES = ("insult", "threat", "profanity", "severe")
SCORES = ("hate", "offensive", *MINOR_SCORES)
TARGETS = ("ethnicity", "religion", "gender", "sexuality", "disability", "age", "other")
# In place of a corpus: for rows labelled by a rule, by the teacher, and by a language model.
DERIVED, EDITED, FRAMED = "derived", "edited", "framed"

# These corpora's annotators often marked African-American English itself as abuse.
_DIALECT_BIASED = ("davidson", "measuring_hate", "hatexplain", "sbic", "olid")
_DIALECT = re.compile(
    r"\b(?:ni+gg+(?:a|ah|uh)[sz]?|nicc[ao]s?|finna|ion|tryna|dat|dem|yall|bruh)\b"
)
# These mark hate alone. Left so, every row of theirs with an `offensive` label would be offensive.
_HATE_ONLY = ("dynahate", "gab_hate", "implicit_hate", "stormfront", "edos", "measuring_hate")
_RUDE = re.compile(
    r"fuck|shit|bitch|cunt|\bass|dick|cock|puss|whore|slut|\bhoe|idiot|stupid|dumb|moron|scum|tard|"
    r"nigg|\bfag|twat|wank|bastard|ugly|disgust|loser|pathetic|trash|kill|suck|\*"
)
# These adjectives do not keep a harmless row of EDOS out. The teacher's stored scores are for rows
# drawn from exactly this selection, so changing it means labelling again.
_IN_PASSING = re.compile(
    r"\b(?:irish(?! people)|korean|nigerian|turkish|brazilian|filipino|european|romanian)\b"
)
_PROBABLY_POLITE, _ALMOST_SURELY_POLITE = 0.15, 0.02
# No Arabic corpus labels insults; in these, nearly every offensive row is one.
_INSULT_BY_PROXY = ("osact4", "lhsab", "thsab", "egyptian")


@dataclass(frozen=True, slots=True)
class Sample:
    """A prepared text. `labels` holds scores and targets; what is absent is unknown.

    `taught` says that a teacher scored the text.
    """

    text: str
    corpus: str
    language: str
    labels: dict[str, float]
    taught: bool = False
    content_hash: int = 0

    @property
    def is_hate(self) -> bool:
        return self.labels.get("hate", 0) >= 0.5


def target_labels(targets: frozenset[str]) -> dict[str, float]:
    return {target: float(target in targets) for target in TARGETS} if targets else {}


def label_array(samples: Sequence[Sample]) -> NDArray[np.float32]:
    names = SCORES + TARGETS
    return np.array([[s.labels.get(name, np.nan) for name in names] for s in samples], np.float32)


def normalised(samples: Sequence[Sample]) -> list[Sample]:
    """A text that was made or disguised by rule is not yet as the model would be given it."""
    texts = Preparer(NORMALISATION)([sample.text for sample in samples])
    return [replace(s, text=text) for s, text in zip(samples, texts, strict=True)]


def _completed_labels(
    row: Row, text: str, name: str, language: str, teacher: dict[str, float]
) -> dict[str, float]:
    labels = dict(row.labels)
    if name in _DIALECT_BIASED and _DIALECT.search(text) and labels.get("offensive"):
        return {}
    if name == "edos" and not labels:
        attacked = GROUPS["en"].targets_in(_IN_PASSING.sub("", text))
        if attacked <= {"gender"}:
            labels["hate"] = 0.0  # Not sexist, and it names no other group.
    if teacher and "offensive" not in labels:
        # The teacher's overall score rises at any identity word; its specific scores do so less.
        rudeness = max(teacher[score] for score in MINOR_SCORES)
        if rudeness < 0.1 or rudeness > 0.6:
            labels["offensive"] = float(rudeness > 0.6)
    if name in _HATE_ONLY and labels == {"hate": 0.0} and not teacher and not _RUDE.search(text):
        labels["offensive"] = _PROBABLY_POLITE
    if name == EVERYDAY["en"] and not teacher and not _RUDE.search(text):
        labels["offensive"] = _ALMOST_SURELY_POLITE
    if language == "ar" and name in _INSULT_BY_PROXY:
        labels["insult"] = labels["offensive"]
    if labels.get("offensive") == 0:
        labels = (
            dict.fromkeys(MINOR_SCORES if language == "en" else ("threat", "profanity"), 0.0)
            | labels
        )
    elif teacher:
        labels = {score: teacher[score] for score in MINOR_SCORES} | labels
    if labels.get("hate") == 1:
        named = GROUPS[language].targets_in(text)
        labels |= target_labels(row.targets or (named if len(named) == 1 else frozenset()))
    return labels


@cache
def _test_hashes() -> frozenset[int]:
    texts = [
        row.text
        for corpus in corpora().values()
        for row in corpus.read()
        # HatEval's validation split is our test of a corpus never seen.
        if row.split == "test" or (row.split == "validation" and corpus.use != "train")
    ]
    return frozenset(content_hashes(texts).tolist())


def without_test_texts(samples: Sequence[Sample]) -> list[Sample]:
    """A short sentence that was made by rule can turn out to be one of a test suite's."""
    hashes = content_hashes([sample.text for sample in samples]).tolist()
    return [s for s, key in zip(samples, hashes, strict=True) if key not in _test_hashes()]


def load_samples() -> tuple[list[Sample], list[Sample]]:
    """Training and validation samples. No text is in both, and none is in any test split."""
    prepare = Preparer()
    rows = {name: corpus.read() for name, corpus in corpora().items()}
    taken = set(_test_hashes())
    samples: dict[str, list[Sample]] = {"validation": [], "train": []}
    for split, chosen in samples.items():
        for name, corpus in corpora().items():
            part = [row for row in rows[name] if row.split == split and corpus.use == "train"]
            if name == "tatoeba":
                part += [Row(row.details["english"], row.split, row.labels) for row in part]
            raw = [row.text for row in part]
            columns = zip(
                part, prepare(raw), content_hashes(raw).tolist(), detoxify_scores(raw), strict=True
            )
            for row, text, key, teacher in columns:
                language = "en" if name == "tatoeba" and not row.details else corpus.language
                labels = _completed_labels(row, text, name, language, teacher)
                if labels and text and key not in taken:
                    chosen.append(Sample(text, name, language, labels, bool(teacher), key))
                    # DynaHate's pairs can differ in punctuation alone, and both halves teach.
                    if split == "validation" or name not in ("dynahate", "hatemoji_build"):
                        taken.add(key)
    return samples["train"], samples["validation"]
