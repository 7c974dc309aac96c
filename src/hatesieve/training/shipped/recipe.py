"""Build the shipped model from the public corpora. Each stage resumes from the work folder."""

import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from hatesieve.corpora import corpus
from hatesieve.detector import allowed_cores
from hatesieve.model.folder import CARD, NETWORK, SIEVE, TOKENIZER, TRAINING_ROWS, write_manifest
from hatesieve.model.manifest import Manifest
from hatesieve.model.network import OnnxNetwork
from hatesieve.model.sieve import Sieve
from hatesieve.text.steps import DEFAULT_STEPS
from hatesieve.training.engine import Progress
from hatesieve.training.export import export_network
from hatesieve.training.shipped.card import model_card
from hatesieve.training.shipped.mix import draw_mix
from hatesieve.training.shipped.modes import LABELS, ModeFitter, calibration_rows
from hatesieve.training.shipped.samples import SCORES, TARGETS, Sample, label_array, load_samples
from hatesieve.training.shipped.teacher import TEACHER
from hatesieve.training.shipped.toxicity_scale import fit_toxicity_scale
from hatesieve.training.shipped.transformer import (
    ENCODER,
    FINISH_SETTINGS,
    LAYERS,
    MAX_TOKENS,
    NETWORK_STEPS,
    SETTINGS,
    train_transformer,
)
from hatesieve.training.sieve import train_sieve

WINDOW = 280
MIX_SCALE = 1.1
_SIEVE_WEIGHTS = {"osact4": 10.0, "osact5": 10.0, "derived": 0.7}
_PARITY_ROWS = 300


def fit_sieve(training: Sequence[Sample], mix: Sequence[Sample], folder: Path) -> None:
    """The sieve is cheap, so it sees every training row as well as the derived ones."""
    rows = [*training, *(sample for sample in mix if sample.corpus == "derived")]
    weights = np.array([_SIEVE_WEIGHTS.get(row.corpus, 1.0) for row in rows])
    train_sieve(
        [row.text for row in rows],
        label_array(rows),
        weights,
        folder / SIEVE,
        score_count=len(SCORES),
    )


def uncalibrated_manifest(
    training: Sequence[Sample], mix: Sequence[Sample], parity: dict[str, float]
) -> Manifest:
    seen, drawn = (Counter(sample.corpus for sample in rows) for rows in (training, mix))
    corpora = {
        name: {
            "source": corpus(name).source,
            "licence": corpus(name).licence,
            "rows": count,
            "drawn": drawn[name],
        }
        for name, count in seen.items()
    }
    return Manifest(
        name="hatesieve-1",
        scores=list(SCORES),
        targets=list(TARGETS),
        labels=list(LABELS),
        otherwise="clean",
        positive="hate",
        never_below={"offensive": "hate"},
        steps=list(DEFAULT_STEPS),
        network_steps=list(NETWORK_STEPS),
        window=WINDOW,
        max_tokens=MAX_TOKENS,
        modes={},
        training={
            "encoder": ENCODER,
            "layers": LAYERS,
            "teacher": TEACHER,
            "settings": [asdict(SETTINGS), asdict(FINISH_SETTINGS)],
            "corpora": corpora,
            "derived_rows": drawn["derived"],
            "export_difference": parity,
        },
    )


def build_model(
    folder: Path, work: Path, *, say: Callable[[str], None], report: Callable[[Progress], None]
) -> None:
    """`folder` is written last, and only once the whole model is ready."""
    say("Reading the corpora.")
    training, validation = load_samples()
    main, finish = (
        draw_mix(training, window=WINDOW, scale=MIX_SCALE, finish=last) for last in (False, True)
    )
    mix = main + finish
    say(f"Training the transformer on {len(main):,} rows, then {len(finish):,} more.")
    network, tokenizer = train_transformer(main, finish, validation, work=work, report=report)

    say("Exporting it, and fitting the sieve.")
    built = work / "model"
    rows = calibration_rows(validation, WINDOW)
    texts = [row.text for row in rows]
    sample = texts[:: len(texts) // _PARITY_ROWS + 1]
    parity = export_network(
        network, tokenizer, built, prepared=sample, steps=NETWORK_STEPS, max_tokens=MAX_TOKENS
    )
    fit_sieve(training, mix, built)

    say(f"Calibrating on {len(rows):,} validation rows.")
    runtime = OnnxNetwork(
        built / NETWORK, built / TOKENIZER, steps=NETWORK_STEPS, max_tokens=MAX_TOKENS
    )
    manifest = uncalibrated_manifest(training, mix, parity)
    logits = runtime.logits(texts, allowed_cores()), Sieve(built / SIEVE).score_logits(texts)
    manifest = replace(manifest, modes=ModeFitter(manifest, rows, *logits).fit())
    np.save(built / TRAINING_ROWS, np.unique(np.array([s.content_hash for s in training], "<u8")))
    (built / CARD).write_text(model_card(manifest), "utf-8")
    write_manifest(built, manifest)
    scales = {mode: fit_toxicity_scale(built, mode) for mode in manifest.modes}
    write_manifest(built, replace(manifest, toxicity_scale=scales))
    shutil.copytree(built, folder, dirs_exist_ok=True)
