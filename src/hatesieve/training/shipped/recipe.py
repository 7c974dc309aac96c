"""Build the shipped model from the public corpora. Each stage resumes from the work folder."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from hatesieve.corpora import corpora, corpus
from hatesieve.detector import allowed_cores
from hatesieve.model.folder import CARD, NETWORK, SIEVE, TOKENIZER, TRAINING_ROWS, write_manifest
from hatesieve.model.manifest import Manifest
from hatesieve.model.network import OnnxNetwork
from hatesieve.model.sieve import Sieve
from hatesieve.text.steps import DEFAULT_STEPS
from hatesieve.training.engine import Progress
from hatesieve.training.export import export_network
from hatesieve.training.networks import Network
from hatesieve.training.output import install
from hatesieve.training.shipped import teacher
from hatesieve.training.shipped.card import model_card
from hatesieve.training.shipped.detoxify import DETOXIFY
from hatesieve.training.shipped.mix import draw_mix
from hatesieve.training.shipped.modes import LABELS, ModeFitter, calibration_rows
from hatesieve.training.shipped.results import measured_sections
from hatesieve.training.shipped.samples import (
    DERIVED,
    EDITED,
    SCORES,
    TARGETS,
    Sample,
    load_samples,
)
from hatesieve.training.shipped.sieve import fit_sieve
from hatesieve.training.shipped.toxicity_scale import fit_toxicity_scale
from hatesieve.training.shipped.transformer import (
    ENCODER,
    LAYERS,
    MAX_TOKENS,
    NETWORK_STEPS,
    PASSES,
    train_pass,
    untrained_transformer,
)

WINDOW = 280
_PARITY_ROWS = 300


def uncalibrated_manifest(
    training: Sequence[Sample], mix: Sequence[Sample], parity: dict[str, float]
) -> Manifest:
    seen, drawn = (Counter(sample.corpus for sample in rows) for rows in (training, mix))
    used = {
        name: {
            "source": corpus(name).source,
            "licence": corpus(name).licence,
            "rows": count,
            "drawn": drawn[name],
        }
        for name, count in seen.items()
        if name in corpora()
    }
    return Manifest(
        name="hatesieve-2",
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
            "teacher": teacher.TEACHER,
            "minor_teacher": DETOXIFY,
            "settings": {name: asdict(settings) for name, settings in PASSES.items()},
            "corpora": used,
            "derived_rows": drawn[DERIVED],
            "edited_rows": seen[EDITED],
            "export_difference": parity,
        },
    )


def exported(
    network: Network, tokenizer: Tokenizer, folder: Path, validation: Sequence[Sample]
) -> tuple[OnnxNetwork, dict[str, float]]:
    """The int8 network, and how far it is from PyTorch's."""
    sample = [row.text for row in validation[:: len(validation) // _PARITY_ROWS + 1]]
    reading: dict[str, Any] = {"steps": NETWORK_STEPS, "max_tokens": MAX_TOKENS}
    parity = export_network(network, tokenizer, folder, prepared=sample, **reading)
    return OnnxNetwork(folder / NETWORK, folder / TOKENIZER, **reading), parity


def finish_model(
    network: Network,
    tokenizer: Tokenizer,
    built: Path,
    *,
    training: Sequence[Sample],
    mix: Sequence[Sample],
    validation: Sequence[Sample],
    say: Callable[[str], None],
) -> None:
    """All that follows the transformer's training."""
    say("Exporting the transformer.")
    rows = calibration_rows(validation, WINDOW)
    texts = [row.text for row in rows]
    runtime, parity = exported(network, tokenizer, built, validation)
    say("Fitting the sieve.")
    fit_sieve(training, runtime, built / SIEVE, WINDOW)

    say(f"Calibrating on {len(rows):,} validation rows.")
    manifest = uncalibrated_manifest(training, mix, parity)
    logits = runtime.logits(texts, allowed_cores()), Sieve(built / SIEVE).score_logits(texts)
    manifest = replace(manifest, modes=ModeFitter(manifest, rows, *logits).fit())
    hashes = [sample.content_hash for sample in training if sample.corpus != EDITED]
    np.save(built / TRAINING_ROWS, np.unique(np.array(hashes, "<u8")))
    write_manifest(built, manifest)
    scales = {mode: fit_toxicity_scale(built, mode) for mode in manifest.modes}
    write_manifest(built, replace(manifest, toxicity_scale=scales))
    say("Measuring it for its card.")
    (built / CARD).write_text(model_card(manifest, measured_sections(built)), "utf-8")


def build_model(
    folder: Path, work: Path, *, say: Callable[[str], None], report: Callable[[Progress], None]
) -> None:
    """`folder` is written last, and only once the whole model is ready."""
    say("Reading the corpora.")
    training, validation = load_samples()
    broad = draw_mix(training, "broad")
    network, tokenizer = untrained_transformer(broad)
    say(f"Training the transformer on {len(broad):,} rows.")
    train_pass(network, tokenizer, "broad", broad, validation, work=work, report=report)
    if not teacher.SCORES_FILE.exists():
        say("Training the teacher, and labelling with it.")
        student, _ = exported(network, tokenizer, work / "student", validation)
        trained = teacher.train_teacher(training, validation, work / "teacher", report)
        teacher.store_scores(training, trained, student)
    taught = teacher.with_lessons(training)
    second = draw_mix(taught, "taught")
    say(f"Training the transformer on {len(second):,} rows more, with the teacher's labels.")
    train_pass(network, tokenizer, "taught", second, validation, work=work, report=report)
    finish_model(
        network,
        tokenizer,
        work / "model",
        training=taught,
        mix=broad + second,
        validation=validation,
        say=say,
    )
    install(work / "model", folder)
