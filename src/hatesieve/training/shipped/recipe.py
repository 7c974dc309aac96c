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
from hatesieve.training.shipped.early_exit import EarlyExitNetwork, add_exit
from hatesieve.training.shipped.llm_labels import with_llm_labels
from hatesieve.training.shipped.mix import draw_mix
from hatesieve.training.shipped.modes import LABELS, ModeFitter, calibration_rows
from hatesieve.training.shipped.results import measured_sections
from hatesieve.training.shipped.samples import (
    DERIVED,
    EDITED,
    FRAMED,
    SCORES,
    TARGETS,
    Sample,
    load_samples,
)
from hatesieve.training.shipped.sieve import fit_sieve
from hatesieve.training.shipped.toxicity_scale import fit_toxicity_scale
from hatesieve.training.shipped.transformer import (
    ENCODER,
    EXIT_LAYER,
    LAYERS,
    MAX_TOKENS,
    NETWORK_STEPS,
    PASSES,
    train_pass,
    untrained_transformer,
)

WINDOW = 280
_PARITY_ROWS = 300
_READING: dict[str, Any] = {"steps": NETWORK_STEPS, "max_tokens": MAX_TOKENS}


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
        name="hatesieve-3",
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
            "exit_layer": EXIT_LAYER,
            "teacher": teacher.TEACHER,
            "minor_teacher": DETOXIFY,
            "settings": {name: asdict(settings) for name, settings in PASSES.items()},
            "corpora": used,
            "derived_rows": drawn[DERIVED],
            "edited_rows": seen[EDITED],
            "framed_rows": seen[FRAMED],
            "export_difference": parity,
        },
    )


def _export(
    network: Network, tokenizer: Tokenizer, folder: Path, validation: Sequence[Sample]
) -> dict[str, float]:
    """Returns how far the int8 network is from PyTorch's."""
    sample = [row.text for row in validation[:: len(validation) // _PARITY_ROWS + 1]]
    return export_network(network, tokenizer, folder, prepared=sample, **_READING)


def _runtime(folder: Path) -> OnnxNetwork:
    return OnnxNetwork(folder / NETWORK, folder / TOKENIZER, **_READING)


def finish_model(
    network: EarlyExitNetwork,
    tokenizer: Tokenizer,
    built: Path,
    *,
    corpus_rows: Sequence[Sample],
    training: Sequence[Sample],
    mix: Sequence[Sample],
    validation: Sequence[Sample],
    say: Callable[[str], None],
) -> None:
    """All that follows the transformer's training."""
    say("Exporting the transformer.")
    rows = calibration_rows(validation, WINDOW)
    texts = [row.text for row in rows]
    parity = _export(network, tokenizer, built, validation)
    add_exit(built / NETWORK)
    runtime = _runtime(built)
    say("Fitting the sieve.")
    fit_sieve(training, runtime, built / SIEVE, WINDOW)

    say(f"Calibrating on {len(rows):,} validation rows.")
    manifest = uncalibrated_manifest(training, mix, parity)
    final, at_exit = (
        runtime.logits(texts, allowed_cores(), [limit]) for limit in (-np.inf, np.inf)
    )
    fitter = ModeFitter(manifest, rows, final, at_exit, Sieve(built / SIEVE).score_logits(texts))
    manifest = replace(manifest, modes=fitter.fit())
    hashes = [sample.content_hash for sample in corpus_rows]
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
    corpus_rows, validation = load_samples()
    broad = draw_mix(corpus_rows, "broad")
    network, tokenizer = untrained_transformer(broad)

    def run_pass(trained: Network, name: str, mix: Sequence[Sample]) -> None:
        say(f"Training the transformer on {len(mix):,} rows: the {name} pass.")
        train_pass(trained, tokenizer, name, mix, validation, work=work, report=report)

    def student() -> OnnxNetwork:
        _export(network, tokenizer, work / "student", validation)
        return _runtime(work / "student")

    run_pass(network, "broad", broad)
    if not teacher.SCORES_FILE.exists():
        say("Training the teacher, and labelling with it.")
        trained = teacher.train_teacher(corpus_rows, validation, work / "teacher", report)
        teacher.store_scores(corpus_rows, trained, student())
    training = teacher.with_lessons(corpus_rows)
    taught = draw_mix(training, "taught")
    run_pass(network, "taught", taught)
    training = with_llm_labels(training)
    focused = draw_mix(training, "focused", student())
    exiting = EarlyExitNetwork(network, EXIT_LAYER)
    run_pass(exiting, "focused", focused)
    finish_model(
        exiting,
        tokenizer,
        work / "model",
        corpus_rows=corpus_rows,
        training=training,
        mix=broad + taught + focused,
        validation=validation,
        say=say,
    )
    install(work / "model", folder)
