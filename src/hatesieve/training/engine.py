"""The one training loop. A run that is killed resumes from its checkpoint with the same result."""

import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hatesieve.errors import InputError
from hatesieve.training.batches import Examples
from hatesieve.training.dropout import QuickDropout
from hatesieve.training.networks import Network


@dataclass(frozen=True, kw_only=True)
class Settings:
    epochs: int = 3
    learning_rate: float = 5e-5
    weight_decay: float = 0.01
    warmup_share: float = 0.05
    tokens_per_batch: int = 1024
    checks_per_epoch: int = 1
    patience: int = 3
    seed: int = 0
    # For the layers above the encoder, which start from nothing. By default, `learning_rate`.
    head_learning_rate: float | None = None
    most_rows_per_batch: int | None = None


@dataclass(frozen=True)
class Progress:
    step: int
    steps: int
    loss: float
    validation_losses: tuple[float, ...]


@dataclass
class _State:
    """How far a run has come; with the weights and optimisers, all that a checkpoint holds."""

    step: int = 0
    validation_losses: list[float] = field(default_factory=list)
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    def checks_since_best(self) -> int:
        losses = self.validation_losses
        return len(losses) - 1 - int(np.argmin(losses)) if losses else 0


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def _has_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is slower than float32, so ask for the real instructions."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))


def _logits(network: Network, examples: Examples, rows: list[int], exact: bool = False) -> Tensor:
    device = next(network.parameters()).device
    with torch.autocast(device.type, torch.bfloat16, enabled=not exact and _has_bfloat16(device)):
        return network(*examples.inputs(rows, device)).float()


@torch.no_grad()
def predict(network: Network, examples: Examples, *, exact: bool = False) -> NDArray[np.float32]:
    """Logits for every row, in order. `exact` keeps to float32 where bfloat16 would be faster."""
    network.eval()
    batches = examples.batches(2048, np.random.default_rng(0))
    logits = torch.cat([_logits(network, examples, rows, exact) for rows in batches])
    return logits.cpu().numpy()[np.argsort(np.concatenate(batches))]


def _optimisers(network: Network, settings: Settings) -> list[torch.optim.Optimizer]:
    """AdamW, and sparse updates for the vocabulary, of which a batch touches very little."""
    tables = [m for m in network.modules() if type(m) is nn.Embedding and m.weight.requires_grad]
    vocabulary = max(tables, key=lambda table: table.num_embeddings, default=None)
    optimisers: list[torch.optim.Optimizer] = []
    if vocabulary is not None:
        vocabulary.sparse = True
        optimisers.append(torch.optim.SparseAdam([vocabulary.weight]))
    encoder: list[nn.Parameter] = []
    head: list[nn.Parameter] = []
    for name, parameter in network.named_parameters():
        if parameter.requires_grad and (vocabulary is None or parameter is not vocabulary.weight):
            in_head = settings.head_learning_rate and not name.startswith("encoder.")
            (head if in_head else encoder).append(parameter)
    groups: list[dict[str, Any]] = [
        {"params": encoder},
        {"params": head, "peak": settings.head_learning_rate},
    ]
    groups = [group for group in groups if group["params"]]
    return [torch.optim.AdamW(groups, weight_decay=settings.weight_decay, fused=True), *optimisers]


def _share_of_peak_rate(step: int, steps: int, settings: Settings) -> float:
    warmup = max(1.0, settings.warmup_share * steps)
    return min((step + 1) / warmup, (steps - step) / max(1.0, steps - warmup))


def _changing_weights(network: Network) -> dict[str, Tensor]:
    """Frozen weights are left out of checkpoints: a vocabulary alone can take 700 MB."""
    frozen = {name for name, weight in network.named_parameters() if not weight.requires_grad}
    return {name: weight for name, weight in network.state_dict().items() if name not in frozen}


def run_fingerprint(training: Examples, validation: Examples, settings: Settings) -> str:
    chosen = {name: value for name, value in asdict(settings).items() if value is not None}
    return f"{chosen} {training.fingerprint()} {validation.fingerprint()}"


class _Checkpoint:
    def __init__(
        self, path: Path, run: str, network: Network, optimisers: list[torch.optim.Optimizer]
    ) -> None:
        self._path, self._run, self._network, self._optimisers = path, run, network, optimisers

    def restore(self) -> _State:
        if not self._path.exists():
            return _State()
        saved = torch.load(self._path, map_location="cpu", weights_only=True)
        if saved["run"] != self._run:
            raise InputError(
                f"{self._path} belongs to a run with other data or settings. Delete it to start "
                "afresh."
            )
        weights, *states = saved["parts"]
        self._network.load_state_dict(weights, strict=False)
        for optimiser, state in zip(self._optimisers, states, strict=True):
            optimiser.load_state_dict(state)
        return _State(**saved["state"])

    def save(self, state: _State) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = self._path.with_name(self._path.name + ".part")
        parts = [_changing_weights(self._network), *(o.state_dict() for o in self._optimisers)]
        torch.save({"run": self._run, "parts": parts, "state": vars(state)}, unfinished)
        unfinished.replace(self._path)


def _validate(network: Network, validation: Examples, state: _State) -> None:
    logits, labels = (
        torch.from_numpy(predict(network, validation)),
        torch.from_numpy(validation.labels),
    )
    device = next(network.parameters()).device
    state.validation_losses.append(network.validation_loss(logits.to(device), labels.to(device)))
    if state.checks_since_best() == 0:
        weights = _changing_weights(network)
        state.best_weights = {name: weight.to("cpu", copy=True) for name, weight in weights.items()}


def train(
    network: Network,
    training: Examples,
    validation: Examples,
    settings: Settings,
    *,
    checkpoint: Path,
    seconds_between_checkpoints: float = 120,
    report: Callable[[Progress], None] = lambda progress: None,
) -> list[float]:
    """Train in place and keep the weights with the lowest validation loss. Returns those losses."""
    if not len(training) or not len(validation):
        raise InputError("Training needs both training rows and validation rows.")
    device = best_device()
    network.to(device)
    optimisers = _optimisers(network, settings)
    random = np.random.default_rng(settings.seed)
    batches = [
        b
        for _ in range(settings.epochs)
        for b in training.batches(settings.tokens_per_batch, random, settings.most_rows_per_batch)
    ]
    # One divisor for every batch, so that a row weighs the same whatever its length.
    rows_per_batch = settings.epochs * len(training) / len(batches)
    steps_between_checks = math.ceil(len(batches) / settings.epochs / settings.checks_per_epoch)
    run = run_fingerprint(training, validation, settings)
    saved = _Checkpoint(checkpoint, run, network, optimisers)
    dense = [weight for group in optimisers[0].param_groups for weight in group["params"]]
    state, saved_at = saved.restore(), time.monotonic()

    while state.step < len(batches) and state.checks_since_best() < settings.patience:
        network.train()
        seed = settings.seed * 1_000_003 + state.step  # Dropout repeats after a resume.
        torch.manual_seed(seed)
        rows = batches[state.step]
        labels = torch.from_numpy(training.labels[rows]).to(device)
        with QuickDropout(seed):
            loss = network.loss(_logits(network, training, rows), labels)
        (loss / rows_per_batch).backward()
        nn.utils.clip_grad_norm_(dense, 1.0, foreach=True)
        share = _share_of_peak_rate(state.step, len(batches), settings)
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = share * group.get("peak", settings.learning_rate)
            optimiser.step()
            optimiser.zero_grad()
        state.step += 1
        checking = state.step % steps_between_checks == 0 or state.step == len(batches)
        if checking:
            _validate(network, validation, state)
        if checking or time.monotonic() - saved_at >= seconds_between_checkpoints:
            saved.save(state)
            saved_at = time.monotonic()
        report(
            Progress(
                state.step, len(batches), loss.item() / len(rows), tuple(state.validation_losses)
            )
        )

    network.load_state_dict(state.best_weights, strict=False)
    network.to("cpu").eval()
    return state.validation_losses
