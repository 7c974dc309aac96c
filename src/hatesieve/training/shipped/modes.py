"""Calibrate the shipped model's two modes, and set their thresholds, on validation rows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from random import Random

import numpy as np

from hatesieve.corpora import EVERYDAY
from hatesieve.model.manifest import Manifest, Mode, PerLanguage
from hatesieve.model.scorer import Calibration
from hatesieve.text.language import LANGUAGES
from hatesieve.text.steps import NORMALISATION, Preparer
from hatesieve.training.calibration import best_f1_threshold, fit_calibration, threshold_for_rate
from hatesieve.training.shipped.glossing import gloss
from hatesieve.training.shipped.samples import DERIVED, SCORES, Sample, label_array

LABELS = ("hate", "offensive")
# The most rows that each corpus gives, and how much each of its rows counts.
_ROWS = {
    "dynahate": 3000,
    "goemotions": 5000,
    "arabic_sentiment": 3000,
    "osact4": 1000,
    "osact5": 1300,
}
_OTHER_ROWS = 400
# Of the Arabic corpora that label hate, OSACT's share of it is the nearest to real traffic's.
_WEIGHTS = {"osact4": 4.0, "osact5": 4.0}
_EVERYDAY_ALARMS = {"hate": 0.005, "offensive": 0.02}
# The model cannot read other languages, so there only its surest alarms count.
_FOREIGN_THRESHOLD = 0.9
_KEPT_WHEN_SKIPPING = {"hate": 0.997, "offensive": 0.985}


def calibration_rows(validation: Sequence[Sample], window: int) -> list[Sample]:
    by_corpus: dict[str, list[Sample]] = {}
    for sample in validation:
        if len(sample.text) <= window:
            by_corpus.setdefault(sample.corpus, []).append(sample)
    real = [
        sample
        for name, rows in by_corpus.items()
        for sample in Random(0).sample(rows, min(len(rows), _ROWS.get(name, _OTHER_ROWS)))
    ]
    # The Arabic corpora's hate is nearly all insults. Glosses add some that is calmly worded.
    random = Random(0)
    stated = [s for name in ("dynahate", "hatemoji_build") for s in by_corpus.get(name, ())]
    glosses = Preparer(NORMALISATION)([gloss(sample.text, random) or "" for sample in stated])
    pairs = zip(glosses, stated, strict=True)
    return real + [Sample(text, DERIVED, "ar", sample.labels) for text, sample in pairs if text]


class ModeFitter:
    def __init__(
        self, manifest: Manifest, rows: Sequence[Sample], network: np.ndarray, sieve: np.ndarray
    ) -> None:
        self._manifest, self._network, self._sieve = manifest, network[:, : len(SCORES)], sieve
        self.labels = label_array(rows)
        self.labels[:, 1] = self.labels[:, 1].round()  # "Probably polite" counts as polite.
        self.languages = np.array([LANGUAGES.index(row.language) for row in rows])
        self.everyday = np.array([row.corpus in EVERYDAY.values() for row in rows])
        self._weights = np.array([_WEIGHTS.get(row.corpus, 1.0) for row in rows])

    def scores(self, mode: Mode) -> np.ndarray:
        return Calibration(self._manifest, mode)(self._network, self._sieve, self.languages)

    def _calibrated(self, parts: dict[str, np.ndarray]) -> Mode:
        tables: dict[str, PerLanguage] = {name: {"en": {}, "ar": {}} for name in (*parts, "bias")}
        for column, score in enumerate(SCORES):
            fit = [1 / len(parts)] * len(parts) + [0.0]
            for index, language in enumerate(EVERYDAY):
                own = self.languages == index
                logits = [part[own, column] for part in parts.values()]
                # Arabic keeps the English fit for a score that it has too few labels for.
                fit = fit_calibration(logits, self.labels[own, column], self._weights[own]) or fit
                for table, value in zip(tables.values(), fit, strict=True):
                    table[language][score] = value
        return self._with_thresholds(Mode(**tables, thresholds={}))

    def _with_thresholds(self, mode: Mode) -> Mode:
        scores = self.scores(mode)
        thresholds = {"other": dict.fromkeys(LABELS, _FOREIGN_THRESHOLD)}
        for index, language in enumerate(EVERYDAY):
            own = self.languages == index
            best = {
                label: best_f1_threshold(
                    scores[own, column], self.labels[own, column], self._weights[own]
                )
                for column, label in enumerate(LABELS)
            }
            for column, label in enumerate(LABELS):
                harmless = scores[own & self.everyday & (self.labels[:, column] == 0), column]
                best[label] = max(
                    best[label], threshold_for_rate(harmless, _EVERYDAY_ALARMS[label])
                )
            thresholds[language] = best
        return replace(mode, thresholds=thresholds)

    def _skip_below(self, default: Mode, fast: Mode, language: str) -> dict[str, float]:
        """The fast scores that skip the most everyday text while nearly all labels stay."""
        own = self.languages == LANGUAGES.index(language)
        scores, quick, everyday = (
            self.scores(default)[own],
            self.scores(fast)[own],
            self.everyday[own],
        )
        hate = scores[:, 0] >= default.thresholds[language]["hate"]
        flagged = {
            "hate": hate,
            "offensive": ~hate & (scores[:, 1] >= default.thresholds[language]["offensive"]),
        }
        limits = (
            np.geomspace(0.002, min(default.thresholds[language].values()), 40).round(4).tolist()
        )
        best, most = (0.0, 0.0), 0
        for pair in product(limits, limits):
            skipped = (quick[:, :2] < pair).all(axis=1)
            safe = all(
                skipped[rows].sum() <= (1 - _KEPT_WHEN_SKIPPING[label]) * rows.sum()
                for label, rows in flagged.items()
            )
            if safe and skipped[everyday].sum() > most:
                best, most = pair, skipped[everyday].sum()
        return dict(zip(LABELS, best, strict=True))

    def fit(self) -> dict[str, Mode]:
        fast = self._calibrated({"sieve_weight": self._sieve})
        default = self._calibrated({"network_weight": self._network, "sieve_weight": self._sieve})
        skip_below = {language: self._skip_below(default, fast, language) for language in EVERYDAY}
        return {"default": replace(default, skip_below=skip_below), "fast": fast}
