"""A one-class SVM with an RBF kernel, as plain arrays."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class OneClassSvm:
    """decision(x) = sum_i weights_i * exp(-gamma * |x - vectors_i|²) + bias; inside is above 0."""

    vectors: np.ndarray
    weights: np.ndarray
    bias: float
    gamma: float

    @classmethod
    def load(cls, path: Path) -> "OneClassSvm":
        with np.load(path) as arrays:
            return cls(**arrays)

    def save(self, path: Path) -> None:
        np.savez_compressed(path, allow_pickle=False, **vars(self))

    def decision(self, features: np.ndarray) -> float:
        distances = np.square(self.vectors - features).sum(axis=1)
        return float((self.weights * np.exp(-self.gamma * distances)).sum() + self.bias)

    def __call__(self, features: np.ndarray) -> NDArray[np.float32]:
        """Logits for one row's two classes: inside, then outside."""
        return np.array([self.decision(features), 0], np.float32)
