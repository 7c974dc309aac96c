"""Divide rows into training, validation and test rows, keeping related rows together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from hatesieve.training.task import Labels, Rows

Numbers = NDArray[np.intp]


@dataclass(frozen=True)
class Split:
    training: Rows
    validation: Rows
    test: Rows


def groups_sharing(*keys: Sequence[object] | np.ndarray) -> Numbers:
    """A number for each row, the same for rows that are linked by an equal value of any key."""
    count = len(keys[0])
    links = []
    for key in keys:
        first: dict[object, int] = {}
        links += [first.setdefault(value, row) for row, value in enumerate(key)]
    rows = np.tile(np.arange(count), len(keys))
    graph = sparse.coo_array((np.ones(len(rows)), (rows, links)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def kinds_of(labels: Labels) -> Numbers:
    """Each row's first output that is a yes, or one past the last: what folds must balance."""
    return np.column_stack([labels == 1, np.ones(len(labels), bool)]).argmax(axis=1)


def fold_numbers(labels: Labels, groups: Numbers | None, count: int, seed: int) -> Numbers:
    """A fold for each row. Folds get alike shares of each class, and no group is divided."""
    groups = np.arange(len(labels)) if groups is None else np.unique(groups, return_inverse=True)[1]
    kinds = kinds_of(labels)
    contents = np.zeros((groups.max() + 1, kinds.max() + 1))
    np.add.at(contents, (groups, kinds), 1)
    contents /= np.maximum(contents.sum(axis=0), 1)
    shuffled = np.random.default_rng(seed).permutation(len(contents))
    filled, folds = np.zeros((count, contents.shape[1])), np.empty(len(contents), np.intp)
    # Large groups are placed first, each where its classes are scarcest.
    for group in shuffled[np.argsort(-contents[shuffled].max(axis=1), kind="stable")].tolist():
        folds[group] = (filled @ contents[group]).argmin()
        filled[folds[group]] += contents[group]
    return folds[groups]


def held_out(rows: Rows, groups: Numbers | None, parts: int, seed: int) -> NDArray[np.bool_]:
    """One of `parts` folds. The last is taken, since the largest groups go to the first."""
    return fold_numbers(rows.labels, groups, parts, seed) == parts - 1


def split_around(
    rows: Rows, groups: Numbers | None, test: NDArray[np.bool_], *, parts: int, seed: int
) -> Split:
    """These test rows, and of the rest one part in `parts` for validation."""
    rest = rows.take(~test)
    validation = held_out(rest, None if groups is None else groups[~test], parts, seed)
    return Split(rest.take(~validation), rest.take(validation), rows.take(test))


def cross_validation(
    rows: Rows, groups: Numbers | None, *, folds: int, parts: int, seed: int
) -> list[Split]:
    numbers = fold_numbers(rows.labels, groups, folds, seed)
    return [
        split_around(rows, groups, numbers == fold, parts=parts, seed=seed) for fold in range(folds)
    ]


def sampled(rows: Rows, most: int | None, seed: int = 0) -> Rows:
    """At most this many rows, drawn at random and left in order."""
    return rows.take(np.sort(np.random.default_rng(seed).permutation(len(rows))[:most]))
