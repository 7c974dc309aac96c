"""Score prepared windows in one mode: the sieve, the network where needed, and calibration."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hatesieve.errors import InputError
from hatesieve.model.folder import NETWORK, SIEVE, TOKENIZER, ModelFolder
from hatesieve.model.manifest import Manifest, Mode, PerLanguage
from hatesieve.model.network import OnnxNetwork
from hatesieve.model.sieve import Sieve
from hatesieve.text.language import LANGUAGES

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


class Calibration:
    def __init__(self, manifest: Manifest, mode: Mode) -> None:
        names = manifest.scores
        self._network, self._sieve, self._bias = (
            by_language(table, names)
            for table in (mode.network_weight, mode.sieve_weight, mode.bias)
        )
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
        for high, low in self._floors:
            np.maximum(scores[:, high], scores[:, low], out=scores[:, high])
        return scores


class Scorer:
    def __init__(self, folder: ModelFolder, mode: str, *, threads: int, skip: bool) -> None:
        manifest = self._manifest = folder.manifest
        if mode not in manifest.modes:
            raise InputError(
                f"This model has no mode {mode!r}. It has: {', '.join(manifest.modes)}."
            )
        settings = manifest.modes[mode]
        self._threads = threads
        self._calibration = Calibration(manifest, settings)
        self._sieve = Sieve(folder.file(SIEVE)) if settings.sieve_weight else None
        self._network = None
        if settings.network_weight:
            files = folder.file(NETWORK), folder.file(TOKENIZER)
            self._network = OnnxNetwork(
                *files, steps=manifest.network_steps, max_tokens=manifest.max_tokens
            )
        self._fast = (
            Calibration(manifest, manifest.modes["fast"]) if skip and settings.skip_below else None
        )
        self._skip_below = by_language(settings.skip_below, manifest.scores, missing=np.inf)

    def score(
        self, windows: Sequence[str], languages: NDArray[np.intp]
    ) -> tuple[Scores, dict[int, Scores]]:
        """The windows' scores, and by row the target logits that came with them at no cost."""
        count = len(self._manifest.scores)
        scores = np.zeros((len(windows), count))
        if not windows:
            return scores, {}
        has_text = np.fromiter(map(bool, windows), bool, len(windows))
        sieve = self._sieve.score_logits(windows) if self._sieve else None
        if self._network is None:
            return self._calibration(None, sieve, languages) * has_text[:, None], {}
        doubtful = has_text
        if self._fast:
            scores = self._fast(None, sieve, languages) * has_text[:, None]
            doubtful = has_text & (scores >= self._skip_below[languages]).any(axis=1)
        rows = np.flatnonzero(doubtful)
        if not len(rows):
            return scores, {}
        logits = self._network.logits([windows[row] for row in rows.tolist()], self._threads)
        scores[rows] = self._calibration(
            logits[:, :count], None if sieve is None else sieve[rows], languages[rows]
        )
        return scores, dict(zip(rows.tolist(), logits[:, count:], strict=True))

    def sieve_target_logits(self, windows: Sequence[str]) -> Scores:
        """For windows that the network did not read."""
        if self._sieve is None or not windows:
            return np.zeros((len(windows), len(self._manifest.targets)))
        return self._sieve.target_logits(windows)
