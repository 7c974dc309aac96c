"""A teacher's scores, kept by text hash so that the file holds no text."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from hatesieve.text.hashes import text_hashes


def write_scores(path: Path, texts: Sequence[str], scores: np.ndarray) -> None:
    levels = np.rint(scores * 255).astype(np.uint8)
    np.savez_compressed(path, hashes=text_hashes(texts), scores=levels)


def read_scores(path: Path, texts: Iterable[str], names: Iterable[str]) -> list[dict[str, float]]:
    """For each text its scores by name; empty for a text that the teacher did not read."""
    with np.load(path) as stored:
        known = dict(zip(stored["hashes"].tolist(), (stored["scores"] / 255).tolist(), strict=True))
    found = (known.get(key) for key in text_hashes(texts).tolist())
    return [dict(zip(names, row, strict=True)) if row else {} for row in found]
