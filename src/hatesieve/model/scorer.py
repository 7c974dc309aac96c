"""Score prepared windows in one mode: the sieve, the network where needed, and calibration."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hatesieve.errors import InputError
from hatesieve.model.folder import NETWORK, SIEVE, SVM, TOKENIZER, TOPICS, ModelFolder
from hatesieve.model.manifest import Manifest, Mode, PerLanguage
from hatesieve.model.network import OnnxNetwork
from hatesieve.model.sieve import Sieve
from hatesieve.model.svm import OneClassSvm
from hatesieve.model.topics import Topics
from hatesieve.text.language import LANGUAGES
from hatesieve.text.steps import steps_in_force

Scores = NDArray[np.float64]
DECIMALS = 4


def by_language(table: PerLanguage, names: Sequence[str], missing: float = 0.0) -> Scores:
    """A manifest's table as a (languages, names) array."""
    return np.array(
        [[table.get(language, {}).get(name, missing) for name in names] for language in LANGUAGES]
    )


def probabilities(logits: np.ndarray) -> Scores:
    """Rounded, so that every interface and file format shows the very same number."""
    return np.round(1 / (1 + np.exp(-np.clip(logits, -30, 30, dtype=np.float64))), DECIMALS)


def softmax(logits: np.ndarray) -> Scores:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
    return powers / powers.sum(axis=1, keepdims=True)


class Calibration:
    def __init__(self, manifest: Manifest, mode: Mode) -> None:
        names = manifest.scores
        self._network, self._sieve, self._bias = (
            by_language(table, names)
            for table in (mode.network_weight, mode.sieve_weight, mode.bias)
        )
        self._classes = [names.index(name) for name in manifest.classes]
        self._floors = [
            (names.index(high), names.index(low)) for high, low in manifest.never_below.items()
        ]

    def __call__(
        self, network: np.ndarray | None, sieve: np.ndarray | None, languages: NDArray[np.intp]
    ) -> Scores:
        logits = self._bias.take(languages, axis=0)
        for weights, part in ((self._network, network), (self._sieve, sieve)):
            if part is not None:
                logits += weights.take(languages, axis=0) * part
        scores = probabilities(logits)
        if self._classes:
            scores[:, self._classes] = softmax(logits[:, self._classes]).round(DECIMALS)
        for high, low in self._floors:
            np.maximum(scores[:, high], scores[:, low], out=scores[:, high])
        return scores


def _network(folder: ModelFolder, *, raw: bool) -> OnnxNetwork:
    manifest = folder.manifest
    return OnnxNetwork(
        folder.file(NETWORK),
        folder.file(TOKENIZER),
        steps=steps_in_force(manifest.network_steps, raw=raw),
        max_tokens=manifest.max_tokens,
        topics=Topics.load(folder.file(TOPICS)) if TOPICS in manifest.checksums else None,
        head=OneClassSvm.load(folder.file(SVM)) if SVM in manifest.checksums else None,
    )


class Scorer:
    def __init__(
        self, folder: ModelFolder, mode: str, *, threads: int, skip: bool, raw: bool
    ) -> None:
        manifest = self._manifest = folder.manifest
        if mode not in manifest.modes:
            raise InputError(
                f"This model has no mode {mode!r}. It has: {', '.join(manifest.modes)}."
            )
        settings = manifest.modes[mode]
        self._threads = threads
        self._calibration = Calibration(manifest, settings)
        self._sieve = Sieve(folder.file(SIEVE)) if settings.sieve_weight else None
        watched = list(settings.exit_below.get(LANGUAGES[0], ())) if skip else []
        self._exit_columns = [manifest.scores.index(name) for name in watched]
        self._exit_below = by_language(settings.exit_below, watched, missing=-np.inf)
        self._network = _network(folder, raw=raw) if settings.network_weight else None
        self._fast = (
            Calibration(manifest, manifest.modes["fast"]) if skip and settings.skip_below else None
        )
        self._skip_below = by_language(settings.skip_below, manifest.scores, missing=np.inf)
        # The sieve can vouch that a text is harmless, but not that it keeps a user's own rules.
        self._never_skipped = np.isin(manifest.scores, [*manifest.classes, *manifest.labels])
        self._never_skipped &= np.isinf(self._skip_below[0])
        self._of_no_text = np.array([name == manifest.otherwise for name in manifest.scores], float)

    def _exit_limits(self, sieve: Scores | None, languages: NDArray[np.intp]) -> Scores:
        if sieve is None or not self._exit_columns:
            return np.array([-np.inf])
        return self._exit_below[languages] - sieve[:, self._exit_columns]

    def score(
        self, windows: Sequence[str], languages: NDArray[np.intp]
    ) -> tuple[Scores, dict[int, Scores]]:
        """The windows' scores, and by row the target logits that came with them at no cost."""
        count = len(self._manifest.scores)
        scores = np.zeros((len(windows), count))
        if not windows:
            return scores, {}
        doubtful = has_text = np.fromiter(map(bool, windows), bool, len(windows))
        sieve = self._sieve.score_logits(windows) if self._sieve else None
        if self._network is None:
            scores = self._calibration(None, sieve, languages)
        elif self._fast:
            scores = self._fast(None, sieve, languages)
            doubtful = has_text & (scores >= self._skip_below[languages]).any(axis=1)
        scores[~has_text] = self._of_no_text
        rows = np.flatnonzero(has_text if self._never_skipped.any() else doubtful)
        if self._network is None or not len(rows):
            return scores, {}
        sieve, languages = None if sieve is None else sieve[rows], languages[rows]
        texts = [windows[row] for row in rows.tolist()]
        logits = self._network.logits(texts, self._threads, self._exit_limits(sieve, languages))
        read = self._calibration(logits[:, :count], sieve, languages)
        scores[rows] = np.where(doubtful[rows, None] | self._never_skipped, read, scores[rows])
        return scores, dict(zip(rows.tolist(), logits[:, count:], strict=True))

    def sieve_target_logits(self, windows: Sequence[str]) -> Scores:
        """For windows that the network did not read."""
        if self._sieve is None or not windows:
            return np.zeros((len(windows), len(self._manifest.targets)))
        return self._sieve.target_logits(windows)
