"""Undo disguised spelling. A vectorised screen finds the few texts that need a closer look."""

import numpy as np
from numpy.typing import NDArray

from hatesieve.text.characters import squeeze
from hatesieve.text.joined import CharacterTable, Codes, texts_at, to_codes
from hatesieve.text.lexicon import commonness
from hatesieve.text.spacing import LETTER_SEPARATORS, SHORTEST_JOINED, join_letters, part_words
from hatesieve.text.stand_ins import DOTLESS_LETTERS, READINGS, read_stand_ins

_LETTER, _WORD, _GAP, _STAND_IN, _LEADS, _DOTLESS = (1 << bit for bit in range(6))
Kinds = NDArray[np.uint8]


def _kind(character: str) -> int:
    stands_in = any(character in READINGS[table] for table in ("latin", "arabic", "lookalikes"))
    return (
        _LETTER * ("a" <= character <= "z" or "ء" <= character <= "ي")
        | _WORD * character.isalnum()
        | _GAP * (character in LETTER_SEPARATORS)
        | _STAND_IN * (stands_in and character not in "!|")
        | _LEADS * stands_in
        | _DOTLESS * (character in DOTLESS_LETTERS)
    )


_kinds = CharacterTable(_kind, np.uint8)


def _stand_ins(kinds: Kinds) -> NDArray[np.bool_]:
    letter = (kinds & _LETTER) > 0
    found = (kinds & _DOTLESS) > 0
    found[1:] |= letter[:-1] & ((kinds[1:] & _STAND_IN) > 0)
    found[:-1] |= letter[1:] & ((kinds[:-1] & _LEADS) > 0)
    return found


def _letters_apart(kinds: Kinds) -> NDArray[np.bool_]:
    word = np.zeros(len(kinds) + 8, dtype=bool)
    word[1:-7] = (kinds & _WORD) > 0
    single = word[1:-1] & ~word[:-2] & ~word[2:]
    gap_follows = np.append((kinds[1:] & _GAP) > 0, False)
    return single[:-6] & gap_follows & (single[2:-4] & single[4:-2] | single[3:-3] & single[6:])


def _long_words(kinds: Kinds) -> NDArray[np.bool_]:
    run, length = (kinds & _LETTER) > 0, 1
    while length < SHORTEST_JOINED:
        step = min(length, SHORTEST_JOINED - length)
        run, length = run[step:] & run[:-step], length + step
    return run


_MOST_LAYERS = 8


def _undone(text: str) -> str:
    """Undoing one disguise can uncover another, so repeat until nothing changes."""
    for _ in range(_MOST_LAYERS):
        before = text
        for repair in (join_letters, read_stand_ins, part_words):
            text = repair(text)
        if text == before:
            break
        # Joining can make a long repeat, and wide gaps between spaced words are now spent.
        text = squeeze(text)
    return text


def _words_at(joined: str, codes: Codes, found: NDArray[np.bool_]) -> dict[int, str]:
    """By where it starts, each run between spaces that holds a found position."""
    positions = np.flatnonzero(found)
    if not len(positions):
        return {}
    gaps = np.concatenate(([-1], np.flatnonzero((codes == ord(" ")) | (codes == 0)), [len(codes)]))
    after = np.unique(np.searchsorted(gaps, positions))
    bounds = zip((gaps[after - 1] + 1).tolist(), gaps[after].tolist(), strict=True)
    return {start: joined[start:end] for start, end in bounds}


def _is_disguised(word: str) -> bool:
    letters = word.strip('.,?:"')
    if letters.isascii() and letters.isalpha():
        return not commonness(letters) and part_words(letters) != letters
    return read_stand_ins(word) != word or part_words(word) != word


def undo_disguises(joined: str) -> str:
    if not joined:
        return joined
    codes = to_codes(joined)
    kinds = _kinds(codes)
    apart = texts_at(joined, np.flatnonzero(_letters_apart(kinds)).tolist())
    disguised = [start for start, end in apart if join_letters(text := joined[start:end]) != text]
    # One word proves the other two disguises, so the rest of its text need not be read.
    suspect = _stand_ins(kinds)
    long_words = _long_words(kinds)
    suspect[: len(long_words)] |= long_words
    disguised += [
        start for start, word in _words_at(joined, codes, suspect).items() if _is_disguised(word)
    ]
    pieces: list[str] = []
    done = 0
    for start, end in texts_at(joined, sorted(disguised)):
        pieces += joined[done:start], _undone(joined[start:end])
        done = end
    return "".join([*pieces, joined[done:]])
