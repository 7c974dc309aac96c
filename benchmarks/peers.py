"""Other open detectors, as functions from texts to scores."""

import sys

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

_BATCH = 32


class Detoxify:
    """Detoxify's `original` model, run as its package runs it: PyTorch, padded batches."""

    def __init__(self, label: str = "toxic", *, by_length: bool = False) -> None:
        self.__name__ = f"Detoxify {label}"
        self._tokenizer = AutoTokenizer.from_pretrained("unitary/toxic-bert")
        self._network = AutoModelForSequenceClassification.from_pretrained("unitary/toxic-bert")
        self._column, self._by_length = self._network.config.label2id[label], by_length

    @torch.inference_mode()
    def __call__(self, texts: list[str]) -> np.ndarray:
        order = np.arange(len(texts))
        if self._by_length:  # The same scores sooner, for benchmarks of accuracy.
            order = np.argsort([len(ids) for ids in self._tokenizer(texts)["input_ids"]])
        scores = np.empty(len(texts))
        for start in range(0, len(texts), _BATCH):
            rows = order[start : start + _BATCH]
            batch = self._tokenizer(
                [texts[row] for row in rows], padding=True, truncation=True, return_tensors="pt"
            )
            scores[rows] = self._network(**batch).logits.sigmoid()[:, self._column].numpy()
        return scores


def alt_profanity_check(texts: list[str]) -> np.ndarray:
    from profanity_check import predict_prob

    return predict_prob(texts)


if __name__ == "__main__":
    print(Detoxify()(sys.argv[1:]))
