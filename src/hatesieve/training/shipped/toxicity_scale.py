"""Map `offensive` onto Perspective's TOXICITY, so that a threshold flags as many comments."""

from pathlib import Path

import numpy as np

from hatesieve.corpora import corpus
from hatesieve.detector import Detector
from hatesieve.evaluation.judging import judge

# Denser towards the top, where sites set their thresholds and few comments lie.
_QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.97, 0.98, 0.99, 0.995, 0.998)


def fit_toxicity_scale(folder: Path, mode: str) -> list[list[float]]:
    """Our scores, and Perspective's at the same quantiles of Wikipedia comments."""
    rows = [
        row
        for row in corpus("wiki_toxicity").read()
        if row.split != "test" and row.details["perspective"]
    ]
    texts = [row.text for row in rows]
    ours = judge(Detector(folder, mode=mode), texts, score="offensive").scores
    theirs = [float(row.details["perspective"]) for row in rows]
    return [
        [0.0, *np.quantile(scores, _QUANTILES).round(4).tolist(), 1.0] for scores in (ours, theirs)
    ]
