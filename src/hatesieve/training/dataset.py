"""Read a user's table for training, and refuse it now if it could not be learnt from."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hatesieve.errors import InputError
from hatesieve.evaluation.labelled import Data, label_key, read_labelled, unified
from hatesieve.tables import ReadOptions
from hatesieve.text.overlap import content_hashes
from hatesieve.training.splitting import (
    Numbers,
    Split,
    cross_validation,
    groups_sharing,
    held_out,
    split_around,
)
from hatesieve.training.task import Rows, Task, class_task, label_task

FEWEST_ROWS, FEWEST_OF_A_CLASS = 20, 5
_PARTS = {
    **dict.fromkeys(("train", "training", "trn"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev", "development", "eval"), "validation"),
    **dict.fromkeys(("test", "testing", "tst", "holdout"), "test"),
}


def _members(task: Task, rows: Rows) -> dict[str, np.ndarray]:
    """By the words for a class, which rows are in it."""
    columns = dict(zip(task.outputs, rows.labels.T, strict=True))
    if task.exclusive:
        return {repr(name): column == 1 for name, column in columns.items()}
    return {
        f"{answer} in {name!r}": column == value
        for name, column in columns.items()
        for answer, value in (("yes", 1), ("no", 0))
    }


@dataclass(frozen=True)
class Dataset:
    """Rows of one group are never divided: copies of a text, and those that `--group` joins."""

    name: str
    task: Task
    rows: Rows
    groups: Numbers
    parts: np.ndarray | None

    def _groups_by_class(self) -> dict[str, int]:
        members = _members(self.task, self.rows)
        return {name: len(np.unique(self.groups[own])) for name, own in members.items()}

    def check_size(self, folds: int) -> None:
        needed = max(FEWEST_OF_A_CLASS, folds)
        scarce = {name: n for name, n in self._groups_by_class().items() if n < needed}
        if len(self.rows) < FEWEST_ROWS or scarce:
            short = "".join(f" {name} has {count}." for name, count in list(scarce.items())[:10])
            raise InputError(
                f"Too few rows. Training needs {FEWEST_ROWS}, and {needed} different texts (or "
                f"groups) of each class. {self.name} has {len(self.rows):,} rows.{short}"
            )

    @property
    def _shares(self) -> int:
        """Into how many parts the rows are cut, of which one validates and one tests."""
        return min(10 if len(self.rows) >= 3000 else 7, *self._groups_by_class().values())

    def _checked(self, split: Split) -> Split:
        for name, own in _members(self.task, split.training).items():
            if own.sum() < 2:
                raise InputError(
                    f"Too few training rows: {own.sum()} of {name}, once rows are held out."
                )
        if not len(split.validation):
            raise InputError("Too few rows or groups: none is left for validation.")
        return split

    def split(self, seed: int, *, test: bool = True) -> Split:
        """By the split column if there is one. Validation rows never double as test rows."""
        parts = np.array(["train"]) if self.parts is None else self.parts
        named = len(np.unique(parts))
        if named == 3:
            own = (self.rows.take(parts == name) for name in ("train", "validation", "test"))
            return self._checked(Split(*own))
        if named == 2:
            tested = parts != "train"
        else:
            tested = held_out(self.rows, self.groups, self._shares, seed) & test
        if test and not tested.any():
            raise InputError("Too few rows or groups: none is left for testing.")
        return self._checked(
            split_around(self.rows, self.groups, tested, parts=self._shares - 1, seed=seed)
        )

    def folds(self, count: int, seed: int) -> list[Split]:
        splits = cross_validation(
            self.rows, self.groups, folds=count, parts=self._shares - 1, seed=seed
        )
        if not all(len(split.test) for split in splits):
            raise InputError(f"Too few groups for {count} folds.")
        return list(map(self._checked, splits))


def _parts(values: Sequence[str], column: str) -> np.ndarray:
    strange = Counter(value for value in values if label_key(value) not in _PARTS)
    if strange:
        raise InputError(
            f"The split column {column!r} takes train, validation (or dev) and test, not "
            f"{', '.join(repr(value[:30]) for value, _ in strange.most_common(5))}."
        )
    parts = np.array([_PARTS[label_key(value)] for value in values])
    if "train" not in parts:
        raise InputError(f"No row has train in the split column {column!r}.")
    return parts


def read_dataset(
    data: Data,
    *,
    labels: Sequence[str],
    column: str | None,
    positive: Sequence[str],
    binary: bool,
    split_column: str | None,
    group: str | None,
    skip_blank: bool,
    reading: ReadOptions | None,
    say: Callable[[str], None],
) -> Dataset:
    others = [*labels[1:], *filter(None, [split_column, group])]
    read = read_labelled(
        data, label=labels[0], column=column, others=others, reading=reading, keep_blank=True
    )
    columns = {name: unified(read.others.get(name, read.labels)) for name in labels}
    has_text = np.array([bool(text.strip()) for text in read.texts])
    blank = np.array([[not value for value in values] for values in columns.values()]) & has_text
    if blank.any() and not skip_blank:
        rows = [read.rows[at] for at in np.flatnonzero(blank.any(axis=0))]
        raise InputError(
            f"{len(rows):,} row(s) of {read.name} have a blank label, first row {rows[0]} below "
            "the header. Label them, or use --skip-blank to leave those labels out."
        )
    kept = np.flatnonzero(has_text & ~blank.all(axis=0)).tolist()
    left_out = read.left_out | {
        "The text is empty.": int((~has_text).sum()),
        "The label is blank.": int(blank.all(axis=0).sum()),
    }
    for reason, count in left_out.items():
        if count:
            say(f"Left out {count:,} row(s). {reason}")
    if not kept:
        raise InputError(f"{read.name} has no row with both a text and a label.")

    def of_kept(values: Sequence[str]) -> list[str]:
        return [values[row] for row in kept]

    columns = {name: of_kept(values) for name, values in columns.items()}
    task, answers = (
        class_task(columns[labels[0]], positive, binary=binary)
        if len(columns) == 1
        else label_task(columns, positive)
    )
    texts = of_kept(read.texts)
    keys: list[Sequence[object]] = [content_hashes(texts).tolist()]
    if group:  # A row without a group is alone in its own.
        keys.append([label_key(v) or row for row, v in enumerate(of_kept(read.others[group]))])
    parts = _parts(of_kept(read.others[split_column]), split_column) if split_column else None
    groups = groups_sharing(*keys)
    if (
        parts is not None
        and (shared := np.isin(groups, groups[parts == "train"]) & (parts != "train")).any()
    ):
        say(f"{shared.sum():,} held-out row(s) share a text or a group with training rows.")
    return Dataset(read.name, task, Rows(texts, answers, np.array(read.rows)[kept]), groups, parts)
