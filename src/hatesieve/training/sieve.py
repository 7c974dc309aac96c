"""Fit the sieve: a logistic regression over hashed n-grams for each output, stored as int8."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from hatesieve.model.sieve import TEXTS_PER_PASS, ngram_buckets

BITS = 20
_NEGLIGIBLE = 0.025


def ngram_features(texts: Sequence[str], bits: int) -> sparse.csr_array:
    """Each text as a unit vector over its n-grams, exactly as the sieve weighs them."""
    passes = [
        ngram_buckets(texts[at : at + TEXTS_PER_PASS], bits)
        for at in range(0, len(texts), TEXTS_PER_PASS)
    ]
    buckets, counts = (np.concatenate(part) for part in zip(*passes, strict=True))
    values = np.repeat((counts**-0.5).astype(np.float32), counts)
    bounds = np.append(0, np.cumsum(counts)).astype(np.int32)
    return sparse.csr_array(
        (values, buckets.astype(np.int32), bounds), shape=(len(texts), 1 << bits)
    )


def fit_output(
    features: sparse.csr_array,
    labels: np.ndarray,
    row_weights: np.ndarray,
    *,
    strength: float,
    seed: int = 0,
) -> tuple[NDArray[np.float64], float]:
    """Weights and bias for one output, from the rows that have its label.

    Each n-gram is first scaled by its rarity and by how unevenly the classes use it (as in Wang
    and Manning's NB-SVM), so that a rare but telling word earns a large weight from few examples.
    """
    # A row with a soft label counts on each side, by its share there.
    sides = [np.flatnonzero(share > _NEGLIGIBLE) for share in (labels, 1 - labels)]
    rows, positive = np.concatenate(sides), np.repeat([True, False], list(map(len, sides)))
    shares = np.where(positive, labels[rows], 1 - labels[rows])
    features, mostly = features[rows], shares >= 0.5
    if positive.all() or not positive.any():
        return np.zeros(features.shape[1]), float(
            np.log((positive.sum() + 1) / ((~positive).sum() + 1))
        )
    uses = [
        np.bincount(features[side & mostly].indices, minlength=features.shape[1]) + 1.0
        for side in (positive, ~positive)
    ]
    rarity = np.log((mostly.sum() + 2) / (uses[0] + uses[1])) + 0.5
    unevenness = np.abs(np.log(uses[0] / uses[0].sum()) - np.log(uses[1] / uses[1].sum()))
    scale = rarity * (2 + unevenness) / 14
    features.data *= scale[features.indices]
    regression = LogisticRegression(
        C=strength, solver="liblinear", dual=True, tol=0.3, random_state=seed
    )
    regression.fit(features, positive, sample_weight=row_weights[rows] * shares)
    return regression.coef_[0] * scale, float(regression.intercept_[0])


def stored_head(weights: np.ndarray, bias: np.ndarray) -> dict[str, np.ndarray]:
    """(outputs, buckets) weights as int8, with a scale for each output."""
    scale = np.maximum(np.abs(weights).max(axis=1), 1e-9) / 127
    stored = np.rint(weights / scale[:, None]).astype(np.int8)
    return {"weights": stored, "scale": scale, "bias": bias}


def write_sieve(path: Path, **heads: dict[str, np.ndarray]) -> None:
    arrays = {f"{name}_{part}": head[part] for name, head in heads.items() for part in head}
    np.savez_compressed(path, allow_pickle=False, **arrays)


def train_sieve(
    prepared: Sequence[str],
    labels: NDArray[np.float32],
    row_weights: np.ndarray,
    path: Path,
    *,
    score_count: int,
    bits: int = BITS,
    strength: float = 1.0,
) -> None:
    """`labels` has the scores' columns, then the targets'; NaN means "not labelled"."""
    features = ngram_features(prepared, bits)
    fits = [fit_output(features, column, row_weights, strength=strength) for column in labels.T]
    weights, bias = np.array([fit[0] for fit in fits]), np.array([fit[1] for fit in fits])
    write_sieve(
        path,
        scores=stored_head(weights[:score_count], bias[:score_count]),
        targets=stored_head(weights[score_count:], bias[score_count:]),
    )
