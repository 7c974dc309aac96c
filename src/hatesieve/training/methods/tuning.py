"""Fine-tune a method's network on the engine, with settings that suit the job, and export it."""

from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import PreTrainedModel

from hatesieve.detector import allowed_cores
from hatesieve.model.folder import NETWORK, TOKENIZER
from hatesieve.model.network import OnnxNetwork
from hatesieve.model.topics import Topics
from hatesieve.text.steps import Preparer
from hatesieve.training.batches import Examples
from hatesieve.training.engine import Settings, run_fingerprint, train
from hatesieve.training.export import export_network
from hatesieve.training.job import Fitted, Job
from hatesieve.training.networks import Network, freeze_lower_layers, load_encoder
from hatesieve.training.options import Options
from hatesieve.training.task import Rows

_INT8_TOLERANCE, _PARITY_ROWS = 0.01, 100
# A larger vocabulary is mostly other languages', and would fill the memory with optimiser state.
_LARGEST_TRAINED_VOCABULARY = 150_000
_TRAINING_SHARE = 0.85
# XLM-R learns slowly, and a higher rate does not make up for it.
_USUAL_STEPS, _XLM_R_STEPS = 700, 1750


def job_encoder(job: Job) -> tuple[PreTrainedModel, Tokenizer]:
    torch.manual_seed(job.options.seed)
    encoder, tokenizer = load_encoder(str(job.options.encoder))
    vocabulary = encoder.get_input_embeddings()
    vocabulary.requires_grad_(vocabulary.num_embeddings <= _LARGEST_TRAINED_VOCABULARY)
    if job.options.freeze_encoder:
        encoder.requires_grad_(False)
    elif job.options.frozen_layers:
        freeze_lower_layers(encoder, job.options.frozen_layers)
    return encoder, tokenizer


def _steps(options: Options, config: object) -> int:
    chosen = options.learning_rate or options.freeze_encoder
    slow = getattr(config, "model_type", None) == "xlm-roberta"
    return _XLM_R_STEPS if slow and not chosen else _USUAL_STEPS


def _settings(
    options: Options, training: Examples, *, width: int, head_rate: float, steps: int
) -> Settings:
    """Few rows get small batches and more epochs, a narrow encoder a higher rate, and a run that
    is longer than usual a lower one."""
    rows = len(training)
    batch_size = options.batch_size or int(np.clip(rows // 50, 4, 32))
    longest = max(map(len, training.token_ids))
    rate = options.learning_rate or min(1e-4 * (384 / width) ** 1.5, 2e-3)
    epochs, usual_epochs = (
        options.epochs or int(np.clip(round(count * batch_size / rows), 2, 10))
        for count in (steps, _USUAL_STEPS)
    )
    return Settings(
        epochs=epochs,
        learning_rate=rate * (usual_epochs / epochs) ** 0.5,
        head_learning_rate=options.head_learning_rate or max(head_rate, rate),
        weight_decay=options.weight_decay,
        warmup_share=0.08,
        tokens_per_batch=batch_size * longest,
        most_rows_per_batch=batch_size,
        seed=options.seed,
    )


@dataclass(frozen=True)
class Tuned:
    """A trained network's tokenizer and facts."""

    job: Job
    tokenizer: Tokenizer
    topics: Topics | None
    max_tokens: int
    details: dict[str, Any]

    def export(self, network: Network) -> Callable[[Rows], np.ndarray]:
        """Write the network into the folder. Returns what computes its outputs from there."""
        job = self.job
        reading: dict[str, Any] = {
            "steps": job.network_steps,
            "max_tokens": self.max_tokens,
            "topics": self.topics,
        }
        differences = export_network(
            network,
            self.tokenizer,
            job.folder,
            prepared=job.validation.texts[:_PARITY_ROWS],
            int8_tolerance=_INT8_TOLERANCE,
            **reading,
        )
        stored = "int8" if differences["int8"] <= _INT8_TOLERANCE else "float32"
        self.details["choices"] |= {
            "stored as": stored,
            "difference from PyTorch": differences[stored],
        }
        runtime = OnnxNetwork(job.folder / NETWORK, job.folder / TOKENIZER, **reading)
        return lambda rows: runtime.logits(rows.texts, allowed_cores())

    def fitted(self, network: Network) -> Fitted:
        validation = self.job.validation
        return Fitted(
            logits={"network": self.export(network)(validation)},
            labels=validation.labels,
            details=self.details,
            max_tokens=self.max_tokens,
        )


def tune(
    job: Job,
    network: Network,
    tokenizer: Tokenizer,
    *,
    topics: Topics | None = None,
    head_rate: float = 5e-4,
    settings: Settings | None = None,
) -> Tuned:
    """Train in place. A finished or broken run of the same network and rows is picked up."""
    options, config = job.options, getattr(getattr(network, "encoder", None), "config", None)
    # RoBERTa's first two positions are not for tokens.
    max_tokens = min(options.max_tokens, getattr(config, "max_position_embeddings", 514) - 2)
    prepare = Preparer(job.network_steps)
    training, validation = (
        Examples.encode(prepare(rows.texts), rows.labels, tokenizer, max_tokens, topics)
        for rows in (job.training, job.validation)
    )
    buffers = [buffer.tolist() for buffer in network.buffers()]
    frozen = options.freeze_encoder or options.frozen_layers or False
    identity = repr((options.encoder, frozen, options.variant, network, buffers))

    def checkpoint(settings: Settings) -> Path:
        run = sha256((identity + run_fingerprint(training, validation, settings)).encode())
        return job.checkpoints / f"{run.hexdigest()[:16]}.pt"

    if settings is None:
        width = getattr(config, "hidden_size", 0)
        usual, suited = (
            _settings(options, training, width=width, head_rate=head_rate, steps=steps)
            for steps in (_USUAL_STEPS, _steps(options, config))
        )
        # Up to release 0.4.0 every encoder got the usual steps, and a run of then must resume.
        settings = usual if usual == suited or checkpoint(usual).exists() else suited
    losses = train(
        network,
        training,
        validation,
        settings,
        checkpoint=checkpoint(settings),
        report=lambda now: job.progress(_TRAINING_SHARE * now.step / now.steps),
    )
    details = {
        "encoder": options.encoder if config else None,
        "parameters": sum(weight.numel() for weight in network.parameters()),
        "choices": {
            "epochs": len(losses),
            "best epoch": int(np.argmin(losses)) + 1,
            "batch size": settings.most_rows_per_batch,
            "learning rate": float(f"{settings.learning_rate:.2g}"),
        },
    }
    return Tuned(job, tokenizer, topics, max_tokens, details)
