"""Linear models with a logit for each of a task's outputs."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from hatesieve.training.sieve import BITS, fit_output, ngram_features
from hatesieve.training.splitting import fold_numbers, groups_sharing
from hatesieve.training.task import Labels, Rows, Task

# (outputs, features) weights, and a bias for each output.
Linear = tuple[np.ndarray, np.ndarray]
FitOutput = Callable[[Any, np.ndarray], tuple[np.ndarray, float]]
_FOLDS = 5
_NGRAM_STRENGTH, _TFIDF_STRENGTH = 4.0, 10.0


def fit_linear(task: Task, features: Any, labels: Labels, fit: FitOutput) -> Linear:
    """Each output against the rest. Of two classes, the second needs no model: its logit is 0."""
    columns = labels.T[:1] if task.is_binary else labels.T
    fits = [fit(features, column) for column in columns]
    fits += [(np.zeros(features.shape[1]), 0.0)] * task.is_binary
    return np.array([weights for weights, _ in fits]), np.array([bias for _, bias in fits])


def out_of_fold_logits(task: Task, features: Any, rows: Rows, fit: FitOutput) -> np.ndarray:
    """Every row's logits from a model that saw neither it nor a copy of it."""
    folds = fold_numbers(rows.labels, groups_sharing(rows.ids, rows.texts), _FOLDS, 0)
    logits = np.empty(rows.labels.shape)
    for fold in np.unique(folds):
        own = folds == fold
        weights, bias = fit_linear(task, features[~own], rows.labels[~own], fit)
        logits[own] = features[own] @ weights.T + bias
    return logits


def regression(strength: float) -> FitOutput:
    def fit(features: Any, labels: np.ndarray) -> tuple[np.ndarray, float]:
        known = ~np.isnan(labels)
        if len(np.unique(labels[known])) < 2:
            return np.zeros(features.shape[1]), 0.0
        dual = sparse.issparse(features)
        model = LogisticRegression(
            C=strength,
            solver="liblinear" if dual else "newton-cg",
            dual=dual,
            tol=0.1 if dual else 1e-3,
            random_state=0,
        ).fit(features[known], labels[known])
        return model.coef_[0], float(model.intercept_[0])

    return fit


def _fit_ngrams(features: sparse.csr_array, labels: np.ndarray) -> tuple[np.ndarray, float]:
    return fit_output(features, labels, np.ones(len(labels)), strength=_NGRAM_STRENGTH)


class NgramModel:
    """A sieve for a task. `weights` is (outputs, buckets)."""

    def __init__(self, task: Task, rows: Rows) -> None:
        self._task, self._rows = task, rows
        features = ngram_features(rows.texts, BITS)
        # Most buckets are empty, and fitting takes time for each.
        used, places = np.unique(features.indices, return_inverse=True)
        self._features = sparse.csr_array(
            (features.data, places.astype(np.int32), features.indptr), (len(rows), len(used))
        )
        weights, self.bias = fit_linear(task, self._features, rows.labels, _fit_ngrams)
        self.weights = np.zeros((len(weights), 1 << BITS), np.float32, order="F")
        self.weights[:, used] = weights

    def logits(self, prepared: Sequence[str]) -> np.ndarray:
        return ngram_features(prepared, BITS) @ self.weights.T + self.bias

    def out_of_fold_logits(self) -> np.ndarray:
        return out_of_fold_logits(self._task, self._features, self._rows, _fit_ngrams)


class TfidfModel:
    """The baseline: a logistic regression on TF-IDF of words, word pairs and character n-grams."""

    def __init__(self, task: Task, rows: Rows) -> None:
        self._vectorisers = [
            TfidfVectorizer(token_pattern=r"\w+|\S", ngram_range=(1, 2), sublinear_tf=True),
            TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
        ]
        parts = [vectoriser.fit_transform(rows.texts) for vectoriser in self._vectorisers]
        self._task, self._rows, self._features = task, rows, sparse.hstack(parts, "csr")
        self._fit = regression(_TFIDF_STRENGTH)
        self.weights, self._bias = fit_linear(task, self._features, rows.labels, self._fit)

    def out_of_fold_logits(self) -> np.ndarray:
        return out_of_fold_logits(self._task, self._features, self._rows, self._fit)

    def logits(self, prepared: Sequence[str]) -> np.ndarray:
        parts = [vectoriser.transform(prepared) for vectoriser in self._vectorisers]
        return sparse.hstack(parts, "csr") @ self.weights.T + self._bias
