"""What a user can choose about a model, and the methods to choose from."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

from hatesieve.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Method:
    """`fit` names a function in `methods/`. The first variant is the default."""

    fit: str
    encoder: str = ""
    variants: Sequence[str] = ()
    options: Sequence[str] = ()


METHODS = {
    "adapt": Method(fit="adapt:fit"),
    "ota": Method(
        fit="ota:fit",
        encoder="FacebookAI/roberta-base",
        variants=("published", "attended", "attention", "baseline"),
        options=("ontology",),
    ),
    "one-class": Method(
        fit="one_class:fit",
        encoder="google-bert/bert-base-uncased",
        variants=("bilstm", "lstm", "cnn", "pooled"),
        options=("two_class", "positives_only", "nu"),
    ),
    "multitask": Method(
        fit="multitask:fit",
        encoder="UBC-NLP/MARBERTv2",
        variants=("bigru", "gru", "bilstm", "lstm"),
    ),
    "tfusion": Method(
        fit="tfusion:fit",
        encoder="distilbert/distilbert-base-uncased",
        variants=("fused", "topics", "encoder"),
        options=("search",),
    ),
    "plain": Method(fit="plain:fit", encoder="distilbert/distilbert-base-uncased"),
    "ngrams": Method(fit="ngrams:fit"),
}
_FOR_ANY_METHOD = ("method", "variant", "harden", "seed", "steps", "window")
_FOR_AN_ENCODER = (
    "encoder", "epochs", "learning_rate", "head_learning_rate", "weight_decay", "batch_size",
    "max_tokens", "freeze_encoder", "frozen_layers",
)  # fmt: skip
_ABOVE_ZERO = ("epochs", "learning_rate", "head_learning_rate", "batch_size", "frozen_layers", "nu")
# The most characters whose n-grams the sieve can sum, and the fewest that a folder may have.
_WINDOWS = range(8, 2501)


@dataclass(frozen=True, kw_only=True)
class Options:
    """None leaves a choice to the method, the encoder and the amount of data.

    `docs/training.md` describes each.
    """

    method: str = "adapt"
    variant: str | None = None
    harden: bool = False
    seed: int = 0
    steps: Sequence[str] | None = None
    window: int | None = None
    encoder: str | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    head_learning_rate: float | None = None
    weight_decay: float = 0.01
    batch_size: int | None = None
    max_tokens: int = 128
    freeze_encoder: bool = False
    frozen_layers: int | None = None
    ontology: str | os.PathLike[str] | None = None
    two_class: bool = False
    positives_only: bool = False
    nu: float | None = None
    search: bool = True

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(
                f"There is no method {self.method!r}. There are: {', '.join(METHODS)}."
            )
        variants = METHODS[self.method].variants
        if self.variant not in (None, *variants):
            raise InputError(
                f"{self.method} has no variant {self.variant!r}. "
                f"It has: {', '.join(variants) or 'none'}."
            )
        for name in _ABOVE_ZERO:
            if (value := getattr(self, name)) is not None and not value > 0:
                raise InputError(f"{_flag(name)} must be above 0, not {value}.")
        if (self.nu or 0) >= 1 or self.seed < 0 or self.max_tokens < 8:
            raise InputError("--nu must be below 1, --seed at least 0, --max-tokens at least 8.")
        if self.window not in (None, *_WINDOWS):
            raise InputError(f"A window has {_WINDOWS[0]} to {_WINDOWS[-1]:,} characters.")
        if self.method == "adapt" and (self.steps or self.window):
            raise InputError("adapt reads text as the shipped model does: its steps and window.")

    @property
    def chosen_variant(self) -> str:
        return self.variant or next(iter(METHODS[self.method].variants), "")

    def identity(self) -> dict[str, Any]:
        """For the keys of stored work, which an option that is newer and unset must not change."""
        chosen = asdict(self)
        if self.frozen_layers is None:
            del chosen["frozen_layers"]
        return chosen

    def unused(self) -> list[str]:
        """The flags that were given, and that the method has no use for."""
        method = METHODS[self.method]
        used = (*_FOR_ANY_METHOD, *method.options, *(_FOR_AN_ENCODER if method.encoder else ()))
        given = (field.name for field in fields(self) if getattr(self, field.name) != field.default)
        return [_flag(name) for name in given if name not in used]


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
