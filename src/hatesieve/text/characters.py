"""Give each letter one spelling: case, styled forms, Arabic variants, marks and repeats."""

import re
import unicodedata

import numpy as np

from hatesieve.text.joined import SEPARATOR, CharacterMap, from_codes, to_codes

_VARIANTS = str.maketrans(
    "أإآٱىیېےةۀہھکڪ‘’“”„«»–—٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", 'ااااييييههههكك\'\'"""""--' + "0123456789" * 2
)
_ARABIC_MARK = re.compile("[\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u08d3-\u08ff]")
_EMOJI_STYLE = "\ufe0e\ufe0f"
_ADDED_MARK = re.compile(
    "[\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe00-\ufe2f"
    "\u115f\u1160\u17b4\u17b5\u180b-\u180f\U000e0100-\U000e01ef]"
)
UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_LATIN_NAME = re.compile(
    r"LATIN (?:\w+ )?LETTER (?:SMALL CAPITAL |DOTLESS |SCRIPT )?([A-Z])(?: WITH .*)?$"
)


def _folded(character: str) -> str:
    if character == SEPARATOR:
        return character
    if character.isspace() or character == "\u2800":
        return " "
    if unicodedata.category(character) in ("Cc", "Cs") or character in _EMOJI_STYLE:
        return ""
    if _ARABIC_MARK.match(character):
        return ""
    folded = unicodedata.normalize("NFKC", character).lower().translate(_VARIANTS)
    return folded if folded == character else "".join(map(_folded, folded))


def _unmarked(character: str) -> str:
    if unicodedata.category(character) == "Cf" or _ADDED_MARK.match(character):
        return ""
    latin = _LATIN_NAME.search(unicodedata.name(character, ""))
    return latin[1].lower() if latin and not character.isascii() else character


_fold = CharacterMap(_folded)
_unmark = CharacterMap(_unmarked)


def fold(joined: str) -> str:
    """NFKC and lower case; one form of alef, ya and ha; no tatweel or Arabic vowel marks."""
    if "\u0654" in joined:  # A separate hamza is part of these two letters, not a vowel mark.
        joined = joined.replace("و\u0654", "ؤ").replace("ي\u0654", "ئ")
    return _fold(joined)


def strip_marks(joined: str) -> str:
    """Drop invisible and combining characters, and the accents and styles of Latin letters."""
    return joined if joined.isascii() else _unmark(joined)


def space_ideographs(joined: str) -> str:
    """Chinese, Japanese, Thai and Lao have no spaces; with them, n-grams can see one character."""
    return UNSPACED.sub(r" \g<0> ", joined)


def squeeze(joined: str) -> str:
    """Single spaces, none at the ends, and at most three of a character in a row, bar digits."""
    codes = to_codes(f"\0{joined}\0")
    space = codes == ord(" ")
    repeat = codes[1:] == codes[:-1]
    drop = np.zeros(len(codes), dtype=bool)
    drop[3:] = repeat[2:] & repeat[1:-1] & repeat[:-2]
    drop &= (codes != 0) & (codes - ord("0") > 9)
    drop[1:] |= space[1:] & repeat
    squeezed = from_codes(codes[~drop])
    return squeezed.replace("\0 ", "\0").replace(" \0", "\0")[1:-1]
