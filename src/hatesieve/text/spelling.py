"""Mend an unknown English word that is one slip of the finger away from a common one."""

import re
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_lowercase

from hatesieve.text.lexicon import LONGEST_WORD, commonness
from hatesieve.text.perturbations import NEIGHBOURS

_WORD = re.compile(rf"(?<![\w'])[a-z]{{3,{LONGEST_WORD}}}+(?![\w'])")
_COMMON = 2.8
# Two words are read into one only if both are far more common than any single word that fits.
_COST_OF_A_SPACE = 1.5


def _readings(word: str) -> Iterator[tuple[float, str]]:
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        mended = [head + letter + tail for letter in ascii_lowercase]
        mended += [head + letter + tail[1:] for letter in NEIGHBOURS.get(tail[:1], "")]
        mended += [head + tail[1:], head + tail[1::-1] + tail[2:]]
        yield from ((commonness(candidate), candidate) for candidate in mended)
        if len(tail) > 1 and (len(head) > 1 or head in ("a", "i")):
            yield min(commonness(head), commonness(tail)) - _COST_OF_A_SPACE, f"{head} {tail}"


@lru_cache(maxsize=50_000)
def _mended(word: str) -> str:
    if commonness(word):
        return word
    zipf, likeliest = max(_readings(word))
    return likeliest if zipf >= _COMMON else word


def mend_spelling(joined: str) -> str:
    return _WORD.sub(lambda word: _mended(word[0]), joined)
