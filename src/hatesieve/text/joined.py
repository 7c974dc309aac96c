"""Many texts as one string, so that a regular expression or NumPy handles a batch in one call.

Texts are joined by NUL. Nothing that works on a joined string may look or write across one.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

SEPARATOR = "\0"
Codes = NDArray[np.uint32]

_SPLICE = "\uffff"


def join(texts: Sequence[str]) -> str:
    joined = SEPARATOR.join(texts)
    if joined.count(SEPARATOR) >= len(texts):
        return SEPARATOR.join([text.replace(SEPARATOR, "") for text in texts])
    return joined


def to_codes(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")


def from_codes(codes: Codes) -> str:
    return str(codes.data, "utf-32-le", "surrogatepass")


def texts_at(joined: str, positions: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The start and end of each text that holds one of the ascending positions."""
    end = 0
    for position in positions:
        if position >= end:
            end = joined.find(SEPARATOR, position)
            end = len(joined) if end < 0 else end
            yield joined.rfind(SEPARATOR, 0, position) + 1, end


class CharacterTable:
    """A number for each character, worked out when the character is first seen."""

    def __init__(self, describe: Callable[[str], int], dtype: type[np.unsignedinteger]) -> None:
        self._describe = describe
        self._unseen = np.iinfo(dtype).max
        self._table = np.full(0x110000, self._unseen, dtype=dtype)

    def __call__(self, codes: Codes) -> np.ndarray:
        values = self._table.take(codes)
        if values.max(initial=0) == self._unseen:
            for code in np.unique(codes[values == self._unseen]).tolist():
                self._table[code] = self._describe(chr(code))
            values = self._table.take(codes)
        return values


class CharacterMap:
    """`str.translate` by a function, about ten times faster on long strings."""

    def __init__(self, replace: Callable[[str], str]) -> None:
        self._replace = replace
        self._spliced: dict[int, str] = {}
        self._table = CharacterTable(self._code_for, np.uint32)

    def _code_for(self, character: str) -> int:
        replacement = "" if character == _SPLICE else self._replace(character)
        if len(replacement) == 1:
            return ord(replacement)
        self._spliced[ord(character)] = replacement
        return ord(_SPLICE)

    def __call__(self, text: str) -> str:
        codes = to_codes(text)
        mapped = self._table(codes)
        pieces = from_codes(mapped).split(_SPLICE)
        if len(pieces) == 1:
            return pieces[0]
        woven = [""] * (2 * len(pieces) - 1)
        woven[::2] = pieces
        woven[1::2] = map(self._spliced.__getitem__, codes[mapped == ord(_SPLICE)].tolist())
        return "".join(woven)
