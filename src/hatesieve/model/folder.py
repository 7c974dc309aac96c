"""Open a model folder, refusing one that is damaged or newer, and write its manifest."""

import hashlib
import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hatesieve.errors import ModelError
from hatesieve.model.manifest import FORMAT, Manifest
from hatesieve.text.language import LANGUAGES
from hatesieve.text.steps import STEPS

SHIPPED = Path(__file__).with_name("shipped")
MANIFEST, CARD = "manifest.json", "README.md"
NETWORK, TOKENIZER, SIEVE = "network.onnx", "tokenizer.json", "sieve.npz"
SVM, TOPICS, TRAINING_ROWS = "svm.npz", "topics.npz", "training_rows.npy"
SEALED = (NETWORK, TOKENIZER, SIEVE, SVM, TOPICS, TRAINING_ROWS)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _check_tables(manifest: Manifest) -> None:
    """Look up all that scoring will, so that a bad edit raises now and not in mid-scan."""
    for name in (*manifest.steps, *manifest.network_steps):
        STEPS[name]
    nested = (*manifest.never_below, *manifest.never_below.values())
    for name in (*manifest.labels, *manifest.classes, *nested):
        manifest.scores.index(name)
    if min(manifest.window, manifest.max_tokens) < 8:
        raise ValueError("the window is too small")
    for mode in manifest.modes.values():
        for table in filter(None, (mode.bias, mode.network_weight, mode.sieve_weight)):
            if any(set(table[language]) != set(manifest.scores) for language in LANGUAGES[:2]):
                raise ValueError("a mode's scores are not the model's")
            sum(value for values in table.values() for value in values.values())
        for limits in mode.exit_below.values():
            sum(limits.values(), sum(map(manifest.scores.index, limits)))
        needed = set(manifest.labels).difference(manifest.classes).union(*mode.thresholds.values())
        sum(mode.thresholds[language][label] for language in LANGUAGES for label in needed)


class ModelFolder:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = SHIPPED if path is None else Path(path)
        if not (self.path / MANIFEST).is_file():
            cause = f"it has no {MANIFEST}" if self.path.is_dir() else "there is no such folder"
            raise ModelError(f"{self.path} is not a model folder: {cause}.")
        try:
            fields = json.loads((self.path / MANIFEST).read_bytes())
            if fields["format"] > FORMAT:
                raise ModelError(
                    f"{self.path} is from a newer hatesieve (format {fields['format']}; this "
                    f"release reads up to {FORMAT}). Upgrade hatesieve to use it."
                )
            self.manifest = Manifest.from_fields(fields)
            _check_tables(self.manifest)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise self._damaged(f"{MANIFEST} cannot be read ({error!r})") from error
        for name, checksum in self.manifest.checksums.items():
            if _checksum(self.file(name)) != checksum:
                raise self._damaged(f"{name} does not match its checksum")

    def _damaged(self, cause: str) -> ModelError:
        return ModelError(
            f"The model folder {self.path} is damaged: {cause}. Copy or train it again."
        )

    def file(self, name: str) -> Path:
        if name not in self.manifest.checksums or not (self.path / name).is_file():
            raise self._damaged(f"{name} is missing")
        return self.path / name

    def training_rows(self) -> NDArray[np.uint64]:
        """The content hashes of every row that the model was trained on."""
        return np.load(self.file(TRAINING_ROWS))


def write_manifest(folder: Path, manifest: Manifest) -> None:
    present = [name for name in SEALED if (folder / name).exists()]
    sealed = replace(manifest, checksums={name: _checksum(folder / name) for name in present})
    (folder / MANIFEST).write_text(sealed.to_json(), "utf-8")
