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
_EVERYDAY_WORD = 6.0

_TOKEN = re.compile(r"(?:[^\W_]|[@$€]|[!|](?<![!|]{3})(?=[!|]?[^\W_]))+")
_LATIN_LETTER = re.compile("[a-z]")
_ARABIC_LETTER = re.compile("[ء-ي]")
_NUMBER = re.compile(r"^\d\d|\d\d$|\d\d\d")
# "a", "i", and the endings "'s" and "'t", in a text that is full of leetspeak.
_LONE = re.compile(r"(?<!\S)(?:[@4](?= \w)|[!1](?=[ ']\w))|(?<=\w')[5$7](?!\w)")
_AMOUNT = re.compile(
    r"\d*(?:1st|2nd|3rd)|[$€]?\d+(?:th|[ap]m|[bdghkmpx]|[kmgt]b|[kcm]m|kg|ft|lbs?|yo|bn)[$€]?|\d\d+s|[a-z]{0,2}[$€]\d+"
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
        plausible = word.isalpha() and (known or (len(token) > 2 and not _NUMBER.search(token)))
        return (word, known and len(token) > 2) if plausible else (token, False)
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
        unlisted = len(token) > 3 and not commonness(token) and not _NUMBER.search(token)
        return (word if unlisted else token), False
    enclosed = token[0].isalpha() and token[-1].isalpha()
    telling = len(token) == 3 and (not token.isalnum() or commonness(word) >= _EVERYDAY_WORD)
    return word, enclosed or telling or len(token) > 3


def _is_plain(token: str) -> bool:
    return len(token) > _LONGEST_WORD or (token.isascii() and token.isalpha())


def read_stand_ins(text: str) -> str:
    """Doubtful tokens such as "m3" are read as words only beside a certain disguise."""
    readings = {token: _reading(token) for token in _TOKEN.findall(text) if not _is_plain(token)}
    changed = {token: reading for token, reading in readings.items() if reading[0] != token}
    proofs = sum(certain for _, certain in changed.values())
    if proofs:
        text = _TOKEN.sub(lambda match: changed.get(match[0], (match[0],))[0], text)
    if proofs > 1 and any(not token.isalpha() and token.isascii() for token in changed):
        text = _LONE.sub(lambda match: _IN_LATIN[match[0]][0], text)
    return text
