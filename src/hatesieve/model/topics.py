"""A fitted LDA model, as plain arrays: the share of each topic in a text."""

import re
import string
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_PUNCTUATION = string.punctuation + "،؛؟…。，！？"
# Only ASCII is listed, since many scripts write their vowels as marks, which are not letters.
_SPECIAL = re.compile(f"[0-9{re.escape(string.punctuation)}]")
_LONGEST_WORD = 30
_MOST_ROUNDS, _SETTLED = 100, 1e-3


def topic_words(prepared: str) -> list[str]:
    """A text's words, less those that hold a digit or a special character."""
    words = (token.strip(_PUNCTUATION) for token in prepared.split())
    return [word for word in words if 0 < len(word) <= _LONGEST_WORD and not _SPECIAL.search(word)]


def _digamma(x: np.ndarray) -> np.ndarray:
    shifted = x + 6
    series = np.log(shifted) - 1 / (2 * shifted) - 1 / (12 * shifted**2) + 1 / (120 * shifted**4)
    return series - (1 / (x[:, None] + np.arange(6))).sum(axis=1)


class Topics:
    """`lemmas` gives each word's column of `weights`, which is exp E[log p(lemma | topic)]."""

    def __init__(self, lemmas: Mapping[str, int], weights: np.ndarray) -> None:
        self._lemmas, self._weights = lemmas, weights

    @classmethod
    def load(cls, path: Path) -> "Topics":
        with np.load(path) as arrays:
            lemmas = dict(zip(arrays["words"].tolist(), arrays["columns"].tolist(), strict=True))
            return cls(lemmas, arrays["weights"])

    def save(self, path: Path) -> None:
        words, columns = np.array(list(self._lemmas), str), np.array(list(self._lemmas.values()))
        np.savez_compressed(path, words=words, columns=columns, weights=self._weights)

    def __call__(self, prepared: str) -> NDArray[np.float32]:
        """Variational inference for one document (Blei, Ng and Jordan 2003)."""
        uses = Counter(self._lemmas[w] for w in topic_words(prepared) if w in self._lemmas)
        weights, counts = self._weights[:, list(uses)], np.array(list(uses.values()))
        shares = np.ones(len(weights))
        for _ in range(_MOST_ROUNDS):
            expected = np.exp(_digamma(shares))
            claimed = expected * (weights @ (counts / (expected @ weights + 1e-100)))
            shares, before = claimed + 1 / len(weights), shares
            if np.abs(shares - before).mean() < _SETTLED:
                break
        return (shares / shares.sum()).astype(np.float32)
