"""Read digits, symbols, look-alikes and dotless Arabic as the letters that they stand for."""

import re
from functools import cache, lru_cache
from itertools import islice, product
from tomllib import loads

from hatesieve.text.lexicon import DATA, arabizi_words, commonness, words

READINGS: dict[str, dict[str, str]] = loads((DATA / "readings.toml").read_text("utf-8"))
DOTLESS_LETTERS = "ٮڡٯں"
_IN_LATIN = READINGS["latin"] | READINGS["lookalikes"]
_WITHOUT_DOTS = {
    ord(dotted): bare for bare, group in READINGS["dotless"].items() for dotted in group
}
_MOST_READINGS = 64
_LONGEST_WORD = 24

_TOKEN = re.compile(r"(?:[^\W_]|[@$€]|[!|](?<![!|]{3})(?=[!|]?[^\W_]))+")
_LATIN_LETTER = re.compile("[a-z]")
_ARABIC_LETTER = re.compile("[ء-ي]")
_AMOUNT = re.compile(
    r"[$€]?\d+(?:st|nd|rd|th|[ap]m|[bdghkmpx]|[kmgt]b|[kcm]m|kg|ft|lbs?|yo|bn)[$€]?|\d\d+s|[a-z]{0,2}[$€]\d+"
)


@cache
def _dotted_words() -> dict[str, str]:
    rarest_first = sorted((word for word in words() if not word.isascii()), key=commonness)
    return {word.translate(_WITHOUT_DOTS): word for word in rarest_first}


def _likeliest(token: str, readings: dict[str, str]) -> str:
    candidates = product(*(readings.get(character, character) for character in token))
    return max(map("".join, islice(candidates, _MOST_READINGS)), key=commonness)


@lru_cache(maxsize=50_000)
def _reading(token: str) -> tuple[str, bool]:
    """The word that a token may disguise, and whether the token alone proves it."""
    if any(letter in token for letter in DOTLESS_LETTERS):
        return _dotted_words().get(token.translate(_WITHOUT_DOTS), token), True
    if _ARABIC_LETTER.search(token):
        word = _likeliest(token, READINGS["arabic"])
        known = word.isalpha() and commonness(word) > 0
        return (word, len(token) > 2) if known else (token, False)
    if _AMOUNT.fullmatch(token) or token in arabizi_words() or not any(map(str.isalpha, token)):
        return token, False
    word = _likeliest(token, _IN_LATIN)
    if not (word.isascii() and word.isalpha()):
        return token, False
    if token.isalpha():
        # Latin mixed with another alphabet is a disguise; the other alphabet alone may be honest.
        mixed = bool(_LATIN_LETTER.search(token))
        return (word, mixed) if mixed or commonness(word) else (token, False)
    if commonness(word) <= commonness(token) + 1:
        return token, False
    enclosed = token[0].isalpha() and token[-1].isalpha()
    return word, enclosed or len(token) > 3 or (len(token) == 3 and not token.isalnum())


def _is_plain(token: str) -> bool:
    return len(token) > _LONGEST_WORD or (token.isascii() and token.isalpha())


def read_stand_ins(text: str) -> str:
    """Doubtful tokens such as "m3" are read as words only beside a certain disguise."""
    readings = {token: _reading(token) for token in _TOKEN.findall(text) if not _is_plain(token)}
    changed = {token: reading for token, reading in readings.items() if reading[0] != token}
    if not any(certain for _, certain in changed.values()):
        return text
    return _TOKEN.sub(lambda match: changed.get(match[0], (match[0],))[0], text)
