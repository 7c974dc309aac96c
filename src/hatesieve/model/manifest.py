"""What a model folder says about itself. `docs/models.md` describes each field."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any

FORMAT = 3
PerLanguage = dict[str, dict[str, float]]


@dataclass(frozen=True, kw_only=True)
class Mode:
    """How one mode turns logits into scores and a label. Every table is by language, then score.

    A score is the sigmoid, or for classes the softmax, of
    `network_weight * network logit + sieve_weight * sieve logit + bias`.
    """

    network_weight: PerLanguage = field(default_factory=dict)
    sieve_weight: PerLanguage = field(default_factory=dict)
    bias: PerLanguage
    thresholds: PerLanguage
    # A window whose fast-mode scores are all below these keeps them, and skips the network.
    skip_below: PerLanguage = field(default_factory=dict)
    # For the network's first scores at its early exit, in order. A window leaves there if each
    # logit plus the sieve's is below its limit.
    exit_below: PerLanguage = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format: int = FORMAT
    name: str
    scores: list[str]
    targets: list[str]
    # The scores that are one choice, and so add up to 1.
    classes: list[str] = field(default_factory=list)
    # The label is the first of `labels` whose score reaches its threshold, else the likeliest of
    # the classes that have no threshold, else `otherwise`.
    labels: list[str]
    otherwise: str
    # Whether text in a language other than English and Arabic gets `unknown` for `otherwise`.
    says_unknown: bool = True
    positive: str
    never_below: dict[str, str]
    steps: list[str]
    network_steps: list[str]
    window: int
    max_tokens: int
    modes: dict[str, Mode]
    training: dict[str, Any]
    # By mode: values of `offensive`, and the Perspective TOXICITY that each stands for.
    toxicity_scale: dict[str, list[list[float]]] = field(default_factory=dict)
    checksums: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Manifest":
        modes = {name: Mode(**mode) for name, mode in fields["modes"].items()}
        return replace(cls(**fields), modes=modes)

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1, ensure_ascii=False) + "\n"
