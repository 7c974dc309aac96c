"""Put spaces back where they belong: join letters that were set apart, and part joined words."""

import re
from functools import lru_cache

from hatesieve.text.lexicon import LONGEST_WORD, commonness, split_words, words

LETTER_SEPARATORS = " .-_*/\\|+,~·•،"
SHORTEST_JOINED = 12

_SINGLE = r"[a-z0-9ء-ي]"
_MARK = f"[{re.escape(LETTER_SEPARATORS.strip())}]"
# Punctuation first: in "a-r-e b-a-d", the space must not join the "e" to the "b".
_APART = [
    re.compile(rf"(?<![^\W_]){start}(?P<gap>{gap}){_SINGLE}(?:(?P=gap){_SINGLE}){more}(?![^\W_])")
    for start, gap, more in (
        (_SINGLE, _MARK, "*"),
        (_SINGLE, f"{_MARK} ", "{2,}"),
        (rf"(?<!\w'){_SINGLE}", "  ?", "*"),
    )
]
_JOINED = re.compile(rf"(?<!\w)[a-zء-ي]{{{SHORTEST_JOINED},200}}+(?!\w)")
_DRAWN_OUT = re.compile(r"(.)\1\1")
_COMMON = 3.0
_RAREST_BY_LENGTH = {1: 6.5, 2: 5.5, 3: 4.3}


def _is_word(piece: str) -> bool:
    """Any string splits into short abbreviations, so short pieces must be very common words."""
    return commonness(piece) >= _RAREST_BY_LENGTH.get(len(piece), 2.9)


def _could_be_words(letters: str) -> bool:
    """Gives up on gibberish within a few letters, long before a full search would."""
    reached, known = {0}, words()
    for start in range(len(letters)):
        if start in reached:
            for end in range(start + 1, min(start + LONGEST_WORD, len(letters)) + 1):
                if (piece := letters[start:end]) in known and _is_word(piece):
                    reached.add(end)
    return len(letters) in reached


def _rejoined(run: re.Match[str]) -> tuple[str, bool]:
    """The words in a run of single letters, and whether the run alone proves a disguise."""
    gap = run["gap"]
    letters = run[0][:: len(gap) + 1]
    if 2 * sum(map(str.isdigit, letters)) >= len(letters):
        return run[0], False
    may_be_initials = gap[0] == "." and run.string.startswith(".", run.end())
    if len(letters) <= 3:
        is_word = commonness(letters) >= (_COMMON if len(letters) == 3 else 5)
        if not is_word and (gap.isspace() or may_be_initials):
            return run[0], False
        return letters, is_word and len(letters) == 3 and not may_be_initials
    if gap == " " and not commonness(letters):
        pieces = split_words(letters)
        in_words = sum(len(piece) for piece in pieces if _is_word(piece)) / len(letters)
        # Several words, spaced out and run together; a long run cannot be a single one.
        if in_words > (0.4 if len(letters) > SHORTEST_JOINED else 0.9):
            return " ".join(pieces), True
    return letters, not (may_be_initials and len(letters) == 4 and commonness(letters) < 4)


def join_letters(text: str) -> str:
    """Doubtful runs such as "b e" are joined only beside a certain disguise."""
    if any(_rejoined(run)[1] for pattern in _APART for run in pattern.finditer(text)):
        for pattern in _APART:
            text = pattern.sub(lambda run: _rejoined(run)[0], text)
    return text


@lru_cache(maxsize=64)  # A word is parted once to prove a disguise, and again to undo it.
def _parted(letters: str) -> str:
    if _DRAWN_OUT.search(letters) or not _could_be_words(letters):
        return letters
    pieces = split_words(letters)
    return " ".join(pieces) if all(map(_is_word, pieces)) else letters


def part_words(text: str) -> str:
    return _JOINED.sub(lambda word: word[0] if commonness(word[0]) else _parted(word[0]), text)
