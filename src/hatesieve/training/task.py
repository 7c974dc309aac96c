"""What a model is to learn, and the rows that it learns from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256

import numpy as np
from numpy.typing import NDArray

from hatesieve.errors import InputError
from hatesieve.evaluation.labelled import evident_positives, is_harmless, label_key, score_named
from hatesieve.labelling import UNKNOWN

MOST_CLASSES = 100
Labels = NDArray[np.float32]


@dataclass(frozen=True, kw_only=True)
class Task:
    """One of several classes, or a yes or no for each output. The gravest output comes first."""

    outputs: list[str]
    exclusive: bool
    positive: str
    otherwise: str
    never_below: dict[str, str] = field(default_factory=dict)

    @property
    def is_binary(self) -> bool:
        return self.exclusive and len(self.outputs) == 2

    @property
    def labels(self) -> list[str]:
        return [name for name in self.outputs if name != self.otherwise]


@dataclass(frozen=True)
class Rows:
    """`labels` is (rows, outputs), with NaN for "not labelled". `ids` are rows' numbers."""

    texts: list[str]
    labels: Labels
    ids: NDArray[np.intp]

    def __len__(self) -> int:
        return len(self.texts)

    def __add__(self, other: "Rows") -> "Rows":
        labels, ids = np.vstack([self.labels, other.labels]), np.append(self.ids, other.ids)
        return Rows(self.texts + other.texts, labels, ids)

    def take(self, chosen: Sequence[int] | np.ndarray) -> "Rows":
        """The rows at these places, or where this mask is true."""
        at = np.arange(len(self))[chosen]
        return Rows([self.texts[row] for row in at.tolist()], self.labels[at], self.ids[at])

    def fingerprint(self) -> str:
        return sha256(ascii(self.texts).encode() + self.labels.tobytes()).hexdigest()


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name[:30]!r} ({count:,})" for name, count in counts.most_common(15))


def _named(wanted: Sequence[str], names: Sequence[str]) -> list[str]:
    by_key = {label_key(name): name for name in names}
    return [by_key[label_key(name)] for name in wanted if label_key(name) in by_key]


def class_task(
    values: Sequence[str], positive: Sequence[str] = (), *, binary: bool = False
) -> tuple[Task, Labels]:
    """The task of one column. With `binary`, the positive classes stand against all the rest."""
    counts = Counter(values)
    if len(counts) == 1:
        raise InputError(f"Every row has the label {_listed(counts)}. Training needs two classes.")
    if len(counts) > MOST_CLASSES:
        raise InputError(
            f"The label column has {len(counts):,} different values, and the limit is "
            f"{MOST_CLASSES} classes. Is it the right column?"
        )
    rarest_first = sorted(counts, key=lambda name: (counts[name], name))
    chosen = _named(positive, rarest_first)
    if len(chosen) < len(positive) or set(chosen) == set(counts):
        raise InputError(f"--positive must name some of the labels, not all: {_listed(counts)}.")
    chosen = chosen or evident_positives(rarest_first, None)
    if binary and len(counts) > 2:
        if not chosen:
            raise InputError(f"Name the class to learn with --positive: {_listed(counts)}.")
        name = " or ".join(chosen)
        return class_task([name if value in chosen else f"not {name}" for value in values], [name])
    # "no" also starts some ordinary words, so the commonest such class is taken.
    harmless = [name for name in rarest_first if is_harmless(name) and name not in chosen][-1:]
    outputs = list(dict.fromkeys([*chosen, *(n for n in rarest_first if n not in harmless)]))
    outputs += harmless
    otherwise = outputs[-1] if harmless or len(outputs) == 2 else UNKNOWN
    task = Task(outputs=outputs, exclusive=True, positive=outputs[0], otherwise=otherwise)
    places = {name: place for place, name in enumerate(outputs)}
    return task, np.eye(len(outputs), dtype=np.float32)[[places[value] for value in values]]


def _yes_or_no(name: str, values: Sequence[str], positive: Sequence[str]) -> Labels:
    counts = Counter(filter(None, values))
    yes = _named(positive, list(counts)) or evident_positives(list(counts), score_named(name))
    if not yes and len(counts) == 2:
        yes = [value for value in counts if not is_harmless(value)]
    if len(counts) < 2:
        raise InputError(f"The column {name!r} needs two classes, and has: {_listed(counts)}.")
    if not 0 < len(yes) < len(counts):
        raise InputError(
            "With several --label columns, each is a yes or a no. Say with --positive which "
            f"values of {name!r} mean yes: {_listed(counts)}."
        )
    return np.array([value in yes if value else np.nan for value in values], np.float32)


def label_task(
    columns: Mapping[str, Sequence[str]], positive: Sequence[str] = ()
) -> tuple[Task, Labels]:
    """The task of several yes-or-no columns. `positive` may name a column, or values for yes."""
    known = [*columns, *{value for values in columns.values() for value in values}]
    for name in positive:
        if not _named([name], known):
            raise InputError(f"--positive {name!r} is neither a label column nor a value in one.")
    labels = {name: _yes_or_no(name, values, positive) for name, values in columns.items()}
    outputs = sorted(labels, key=lambda name: np.nanmean(labels[name]))
    never_below = {
        broad: narrow
        for at, broad in enumerate(outputs)
        for narrow in outputs[:at]
        if not (labels[narrow] > labels[broad]).any() and (labels[narrow] * labels[broad] > 0).any()
    }
    task = Task(
        outputs=outputs,
        exclusive=False,
        positive=(_named(positive, outputs) or outputs)[0],
        otherwise="none" if "clean" in outputs else "clean",
        never_below=never_below,
    )
    return task, np.column_stack([labels[name] for name in outputs])
