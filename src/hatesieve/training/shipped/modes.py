"""Calibrate the shipped model's two modes, and set their thresholds, on validation rows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from random import Random

import numpy as np

from hatesieve.corpora import EVERYDAY
from hatesieve.model.manifest import Manifest, Mode, PerLanguage
from hatesieve.model.scorer import Calibration, by_language
from hatesieve.text.language import LANGUAGES
from hatesieve.training.calibration import best_f1_threshold, fit_calibration, threshold_for_rate
from hatesieve.training.shipped.derived import Deriver
from hatesieve.training.shipped.glossing import gloss
from hatesieve.training.shipped.samples import DERIVED, SCORES, Sample, label_array, normalised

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
# Friendly padding can hide calm Arabic hate from the sieve. These rows bear on skipping alone.
_PADDED, _PADDED_ROWS = "padded", 600
# Of the Arabic corpora that label hate, OSACT's share of it is the nearest to real traffic's.
_WEIGHTS = {"osact4": 4.0, "osact5": 4.0, _PADDED: 0.0}
_EVERYDAY_ALARMS = {"hate": 0.005, "offensive": 0.02}
# The model cannot read other languages, so there only its surest alarms count.
_FOREIGN_THRESHOLD = 0.9
# The share of each label that the early exit may lose, and that it and the sieve may together.
_LOST_BY_EXIT = {"hate": 0.0015, "offensive": 0.009}
_LOST_IN_ALL = {"hate": 0.0025, "offensive": 0.015}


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
    glossed = [Sample(gloss(s.text, random) or "", DERIVED, "ar", s.labels) for s in stated]
    deriver = Deriver(validation, "ar", random)
    padded = [replace(deriver.padded_gloss(), corpus=_PADDED) for _ in range(_PADDED_ROWS)]
    return real + [sample for sample in normalised(glossed) if sample.text] + normalised(padded)


class ModeFitter:
    """Takes the rows' logits from the whole network, from its early exit, and from the sieve."""

    def __init__(
        self,
        manifest: Manifest,
        rows: Sequence[Sample],
        network: np.ndarray,
        early: np.ndarray,
        sieve: np.ndarray,
    ) -> None:
        self._manifest, self._sieve = manifest, sieve
        self._network, self._early = network[:, : len(SCORES)], early[:, : len(SCORES)]
        self.labels = label_array(rows)
        self.labels[:, 1] = self.labels[:, 1].round()  # "Probably polite" counts as polite.
        self.languages = np.array([LANGUAGES.index(row.language) for row in rows])
        self.everyday = np.array([row.corpus in EVERYDAY.values() for row in rows])
        self._weights = np.array([_WEIGHTS.get(row.corpus, 1.0) for row in rows])

    def _leaves(self, exit_below: PerLanguage) -> np.ndarray:
        sums = self._early[:, : len(LABELS)] + self._sieve[:, : len(LABELS)]
        return np.all(sums < by_language(exit_below, LABELS, -np.inf)[self.languages], axis=1)

    def scores(self, mode: Mode) -> np.ndarray:
        network = np.where(self._leaves(mode.exit_below)[:, None], self._early, self._network)
        return Calibration(self._manifest, mode)(network, self._sieve, self.languages)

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

    def _labelled(self, mode: Mode) -> dict[str, np.ndarray]:
        thresholds = by_language(mode.thresholds, LABELS)[self.languages]
        hate, offensive = (self.scores(mode)[:, : len(LABELS)] >= thresholds).T
        return {"hate": hate, "offensive": offensive & ~hate}

    def _exit_below(self, whole: Mode, language: str) -> dict[str, float]:
        """The limits that let the most everyday text leave while nearly all labels stay."""
        own = self.languages == LANGUAGES.index(language)
        before, limits = self._labelled(whole), np.arange(-9, -0.9, 0.25).tolist()

        def is_safe(pair: dict[str, float]) -> bool:
            after = self._labelled(replace(whole, exit_below={language: pair}))
            return all(
                (rows & ~after[label]).sum() <= _LOST_BY_EXIT[label] * (own & rows).sum()
                for label, rows in before.items()
            )

        pairs = (dict(zip(LABELS, pair, strict=True)) for pair in product(limits, limits))
        return max(
            filter(is_safe, pairs),
            key=lambda pair: self._leaves({language: pair})[self.everyday].sum(),
            default={},
        )

    def _skip_below(self, default: Mode, fast: Mode, language: str) -> dict[str, float]:
        """The fast scores that skip the most everyday text while nearly all labels stay."""
        own = self.languages == LANGUAGES.index(language)
        before, after = self._labelled(replace(default, exit_below={})), self._labelled(default)
        quick, lowest = self.scores(fast), min(default.thresholds[language].values())
        limits = np.geomspace(0.002, lowest, 40).round(4).tolist()
        best, most = (0.0, 0.0), 0
        for pair in product(limits, limits):
            skipped = own & (quick[:, 0] < pair[0]) & (quick[:, 1] < pair[1])
            safe = all(
                (own & rows & (skipped | ~after[label])).sum()
                <= _LOST_IN_ALL[label] * (own & rows).sum()
                for label, rows in before.items()
            )
            if safe and skipped[self.everyday].sum() > most:
                best, most = pair, skipped[self.everyday].sum()
        return dict(zip(LABELS, best, strict=True))

    def fit(self) -> dict[str, Mode]:
        fast = self._calibrated({"sieve_weight": self._sieve})
        whole = self._calibrated({"network_weight": self._network, "sieve_weight": self._sieve})
        exit_below = {language: self._exit_below(whole, language) for language in EVERYDAY}
        default = replace(whole, exit_below=exit_below)
        skip_below = {language: self._skip_below(default, fast, language) for language in EVERYDAY}
        return {"default": replace(default, skip_below=skip_below), "fast": fast}
