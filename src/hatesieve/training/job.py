"""What a method is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from hatesieve.model.manifest import Manifest
from hatesieve.training.options import Options
from hatesieve.training.task import Labels, Rows, Task


@dataclass(frozen=True, kw_only=True)
class Job:
    """Each text is one prepared window. The method writes its files into `folder`."""

    task: Task
    training: Rows
    validation: Rows
    options: Options
    network_steps: Sequence[str]
    folder: Path
    checkpoints: Path
    say: Callable[[str], None]
    # Takes the share of the job that is done.
    progress: Callable[[float], None]


@dataclass(frozen=True, kw_only=True)
class Fitted:
    """Logits for rows that the model did not learn from, by "network" or "sieve", and their labels.

    `base` is a model whose scores follow the task's in the network's and the sieve's outputs.
    """

    logits: dict[str, np.ndarray]
    labels: Labels
    details: dict[str, Any] = field(default_factory=dict)
    max_tokens: int = 128
    # The method has drawn the line between two classes itself, at a logit of 0.
    has_boundary: bool = False
    base: Manifest | None = None
