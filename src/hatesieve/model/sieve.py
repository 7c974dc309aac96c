"""The sieve: a linear model over hashed character n-grams, summed in integers and so exact."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hatesieve.text.joined import Codes, to_codes

SHORTEST, LONGEST = 3, 5
# Every text has this on both sides, and no n-gram is long enough to reach across it.
_GAP = " " + "\0" * (LONGEST - 3) + " "
_MULTIPLIER = np.uint32(0x9E3779B1)
# Three outputs share an int64, so one addition serves all three.
_LANES, _LANE_BITS = 3, 21
_MOST_NGRAMS = 2 ** (_LANE_BITS - 1) // 128
# A text's number must fit beside a bucket in 32 bits, and the arrays in the processor's cache.
TEXTS_PER_PASS = 256


def ngram_buckets(texts: Sequence[str], bits: int) -> tuple[Codes, NDArray[np.intp]]:
    """The distinct buckets of each text's n-grams, text after text, and how many each text has.

    An n-gram counts once however often it occurs, so repeating a friendly word dilutes nothing.
    """
    codes = to_codes(_GAP.join(["", *texts, ""]))
    firsts = np.arange(len(texts), dtype=np.uint32) << bits
    owners = np.repeat(firsts, np.fromiter(map(len, texts), np.intp, len(texts)) + len(_GAP))
    keys = np.empty((LONGEST - SHORTEST + 1, len(owners)), dtype=np.uint32)
    hashes = codes[: len(owners)] * _MULTIPLIER
    for length in range(2, LONGEST + 1):
        hashes ^= codes[length - 1 : length - 1 + len(owners)]
        hashes *= _MULTIPLIER
        if length >= SHORTEST:
            np.right_shift(hashes, 32 - bits, out=keys[length - SHORTEST])
    keys |= owners
    ordered = keys.ravel()
    ordered.sort()
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    counts = np.diff(np.searchsorted(distinct, firsts), append=len(distinct))
    return distinct & np.uint32((1 << bits) - 1), counts


class _Head:
    """Some of the sieve's outputs, packed for summing."""

    def __init__(self, weights: NDArray[np.int8], scale: np.ndarray, bias: np.ndarray) -> None:
        self._scale, self._bias = scale, bias
        self._bits = weights.shape[1].bit_length() - 1
        self._table = np.zeros((weights.shape[1], -(-len(weights) // _LANES)), dtype=np.int64)
        for output, column in enumerate(weights):
            self._table[:, output // _LANES] += column.astype(np.int64) << (
                output % _LANES * _LANE_BITS
            )

    def _sums(self, texts: Sequence[str]) -> NDArray[np.float64]:
        buckets, counts = ngram_buckets(texts, self._bits)
        if counts.max() > _MOST_NGRAMS:
            raise ValueError(f"The sieve reads windows of up to {_MOST_NGRAMS} distinct n-grams.")
        packed = np.add.reduceat(self._table.take(buckets, axis=0), np.cumsum(counts) - counts)
        half, lanes = 1 << (_LANE_BITS - 1), []
        for _ in range(_LANES):
            lanes.append(((packed + half) & (2 * half - 1)) - half)
            packed = (packed - lanes[-1]) >> _LANE_BITS
        sums = np.stack(lanes, axis=2).reshape(len(texts), -1)[:, : len(self._bias)]
        return sums / np.sqrt(counts)[:, None]

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float64]:
        passes = range(0, len(texts), TEXTS_PER_PASS)
        sums = np.concatenate(
            [self._sums(texts[start : start + TEXTS_PER_PASS]) for start in passes]
        )
        return sums * self._scale + self._bias


class Sieve:
    """`score_logits` and `target_logits` take one or more prepared windows."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.score_logits = self._head("scores")

    @cached_property
    def target_logits(self) -> _Head:
        return self._head("targets")

    def _head(self, name: str) -> _Head:
        with np.load(self._path) as arrays:
            return _Head(*(arrays[f"{name}_{part}"] for part in ("weights", "scale", "bias")))
