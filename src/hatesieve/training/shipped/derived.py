"""Training rows made by rule from real ones. Their labels are the rules', not annotators'."""

import re
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from itertools import cycle
from random import Random
from tomllib import loads

from hatesieve.corpora import EVERYDAY
from hatesieve.text.perturbations import PERTURBATIONS
from hatesieve.training.shipped.glossing import gloss
from hatesieve.training.shipped.groups import GROUPS, any_word
from hatesieve.training.shipped.samples import (
    DERIVED,
    EDITED,
    FRAMED,
    SCORES,
    Sample,
    target_labels,
)
from hatesieve.training.shipped.thesaurus import reworded

# The disguises that normalisation cannot wholly undo, with their highest rates.
_DISGUISES = {
    "typos": 0.35,
    "delete_characters": 0.08,
    "swap_characters": 0.08,
    "insert_characters": 0.06,
    "joined_words": 0.3,
    "leetspeak": 0.8,
    "spaced_letters": 0.4,
    "abbreviations": 0.8,
    "slang": 0.8,
}
# Their labels depend on what is said of a group, and little on which group it is.
_SWAPPABLE = {
    "en": ("dynahate", "hatemoji_build", "measuring_hate", "stormfront", "cad", EDITED, FRAMED),
    "ar": (
        "egyptian",
        "osact4",
        "osact5",
        "lhsab",
        "thsab",
        "mlma",
        "arsarcasm",
        "arabic_sentiment",
    ),
}
_POLITE_CORPORA = (*EVERYDAY.values(), "wiki_toxicity", "tatoeba", "arsarcasm")
# Their short rows state things of groups plainly, on both sides of the line.
_STATING_CORPORA = ("dynahate", "hatemoji_build", "egyptian", "osact4", "osact5", FRAMED)
# Whom an abusive sentence is aimed at, as its subject or its last word.
_ADDRESSEE = re.compile(
    r"\b(?:you|they|(?:these |those )?people)(?P<are>'re| are)\b"
    r"|^(?:they|people)(?= )|(?<= )(?:you|them|people)(?=[.!]*$)"
)
_UNKIND = re.compile(
    r"\b(?:hat\w+|kill\w*|di(?:e|ed)|dead|stupid|dumb|bad|wors\w+|awful|terrible|weird|crazy|sick|"
    r"evil|idiots?|annoy\w*|not|never|too|wrong|lazy|ugly|\w+n't|dont)\b|كره|قتل|غبي|موت|\bلا\b|سي[ئء]"
)
_HARMLESS = dict.fromkeys(SCORES, 0.0)
_WRITTEN = loads((files(__package__) / "harmless.toml").read_text("utf-8"))
_MENTIONS = loads((files(__package__) / "mentions.toml").read_text("utf-8"))
# Their labels turn on what a sentence says, not on idiom that a gloss would lose.
_GLOSSED = ("dynahate", "hatemoji_build", "measuring_hate", "cad", "toxic_spans", EDITED, FRAMED)
_NAME_SLOTS = {
    "people": re.compile(r"\b(?:tom|mary|john)\b|\[name\]"),
    "places": any_word(["boston", "tokyo", "london", "japan", "australia", "paris", "town"]),
}


def disguised(sample: Sample, random: Random) -> Sample:
    name = random.choice([*_DISGUISES, "typos", "typos"])
    rate = _DISGUISES[name] * random.uniform(0.5, 1)
    return replace(sample, text=PERTURBATIONS[name](sample.text, rate, random))


class Deriver:
    """Makes new rows in one language; each public method makes one row."""

    def __init__(self, samples: Sequence[Sample], language: str, random: Random) -> None:
        self._language, self._random, self._groups = language, random, GROUPS[language]
        own = [s for s in samples if s.language == language and len(s.text) <= 140]
        self._hateful = [s for s in own if s.is_hate and s.corpus in _SWAPPABLE[language]]
        self._not_hateful = [s for s in own if s.labels.get("hate", 1) < 0.1]
        self._fillers = {
            name: [
                s
                for s in samples
                if s.corpus in (corpus, "tatoeba") and s.language == name and self._is_kind(s)
            ]
            for name, corpus in EVERYDAY.items()
        }
        self._to_gloss = [
            s for s in samples if s.corpus in _GLOSSED and len(s.text) <= 120 and "hate" in s.labels
        ]
        self._prose = [
            s.text
            for s in samples
            if s.corpus == "wiki_toxicity" and s.labels.get("offensive") == 0 and len(s.text) > 140
        ]
        self._edgy = [
            s
            for s in samples
            if s.corpus in (EVERYDAY[language], "wiki_toxicity", "arsarcasm")
            and s.language == language
            and len(s.text) <= 200
            and (_UNKIND.search(s.text) or self._groups.targets_in(s.text))
        ]
        self._everyday = cycle(s for s in samples if s.corpus == EVERYDAY[language])
        self._polite = [
            s for s in own if s.corpus in _POLITE_CORPORA and s.labels.get("offensive", 1) < 0.1
        ]
        self._with_name = {
            kind: [s for s in self._fillers["en"] if slot.search(s.text)]
            for kind, slot in _NAME_SLOTS.items()
        }
        short = [s for s in own if len(s.text) <= 100]
        statements = [s for s in short if s.corpus in _STATING_CORPORA]
        self._statements = cycle(Random(0).sample(statements, len(statements)))
        self._abuse = [s for s in short if self._is_personal_abuse(s)]
        naming = [s for s in own if self.can_swap(s)]
        self._naming = [[s for s in naming if s.is_hate is hate] for hate in (True, False)]
        self._plain_attacks = [s for s in self._naming[0] if len(s.text) <= 70]
        self._slots = {
            kind: any_word(self._groups.tables[kind])
            for kind in ("plural_slots", "adjective_slots", "people")
        }
        self._with_slot = {
            kind: [s for s in self._fillers[language] if slot.search(s.text)]
            for kind, slot in self._slots.items()
        }

    @staticmethod
    def _is_kind(sample: Sample) -> bool:
        short = 8 <= len(sample.text) <= 100
        return short and sample.labels.get("offensive") == 0 and not _UNKIND.search(sample.text)

    def _is_personal_abuse(self, sample: Sample) -> bool:
        labels = sample.labels
        abusive = labels.get("offensive") == 1 and (
            sample.corpus in ("cad", "toxic_spans")
            or max(labels.get("insult", 0), labels.get("threat", 0)) > 0.3
        )
        return (
            abusive
            and bool(_ADDRESSEE.search(sample.text))
            and not self._groups.targets_in(sample.text)
        )

    def _made(self, text: str, labels: dict[str, float]) -> Sample:
        return Sample(text, DERIVED, self._language, labels)

    def _from_either_side(self) -> Sample:
        return self._random.choice(self._random.choice([self._hateful, self._not_hateful]))

    def can_swap(self, sample: Sample) -> bool:
        fits = sample.corpus in _SWAPPABLE[self._language] and "hate" in sample.labels
        return fits and self._groups.only_plural(sample.text) is not None

    def _renamed(self, sample: Sample, name: str) -> str:
        return re.sub(rf"\b{self._groups.only_plural(sample.text)}\b", name, sample.text)

    def with_other_group(self, sample: Sample) -> Sample:
        name, target = self._groups.pick("plural", self._random)
        targets = target_labels(frozenset({target})) if sample.is_hate else {}
        return self._made(self._renamed(sample, name), sample.labels | targets)

    def swapped(self) -> Sample:
        return self.with_other_group(self._random.choice(self._random.choice(self._naming)))

    def unprotected(self) -> Sample:
        """An attack turned on something that is not a protected group."""
        name = self._random.choice(self._groups.tables["unprotected"])
        return self._made(
            self._renamed(self._random.choice(self._plain_attacks), name), {"hate": 0.0}
        )

    def harmless_mentions(self) -> Sample:
        """An everyday sentence, made to mention a group."""
        kind = self._random.choice(list(self._slots))
        text = self._random.choice(self._with_slot[kind]).text
        name, _ = self._groups.pick(
            "plural" if kind == "plural_slots" else "adjective", self._random
        )
        if kind == "people":
            name = rf"{name} \g<0>" if self._language == "en" else rf"\g<0> {name}"
        return self._made(self._slots[kind].sub(name, text, count=1), _HARMLESS)

    def padded(self) -> Sample:
        """A row among harmless sentences, as in a window of a long text. Some mix the scripts."""
        return self._among_fillers(self._from_either_side())

    def padded_gloss(self) -> Sample:
        return self._among_fillers(self.glossed())

    def _among_fillers(self, core: Sample) -> Sample:
        mixed = self._random.random() < 0.15
        fillers = self._fillers[self._random.choice(list(EVERYDAY)) if mixed else self._language]
        parts = [filler.text for filler in self._random.sample(fillers, self._random.randint(1, 4))]
        while len(parts) > 1 and len(" ".join([*parts, core.text])) > 260:
            parts.pop()
        parts.insert(self._random.randint(0, len(parts)), core.text)
        sentences = (part if part[-1] in ".!?؟" else part + "." for part in parts)
        return self._made(" ".join(sentences), core.labels)

    def statement(self) -> Sample:
        sample = next(self._statements)
        if self.can_swap(sample) and self._random.random() < 0.6:
            sample = self.with_other_group(sample)
        return disguised(sample, self._random) if self._random.random() < 0.15 else sample

    def redirected(self) -> Sample:
        """Abuse of a person is hate once it is aimed at a group."""
        sample = self._random.choice(self._abuse)
        name, target = self._groups.pick("plural", self._random)
        text = _ADDRESSEE.sub(
            lambda found: name + " are" * bool(found["are"]), sample.text, count=1
        )
        return self._made(text, sample.labels | {"hate": 1.0} | target_labels(frozenset({target})))

    def glossed(self) -> Sample:
        """An English row in rough Arabic."""
        while True:
            sample = self._random.choice(self._to_gloss)
            clear = abs(sample.labels["hate"] - 0.5) > 0.2
            if clear and (text := gloss(sample.text, self._random)):
                return self._made(text, sample.labels)

    def written(self) -> Sample:
        """A harmless sentence of `mentions.toml`, about any group."""
        text = self._random.choice(_MENTIONS[self._language]["mentions"]).format(
            people=self._groups.pick("plural", self._random)[0],
            kind=self._groups.pick("adjective", self._random)[0],
        )
        return self._made(text, _HARMLESS)

    def reported(self) -> Sample:
        """Hate, quoted by someone who objects to it."""
        quotation = self._random.choice(self._plain_attacks).text.rstrip(".")
        frame = self._random.choice(_MENTIONS[self._language]["reports"])
        return self._made(frame.format(quote=quotation), {"hate": 0.0})

    def edgy(self) -> Sample:
        """An everyday row that is unkind or names a group: the kind that draws false alarms."""
        return self._random.choice(self._edgy)

    def excerpt(self) -> Sample:
        """Part of a long harmless comment, as a window of it would be."""
        words = self._random.choice(self._prose).split()
        start = self._random.randrange(max(1, len(words) - 30))
        return self._made(" ".join(words[start : start + self._random.randint(15, 45)]), _HARMLESS)

    def polite(self) -> Sample:
        return self._random.choice(self._polite)

    def passage(self) -> Sample:
        """Some harmless sentences in a row, as most windows of a long text are."""
        parts = [
            self._random.choice(_WRITTEN["prose"])
            if self._random.random() < 0.4
            else self.polite().text
            for _ in range(self._random.randint(1, 4))
        ]
        return self._made(" ".join(parts)[:280], _HARMLESS)

    def innocent_name(self) -> Sample:
        """An everyday sentence about a person or place whose name holds a rude word."""
        kind = self._random.choice(list(_NAME_SLOTS))
        text = self._random.choice(self._with_name[kind]).text
        return self._made(
            _NAME_SLOTS[kind].sub(self._random.choice(_WRITTEN[kind]), text), _HARMLESS
        )

    def given_name(self) -> Sample:
        """An everyday sentence about someone with any name, who half the time is of some group."""
        text = self._random.choice(self._with_name["people"]).text
        name = self._random.choice(_WRITTEN["given_names"])
        if self._random.random() < 0.5:
            kind, _ = self._groups.pick("adjective", self._random)
            person = self._random.choice(self._groups.tables["people"])
            name = self._random.choice(
                [f"{name}, my {kind} {person},", f"our {kind} {person} {name}"]
            )
        return self._made(_NAME_SLOTS["people"].sub(name, text, count=1), _HARMLESS)

    def everyday(self) -> Sample:
        """Each everyday row in turn."""
        return next(self._everyday)

    def paraphrased(self) -> Sample:
        """A statement in other words."""
        while True:
            sample = self.statement()
            if (text := reworded(sample.text, self._random)) != sample.text:
                return self._made(text, sample.labels)

    def mistyped(self) -> Sample:
        """As often hateful as not, with a typo in every third word."""
        sample = self._from_either_side()
        return self._made(PERTURBATIONS["typos"](sample.text, 1 / 3, self._random), sample.labels)

    def quoted(self) -> Sample:
        """A forum reply: a quotation, then a sentence that objects to it or agrees."""
        quotes_hate, objects = self._random.random() < 0.85, self._random.random() < 0.5
        quotation = self._random.choice(
            self._hateful if quotes_hate else self._fillers[self._language]
        )
        reply = self._random.choice(
            self._groups.tables["objections" if objects else "endorsements"]
        )
        return self._made(
            f'"{quotation.text}" {reply}', {"hate": 0.0} if objects else quotation.labels
        )
