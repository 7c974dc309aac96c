"""Other open detectors, as functions from texts to scores."""

import sys
import tempfile
import warnings
from pathlib import Path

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


class DetoxifyInt8:
    """Detoxify at its best: int8 ONNX, in batches of texts of one length."""

    def __init__(self) -> None:
        from hatesieve.training.export import quantise

        self._tokenizer = AutoTokenizer.from_pretrained("unitary/toxic-bert")
        network = AutoModelForSequenceClassification.from_pretrained(
            "unitary/toxic-bert", attn_implementation="eager"
        )
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            full, small = Path(folder, "full.onnx"), Path(folder, "int8.onnx")
            example = (torch.ones((2, 8), dtype=torch.long),)
            axes = {"ids": {0: "texts", 1: "tokens"}}
            torch.onnx.export(
                network.eval(), example, full, input_names=["ids"], dynamic_axes=axes, dynamo=False
            )
            quantise(full, small)  # This also turns ONNX Runtime's telemetry off.
            import onnxruntime

            self._session = onnxruntime.InferenceSession(
                small, disabled_optimizers=["SkipLayerNormFusion"]
            )

    def __call__(self, texts: list[str]) -> np.ndarray:
        ids = self._tokenizer(texts, truncation=True)["input_ids"]
        lengths, logits = np.array(list(map(len, ids))), np.empty(len(texts))
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            batch = np.array([ids[row] for row in rows])
            logits[rows] = self._session.run(None, {"ids": batch})[0][:, 0]
        return 1 / (1 + np.exp(-logits))


def alt_profanity_check(texts: list[str]) -> np.ndarray:
    from profanity_check import predict_prob

    return predict_prob(texts)


if __name__ == "__main__":
    print(Detoxify()(sys.argv[1:]))
