"""Fit the sieve: a logistic regression over hashed n-grams for each output, stored as int8."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from hatesieve.model.sieve import TEXTS_PER_PASS, ngram_buckets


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
    known = ~np.isnan(labels)
    features, positive = features[known], labels[known] >= 0.5
    if positive.all() or not positive.any():
        return np.zeros(features.shape[1]), float(
            np.log((positive.sum() + 1) / ((~positive).sum() + 1))
        )
    uses = [
        np.bincount(features[side].indices, minlength=features.shape[1]) + 1.0
        for side in (positive, ~positive)
    ]
    rarity = np.log((len(positive) + 2) / (uses[0] + uses[1])) + 0.5
    unevenness = np.abs(np.log(uses[0] / uses[0].sum()) - np.log(uses[1] / uses[1].sum()))
    scale = rarity * (2 + unevenness) / 14
    features.data *= scale[features.indices]
    regression = LogisticRegression(
        C=strength, solver="liblinear", dual=True, tol=0.3, random_state=seed
    )
    regression.fit(features, positive, sample_weight=row_weights[known])
    return regression.coef_[0] * scale, float(regression.intercept_[0])


def train_sieve(
    prepared: Sequence[str],
    labels: NDArray[np.float32],
    row_weights: np.ndarray,
    path: Path,
    *,
    score_count: int,
    bits: int = 20,
    strength: float = 1.0,
) -> None:
    """`labels` has the scores' columns, then the targets'; NaN means "not labelled"."""
    features = ngram_features(prepared, bits)
    fits = [fit_output(features, column, row_weights, strength=strength) for column in labels.T]
    weights, bias = np.array([fit[0] for fit in fits]), np.array([fit[1] for fit in fits])
    scale = np.maximum(np.abs(weights).max(axis=1), 1e-9) / 127
    stored = np.rint(weights / scale[:, None]).astype(np.int8)
    arrays = {
        f"{head}_{part}": values[outputs]
        for head, outputs in (("scores", slice(score_count)), ("targets", slice(score_count, None)))
        for part, values in (("weights", stored), ("scale", scale), ("bias", bias))
    }
    np.savez_compressed(path, allow_pickle=False, **arrays)
