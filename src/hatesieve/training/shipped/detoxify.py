"""Detoxify's scores for a sample of English rows: few corpora label the four minor scores."""

import random
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from hatesieve.corpora import corpus
from hatesieve.training.shipped.stored_scores import read_scores, write_scores

DETOXIFY = "unitary/toxic-bert"
SCORES_FILE = Path(__file__).with_name("detoxify_scores.npz")
_OUR_NAMES = {
    "toxic": "offensive",
    "insult": "insult",
    "threat": "threat",
    "obscene": "profanity",
    "severe_toxic": "severe",
}
_LONGEST_TEXT = 160
_SAMPLE = {
    "dynahate": 13_000,
    "goemotions": 7_000,
    "davidson": 2_000,
    "toxic_spans": 1_500,
    "measuring_hate": 1_500,
    "olid": 1_000,
    "hatexplain": 500,
    "gab_hate": 1_000,
    "hatemoji_build": 1_500,
}


def detoxify_scores(texts: Iterable[str]) -> list[dict[str, float]]:
    """Its stored scores for each text; empty for a text outside its sample."""
    if not SCORES_FILE.exists():
        _score_sample()
    return read_scores(SCORES_FILE, texts, _OUR_NAMES.values())


def _sample() -> list[str]:
    chosen: set[str] = set()
    for name, size in _SAMPLE.items():
        rows = [row for row in corpus(name).read() if len(row.text) <= _LONGEST_TEXT]
        random.Random(0).shuffle(rows)
        for split, count in (("train", size), ("validation", size // 20), ("test", size // 20)):
            # Hateful rows are known to be offensive, so Detoxify adds less to them.
            useful = [
                row.text
                for index, row in enumerate(rows)
                if row.split == split and (not row.labels.get("hate") or index % 3 == 0)
            ]
            chosen.update(useful[:count])
    return sorted(chosen)


def _score_sample() -> None:
    texts = _sample()
    write_scores(SCORES_FILE, texts, _predict(texts))


@torch.inference_mode()
def _predict(texts: Sequence[str]) -> np.ndarray:
    tokenizer = AutoTokenizer.from_pretrained(DETOXIFY)
    network = AutoModelForSequenceClassification.from_pretrained(DETOXIFY).eval()
    columns = [network.config.label2id[name] for name in _OUR_NAMES]
    order = np.argsort([len(ids) for ids in tokenizer(list(texts))["input_ids"]])
    scores = np.empty((len(texts), len(columns)), dtype=np.float32)
    for rows in np.array_split(order, len(order) // 48 + 1):
        batch = tokenizer([texts[row] for row in rows], padding=True, return_tensors="pt")
        scores[rows] = network(**batch).logits.sigmoid()[:, columns].numpy()
    return scores
