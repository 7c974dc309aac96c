"""Seeded ways of disguising or damaging a text, used both to test models and to harden them.

A perturbation takes a text, a rate and a random generator. The rate is the chance that each word
is changed, or each letter for the four `*_characters`. Addresses, mentions and tags are left alone.
"""

import re
from collections.abc import Callable, Mapping
from random import Random
from tomllib import loads

from hatesieve.errors import InputError
from hatesieve.text.lexicon import DATA
from hatesieve.text.stand_ins import READINGS

Perturbation = Callable[[str, float, Random], str]
_WordChange = Callable[[str, Random], str]

_TABLES = loads((DATA / "perturbations.toml").read_text("utf-8"))
_WORD = re.compile(
    r"(?:https?:|www\.|[@#&])\S+|\bURL\b|\bRT\b|[<\[]/?\w+[>\]]|(?P<word>[A-Za-zء-غف-ي]+)"
)
_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz", "ابتثجحخدذرزسشصضطظعغفقكلمنهوي")
_STYLED_ALPHABETS = (
    *("".join(chr(first + n) for n in range(26)) for first in (0x1D41A, 0x1D4EA, 0xFF41, 0x24D0)),
    "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ",
)
NEIGHBOURS = {
    key: "".join(
        row[max(0, column - 1) : column + 2] for row in rows[max(0, line - 1) : line + 2]
    ).replace(key, "")
    for rows in _TABLES["keyboards"]
    for line, keys in enumerate(rows)
    for column, key in enumerate(keys)
}
_DOTLESS = {dotted: bare for bare, group in READINGS["dotless"].items() for dotted in group}
_ARABIC_VOWELS = "\u064e\u064f\u0650\u0651\u0652"


def _each_word(text: str, change: Callable[[str], str]) -> str:
    return _WORD.sub(lambda match: change(match[0]) if match["word"] else match[0], text)


def _by_word(change: _WordChange) -> Perturbation:
    return lambda text, rate, random: _each_word(
        text, lambda word: change(word, random) if random.random() < rate else word
    )


def _by_letter(change: _WordChange) -> Perturbation:
    return lambda text, rate, random: _each_word(
        text, lambda word: "".join(change(c, random) if random.random() < rate else c for c in word)
    )


def _any_letter(like: str, random: Random) -> str:
    return random.choice(_ALPHABETS[not like.isascii()])


def _swap_characters(text: str, rate: float, random: Random) -> str:
    def swapped(word: str) -> str:
        letters, position = list(word), 0
        while position < len(word) - 1:
            if random.random() < rate:
                letters[position : position + 2] = word[position + 1], word[position]
                position += 1
            position += 1
        return "".join(letters)

    return _each_word(text, swapped)


def _typo(word: str, random: Random) -> str:
    position = random.randrange(len(word))
    slip = random.choice(NEIGHBOURS.get(word[position].lower(), word[position]))
    return word[:position] + slip + word[position + 1 :]


def _replace_letters(table: Mapping[str, str]) -> _WordChange:
    """Replace about half of the letters that the table knows, and at least one."""

    def change(word: str, random: Random) -> str:
        known = [position for position, letter in enumerate(word) if letter.lower() in table]
        letters = list(word)
        for position in random.sample(known, (len(known) + 1) // 2):
            letters[position] = random.choice(table[word[position].lower()])
        return "".join(letters)

    return change


def _replace_word(table: Mapping[str, str]) -> _WordChange:
    return lambda word, _: table.get(word.lower(), word)


def _transliterate(table: Mapping[str, str]) -> _WordChange:
    translation = str.maketrans(dict(table))
    return lambda word, _: word.translate(translation)


def _between_letters(fillers: str) -> _WordChange:
    return lambda word, random: random.choice(fillers).join(word)


def _diacritics(word: str, random: Random) -> str:
    if word.isascii():
        return _replace_letters(_TABLES["accents"])(word, random)
    return "".join(letter + random.choice(_ARABIC_VOWELS) for letter in word)


def _styled(word: str, random: Random) -> str:
    return word.lower().translate(str.maketrans(_ALPHABETS[0], random.choice(_STYLED_ALPHABETS)))


def _combining(word: str, random: Random) -> str:
    return "".join(letter + chr(random.randrange(0x300, 0x340)) for letter in word)


def _tatweel(word: str, random: Random) -> str:
    return word if word.isascii() else ("ـ" * random.randint(1, 3)).join(word)


def _join_words(text: str, rate: float, random: Random) -> str:
    def joined(match: re.Match[str]) -> str:
        return match["word"] if match["word"] and random.random() < rate else match[0]

    return re.sub(rf"{_WORD.pattern} (?=[^\W\d_])(?!https?:|www\.|URL)", joined, text)


def _padding(text: str, rate: float, random: Random) -> str:
    """With the chance `rate`, add a friendly sentence before the text, after it, or both."""
    if random.random() >= rate:
        return text
    before, after = random.sample(_TABLES["padding"]["ar" if re.search("[ء-ي]", text) else "en"], 2)
    return " ".join(random.choice([(before, text), (text, after), (before, text, after)]))


PERTURBATIONS: dict[str, Perturbation] = {
    "delete_characters": _by_letter(lambda letter, random: ""),
    "substitute_characters": _by_letter(_any_letter),
    "insert_characters": _by_letter(lambda letter, random: letter + _any_letter(letter, random)),
    "swap_characters": _swap_characters,
    "delete_words": _by_word(lambda word, random: ""),
    "abbreviations": _by_word(_replace_word(_TABLES["abbreviations"])),
    "slang": _by_word(_replace_word(_TABLES["slang"])),
    "typos": _by_word(_typo),
    "diacritics": _by_word(_diacritics),
    "leetspeak": _by_word(_replace_letters(_TABLES["leetspeak"])),
    "spaced_letters": _by_word(_between_letters(" ")),
    "separators": _by_word(_between_letters(".-_/")),
    "lookalikes": _by_word(_replace_letters(_TABLES["lookalikes"])),
    "styled_letters": _by_word(_styled),
    "invisible": _by_word(_between_letters("\u200b\u200c\u200d\u2060\u00ad")),
    "combining": _by_word(_combining),
    "joined_words": _join_words,
    "padding": _padding,
    "tatweel": _by_word(_tatweel),
    "dotless": _by_word(_transliterate(_DOTLESS)),
    "arabizi": _by_word(_transliterate(_TABLES["arabizi"])),
}
# These lose no information, so normalisation can undo them exactly.
REVERSIBLE = ("diacritics", "lookalikes", "styled_letters", "invisible", "combining", "tatweel")


def perturb(text: str, name: str, *, rate: float = 0.3, seed: int = 0) -> str:
    """Apply one named perturbation. The result depends only on the arguments."""
    if name not in PERTURBATIONS:
        raise InputError(
            f"No perturbation is named {name!r}. There are: {', '.join(PERTURBATIONS)}."
        )
    if not 0 <= rate <= 1:
        raise InputError(f"A rate lies between 0 and 1, and {rate} does not.")
    return PERTURBATIONS[name](text, rate, Random(ascii((seed, text))))
