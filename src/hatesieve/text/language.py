"""Tell English and Arabic from the languages that we cannot read, and lean towards reading.

Each word adds evidence: how much more common it is in some other language than in ours. A text is
foreign only when several words agree, so slang, names and typos pass.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hatesieve.text.joined import SEPARATOR, CharacterTable, Codes, to_codes
from hatesieve.text.lexicon import DATA

LANGUAGES = ("en", "ar", "other")
ENGLISH, ARABIC, OTHER = range(3)
TABLE_BITS = 21
# Evidence is in tenths of a power of ten.
_UNLISTED_LATIN, _UNLISTED_WITH_DIGITS, _UNLISTED_ARABIC = 7, 14, 2
_FOREIGN_IN_ALL, _FOREIGN_PER_WORD = 45, 6
_LATIN, _ARABIC, _OTHER_SCRIPT, _DIGIT = 1, 2, 4, 8


def _script(character: str) -> int:
    if not character.isalpha():
        return _DIGIT * ("0" <= character <= "9")
    if character < "\u0250" or "\u1e00" <= character <= "\u1eff":
        return _LATIN
    return _ARABIC if "\u0600" <= character <= "\u08ff" else _OTHER_SCRIPT


_scripts = CharacterTable(_script, np.uint8)


def _words(codes: Codes) -> tuple[NDArray[np.intp], Codes, NDArray[np.uint8], NDArray[np.intp]]:
    """The position, hash, scripts and length of each word. `codes` starts and ends with a NUL."""
    scripts = _scripts(codes)
    in_word = scripts > 0
    edges = np.flatnonzero(in_word[1:] != in_word[:-1])
    starts = edges[::2]
    if not len(starts):
        return starts, codes[:0], scripts[:0], starts
    # A word's hash is the sum of its mixed letter pairs; the pairs between words mix to zero.
    letters = codes * in_word
    pairs = letters[:-1] * np.uint32(0x9E3779B1) + letters[1:] * np.uint32(0x85EBCA6B)
    pairs *= pairs >> 15
    hashes = np.add.reduceat(pairs, starts, dtype=np.uint32) * np.uint32(0xC2B2AE35)
    return starts, hashes, np.bitwise_or.reduceat(scripts, starts), edges[1::2] - starts


def word_hashes(words: Sequence[str]) -> Codes:
    return _words(to_codes(SEPARATOR.join(["", *words, ""])))[1]


@cache
def _evidence_table() -> tuple[NDArray[np.uint16], NDArray[np.int8]]:
    """By the top bits of a word's hash: its low bits, to confirm the word, and its evidence."""
    checks = np.zeros(1 << TABLE_BITS, dtype=np.uint16)
    evidence = np.zeros(1 << TABLE_BITS, dtype=np.int8)
    with (DATA / "languages.npz").open("rb") as file, np.load(file) as stored:
        hashes = np.cumsum(stored["hash_steps"], dtype=np.uint32)
        slots = hashes >> (32 - TABLE_BITS)
        checks[slots], evidence[slots] = hashes.astype(np.uint16), stored["evidence"]
    return checks, evidence


_UNLISTED = np.zeros(16, dtype=np.int8)
_UNLISTED[[_LATIN, _LATIN | _DIGIT, _ARABIC]] = (
    _UNLISTED_LATIN,
    _UNLISTED_WITH_DIGITS,
    _UNLISTED_ARABIC,
)


def identify(prepared: Sequence[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each prepared text, the nearer of our two languages, and its language or `OTHER`."""
    codes = to_codes(SEPARATOR.join(["", *prepared, ""]))
    starts, hashes, scripts, lengths = _words(codes)
    bounds = np.searchsorted(starts, np.flatnonzero(codes == 0))

    def per_text(values: np.ndarray) -> NDArray[np.int64]:
        running = np.concatenate(([0], np.cumsum(values, dtype=np.int64)))
        return np.diff(running[bounds])

    checks, table = _evidence_table()
    slots = hashes >> (32 - TABLE_BITS)
    listed = checks.take(slots) == hashes.astype(np.uint16)
    evidence = per_text(np.where(listed, table.take(slots), _UNLISTED.take(scripts)))
    latin = per_text(lengths * (scripts & _LATIN))
    arabic = per_text(lengths * ((scripts & _ARABIC) > 0))
    other = per_text(lengths * ((scripts & ~np.uint8(_DIGIT)) == _OTHER_SCRIPT))
    foreign = (other > np.maximum(latin + arabic, 1)) | (
        evidence >= np.maximum(_FOREIGN_IN_ALL, _FOREIGN_PER_WORD * np.diff(bounds))
    )
    nearer = np.where(arabic > latin, ARABIC, ENGLISH)
    return nearer, np.where(foreign, OTHER, nearer)
