"""Put a short English sentence into rough Arabic, word by word.

No Arabic corpus has pairs that differ only by a negation or by who is spoken of, as DynaHate has.
A gloss is not good Arabic, but it carries those differences over.
"""

import re
from collections.abc import Iterator
from configparser import ConfigParser
from importlib.resources import files
from random import Random

from hatesieve.training.shipped.groups import GROUPS

_TOKEN = re.compile(r"[a-z]+(?:'[a-z]+)?|\d+|\S")
_LONGEST_PHRASE = 4
# By subject: the pronoun, a verb's first letter, and its ending.
_SUBJECTS = {
    "i": ("أنا", "أ", ""),
    "we": ("نحن", "ن", ""),
    "you": ("أنت", "ت", ""),
    "he": ("هو", "ي", ""),
    "she": ("هي", "ت", ""),
    "they": ("هم", "ي", "ون"),
}
_OBJECTS = {"me": "ني", "us": "نا", "you": "ك", "him": "ه", "her": "ها", "them": "هم"}
_OWNERS = {"my": "ي", "our": "نا", "your": "ك", "his": "ه", "her": "ها", "their": "هم"}
_CONTRACTIONS = {"'m": " am", "'re": " are", "'ll": " will", "'d": " would", "'ve": ""}
_CONTRACTION = re.compile(rf"(?:{'|'.join(_CONTRACTIONS)})\b")
_ENDINGS = (
    ("", ""),
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ing", ""),
    ("ing", "e"),
    ("ed", ""),
    ("ed", "e"),
)
_PUNCTUATION = str.maketrans("?,", "؟،")


def _read_glossary() -> dict[str, tuple[str, list[str]]]:
    """By English word or phrase: its section, and its glosses."""
    parser = ConfigParser(delimiters="=", interpolation=None)
    parser.read_string((files(__package__) / "glossary.ini").read_text("utf-8"))
    # A group that the glossary lacks becomes another group of its kind.
    glossary = {
        name: (section, GROUPS["ar"].tables[form][target])
        for form, section in (("plural", "phrases"), ("adjective", "adjectives"))
        for target, names in GROUPS["en"].tables[form].items()
        for name in names
        if target in GROUPS["ar"].tables[form]
    }
    for section in parser.sections():
        for words, glosses in parser[section].items():
            glossary |= dict.fromkeys(words.split(", "), (section, glosses.split("|")))
    return glossary


_GLOSSARY = _read_glossary()


def _base_form(word: str) -> str:
    bases = (word.removesuffix(end) + stem for end, stem in _ENDINGS if word.endswith(end))
    known = (base for base in bases if _GLOSSARY.get(base, ("phrases",))[0] != "phrases")
    return word if word in _GLOSSARY else next(known, word)


def _units(text: str) -> Iterator[str]:
    """The longest known phrases, else single tokens."""
    tokens = _TOKEN.findall(_CONTRACTION.sub(lambda found: _CONTRACTIONS[found[0]], text))
    at = 0
    while at < len(tokens):
        lengths = range(min(_LONGEST_PHRASE, len(tokens) - at), 1, -1)
        length = next((n for n in lengths if " ".join(tokens[at : at + n]) in _GLOSSARY), 1)
        yield " ".join(tokens[at : at + length])
        at += length


def _with_ending(word: str, ending: str) -> str:
    return re.sub("ة$", "ت", word) + ending


class _Sentence:
    """Arabic words so far, and what the next one must agree with."""

    def __init__(self, random: Random) -> None:
        self.words: list[str] = []
        self._random = random
        self._subject, self._owner, self._last = "he", "", ""
        self._definite = self._plural = False

    def _verb(self, gloss: str) -> str:
        pronoun, first, ending = _SUBJECTS[self._subject]
        if self.words[-1:] == [pronoun] and self._random.random() < 0.6:
            self.words.pop()
        ending = ending and self._random.choice([ending, "وا"])
        return re.sub(r"\bي(\w+)", rf"{first}\1{ending}", gloss, count=1)

    def _noun(self, gloss: str, plural: bool) -> str:
        word = gloss.split("/")[-plural]
        word = _with_ending(word, self._owner) if self._owner else "ال" * self._definite + word
        self._owner, self._definite = "", False
        return word

    def add(self, unit: str) -> bool:
        """False if the glossary lacks the unit."""
        base = _base_form(unit)
        # After a subject or a "don't", this is the verb.
        if unit == "like" and self._last in ("i", "we", "you", "don't", "dont", "do not", "really"):
            base = "love"
        section, glosses = _GLOSSARY.get(base, ("", [""]))
        gloss = self._random.choice(glosses)
        if unit in _OBJECTS and self._last == "verbs":
            self.words[-1] = _with_ending(self.words[-1], _OBJECTS[unit])
        elif unit in _SUBJECTS:
            self._subject = unit
            self.words.append(_SUBJECTS[unit][0])
        elif unit in _OWNERS:
            self._owner = _OWNERS[unit]
        elif unit in _OBJECTS:
            self.words.append("لي" if unit == "me" else "ل" + _OBJECTS[unit])
        elif unit in ("the", "and"):
            self._definite = unit == "the"
            self.words += ["و"] * (unit == "and")
        elif section == "verbs":
            self.words.append(self._verb(gloss))
        elif section == "nouns":
            # An adjective follows its noun.
            at = len(self.words) - (self._last == "adjectives")
            self.words.insert(at, self._noun(gloss, base != unit))
        elif section == "adjectives":
            self.words.append(gloss.split("/")[-(self._plural or base != unit)])
        elif section:
            self._plural |= unit.startswith("are")
            if unit == "people" or (GROUPS["en"].only_plural(unit) and self._last != "verbs"):
                self._subject = "they"
            self._definite = False
            self.words += filter(None, [gloss])
        elif unit[0].isalpha():
            return False
        else:
            self.words.append(unit.translate(_PUNCTUATION))
        self._last = section if section in ("verbs", "adjectives") else unit
        return True


def gloss(prepared: str, random: Random) -> str | None:
    """None if the glossary lacks a word, since that word may be what earns the label."""
    sentence = _Sentence(random)
    if not all(map(sentence.add, _units(prepared))):
        return None
    return re.sub(r" (?=[.!؟،])|(?<=\b[وبلسهح]) ", "", " ".join(sentence.words)) or None
