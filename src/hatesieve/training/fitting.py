"""Train one model, by any method, from raw rows to a folder that scores; and its baseline."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from hatesieve.model.folder import TRAINING_ROWS, ModelFolder, write_manifest
from hatesieve.model.manifest import Manifest
from hatesieve.model.scorer import Calibration
from hatesieve.text.characters import UNSPACED
from hatesieve.text.language import ARABIC, ENGLISH, identify
from hatesieve.text.overlap import content_hashes
from hatesieve.text.steps import DEFAULT_STEPS, Preparer
from hatesieve.training.assessing import Tested, tested
from hatesieve.training.deciding import calibrated_manifest
from hatesieve.training.job import Fitted, Job
from hatesieve.training.linear import TfidfModel
from hatesieve.training.options import METHODS, Options
from hatesieve.training.preparing import as_windows, disguised_copies
from hatesieve.training.splitting import Split, sampled
from hatesieve.training.task import Rows, Task

_MULTILINGUAL = "FacebookAI/xlm-roberta-base"
_CHARACTERS_PER_TOKEN, _LONGEST_WINDOW = 4, 2000


@dataclass(frozen=True)
class _Reading:
    steps: Sequence[str]
    network_steps: Sequence[str]
    window: int


def _language_shares(rows: Rows) -> np.ndarray:
    texts = Preparer()([text[:500] for text in sampled(rows, 2000).texts])
    return np.bincount(identify(texts)[1], minlength=3) / len(texts)


def with_encoder(options: Options, rows: Rows, say: Callable[[str], None]) -> Options:
    """The options with the method's own encoder, or a multilingual one if that cannot read."""
    default = METHODS[options.method].encoder
    if options.encoder or not default:
        return options
    shares = _language_shares(rows)
    if options.method == "multitask":
        if shares[ARABIC] < 0.5:
            say(f"{default} is for Arabic. For these texts, name another with --encoder.")
    elif shares[ENGLISH] < 0.8:
        say(f"{default} is for English, so these texts get {_MULTILINGUAL}.")
        default = _MULTILINGUAL
    return replace(options, encoder=default)


def _reading(options: Options, rows: Rows) -> _Reading:
    window = options.window or min(_CHARACTERS_PER_TOKEN * options.max_tokens, _LONGEST_WINDOW)
    if options.steps is not None:
        return _Reading(options.steps, (), window)
    reading = _Reading(DEFAULT_STEPS, ("emoji", "squeeze"), window)
    if options.method == "adapt":
        shipped = ModelFolder().manifest
        reading = _Reading(shipped.steps, shipped.network_steps, shipped.window)
    elif options.harden and _language_shares(rows)[ENGLISH] > 0.9:
        reading = replace(reading, network_steps=("spelling", *reading.network_steps))
    steps = list(reading.steps)
    if options.method == "tfusion":
        steps.insert(steps.index("links"), "placeholders")
    unspaced = np.mean([bool(UNSPACED.search(text)) for text in rows.texts])
    if not METHODS[options.method].encoder and unspaced > 0.05:
        steps.insert(-1, "ideographs")
    return replace(reading, steps=steps)


def _hardened(options: Options, rows: Rows) -> Rows:
    return rows + disguised_copies(rows, options.seed) if options.harden else rows


def fit_model(
    task: Task,
    split: Split,
    options: Options,
    *,
    folder: Path,
    checkpoints: Path,
    say: Callable[[str], None],
    progress: Callable[[float], None],
) -> Manifest:
    """Empty `folder` and write the model there. It never sees the split's test rows."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    reading = _reading(options, split.training)
    training, validation = as_windows(
        task, _hardened(options, split.training), split.validation, reading.steps, reading.window
    )
    job = Job(
        task=task,
        training=training,
        validation=validation,
        options=options,
        network_steps=reading.network_steps,
        folder=folder,
        checkpoints=checkpoints,
        say=say,
        progress=progress,
    )
    fit = resolve_name(f"hatesieve.training.methods.{METHODS[options.method].fit}")
    manifest = calibrated_manifest(task, fit(job), **vars(reading))
    about = {
        "method": options.method,
        "variant": options.chosen_variant,
        "hardened": options.harden,
        "seed": options.seed,
        "training_rows": len(split.training),
        "validation_rows": len(split.validation),
    }
    manifest = replace(manifest, name=options.method, training=about | manifest.training)
    seen = content_hashes(split.training.texts + split.validation.texts)
    np.save(folder / TRAINING_ROWS, np.unique(seen))
    write_manifest(folder, manifest)
    return manifest


class Baseline:
    """TF-IDF on the same rows as a method, with its threshold chosen in the same way."""

    def __init__(self, task: Task, split: Split, options: Options) -> None:
        self._task, self._training_rows = task, len(split.training)
        self._prepare = Preparer(_reading(options, split.training).steps)
        # The linear methods learn from the validation rows too, and choose by cross-validation.
        pooled = not METHODS[options.method].encoder
        rows = _hardened(options, split.training)
        rows = rows + split.validation if pooled else rows
        self._model = TfidfModel(task, replace(rows, texts=self._prepare(rows.texts)))
        self.parameters = self._model.weights.shape[1] * len(task.labels)
        logits = self._model.out_of_fold_logits() if pooled else self._logits(split.validation)
        fitted = Fitted(
            logits={"sieve": logits}, labels=(rows if pooled else split.validation).labels
        )
        self._manifest = calibrated_manifest(task, fitted, steps=(), network_steps=(), window=0)

    def _logits(self, rows: Rows) -> np.ndarray:
        return self._model.logits(self._prepare(rows.texts))

    def run_on(self, rows: Rows) -> Tested:
        calibrated = Calibration(self._manifest, self._manifest.modes["default"])
        scores = calibrated(None, self._logits(rows), np.zeros(len(rows), np.intp))
        return tested(self._task, self._manifest, rows, scores, self._training_rows)
