"""Fit the shipped sieve. It is cheap, so it sees every training row, and many derived ones."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hatesieve.corpora import EVERYDAY
from hatesieve.detector import allowed_cores
from hatesieve.model.network import OnnxNetwork
from hatesieve.model.scorer import probabilities
from hatesieve.training.shipped.mix import draw_mix
from hatesieve.training.shipped.samples import DERIVED, EDITED, FRAMED, SCORES, Sample, label_array
from hatesieve.training.sieve import train_sieve

_ROW_WEIGHTS = {"osact4": 10.0, "osact5": 10.0, DERIVED: 0.7, EDITED: 0.5, FRAMED: 0.3}
# The sieve decides what may skip the transformer, so on ordinary text it learns that one's scores.
_DISTILLED = (EVERYDAY["en"], "olid")


def fit_sieve(training: Sequence[Sample], network: OnnxNetwork, path: Path, window: int) -> None:
    rows = [*training, *draw_mix(training, "sieve")]
    labels = label_array(rows)
    read = [
        at for at, row in enumerate(rows) if row.corpus in _DISTILLED and len(row.text) <= window
    ]
    taught = probabilities(network.logits([rows[at].text for at in read], allowed_cores()))[:, :2]
    own = labels[read, :2]
    labels[read, :2] = np.where(np.isnan(own), taught, (own + taught) / 2)
    weights = np.array([_ROW_WEIGHTS.get(row.corpus, 1.0) for row in rows])
    train_sieve([row.text for row in rows], labels, weights, path, score_count=len(SCORES))
