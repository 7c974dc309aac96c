"""Read labelled texts from a file or from columns in memory, and tell which labels are positive."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hatesieve.errors import InputError
from hatesieve.scanning.verdicts import scorable_texts
from hatesieve.tables import Chunk, ReadOptions, Table, open_table
from hatesieve.tables.columns import find_column, find_text_column, name_key
from hatesieve.tables.table import column_texts

Data = str | os.PathLike[str] | Mapping[str, Sequence[Any]]

_YES = {"1", "true", "yes", "y", "نعم"}
_NO = {"0", "false", "no", "n", "لا"}
_NAMES = {
    "hate": {"hate", "hateful", "hatespeech", "hs", "كراهية"},
    "offensive": {"offensive", "off", "hof", "toxic", "abusive", "offensivelanguage", "مسيء"},
}
_HARMLESS = re.compile(
    r"clean|normal|neutral|neither|ok|okay|fine|ham|safe|benign|harmless|unknown|allow(?:ed)?|keep|"
    r"approved?|accept(?:ed)?|سليم|عادي|no.*"
)


@dataclass(frozen=True)
class Labelled:
    """Usable rows with their numbers in the file, and by reason how many rows were left out."""

    name: str
    texts: list[str]
    labels: list[str]
    rows: list[int]
    others: dict[str, list[str]]
    left_out: dict[str, int]


def label_key(label: str) -> str:
    """A label without its case or padding; 1.0 is 1."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", " ".join(label.split()).casefold())


def unified(labels: Sequence[str]) -> list[str]:
    """Each label in its commonest spelling."""
    keys = {label: label_key(label) for label, _ in Counter(labels).most_common()}
    spelling = {key: label.strip() for label, key in reversed(keys.items())}
    return [spelling[keys[label]] for label in labels]


@contextmanager
def _opened(data: Data, options: ReadOptions) -> Iterator[Table]:
    if isinstance(data, str | os.PathLike):
        with open_table(os.fspath(data), options) as table:
            yield table
        return
    # NaN, which differs from itself, is how pandas leaves a cell empty.
    cells: list[Sequence[Any]] = [[c if c == c else None for c in data[name]] for name in data]
    if len(set(map(len, cells))) != 1:
        raise InputError("The data needs columns of equal length.")
    yield Table("the data", "csv", list(map(str, data)), iter([Chunk(cells)]), lambda: 1.0)


def read_labelled(
    data: Data,
    *,
    label: str,
    column: str | None,
    others: Sequence[str],
    reading: ReadOptions | None,
    keep_blank: bool = False,
) -> Labelled:
    expected = [label, *others, *filter(None, [column])]
    with _opened(data, replace(reading or ReadOptions(), expected=expected)) as table:
        wanted = [find_column(table, name) for name in (label, *others)]
        text_column = find_text_column(table, column, besides=wanted)
        kept: list[tuple[Any, ...]] = []
        left_out: Counter[str] = Counter()
        number = 0
        for chunk in table.chunks:
            texts, errors = scorable_texts(text_column, chunk)
            cells = [column_texts(found.cells(chunk)) for found in wanted]
            for row, (text, *values) in enumerate(zip(texts, *cells, strict=True)):
                number += 1
                if row in errors or not (keep_blank or values[0].strip()):
                    left_out[errors.get(row, "The label is blank.")] += 1
                else:
                    kept.append((number, text, *values))
    if not kept:
        raise InputError(f"{table.name} has no row with a text and a label in {label!r}.")
    rows, all_texts, labels, *rest = map(list, zip(*kept, strict=True))
    named = dict(zip(others, rest, strict=True))
    return Labelled(table.name, all_texts, unified(labels), rows, named, dict(left_out))


def score_named(label: str) -> str | None:
    """Which of our scores a label or column name means, if any."""
    return next((score for score, names in _NAMES.items() if name_key(label) in names), None)


def is_harmless(label: str) -> bool:
    return label_key(label) in _NO or bool(_HARMLESS.fullmatch(name_key(label)))


def evident_positives(classes: Sequence[str], score: str | None) -> list[str]:
    keys = {label_key(name) for name in classes}
    if keys <= _YES | _NO:
        return [name for name in classes if label_key(name) in _YES]
    meanings = {name: score_named(name) for name in classes}
    if not all(meanings[name] or is_harmless(name) for name in classes):
        return []
    hate = [name for name in classes if meanings[name] == "hate"]
    return hate if hate and score != "offensive" else [name for name in classes if meanings[name]]


def positive_rows(
    data: Labelled, positive: Sequence[str], score: str | None
) -> tuple[np.ndarray, list[str]]:
    """Which rows are positive, and the labels that make them so."""
    counts = Counter(data.labels)
    listed = ", ".join(f"{name[:30]!r} ({count:,})" for name, count in counts.most_common(15))
    if len(counts) == 1:
        raise InputError(f"Every row has the label {listed}. Evaluation needs both kinds of row.")
    by_key = {label_key(name): name for name in counts}
    for name in positive:
        if label_key(name) not in by_key:
            raise InputError(f"No row has the label {name!r}. The labels are: {listed}.")
    chosen = [by_key[label_key(name)] for name in positive] or evident_positives(
        list(counts), score
    )
    if not chosen or set(chosen) == set(counts):
        raise InputError(
            f"Name the label to detect, and not all of them, with --positive: {listed}."
        )
    return np.fromiter(map(set(chosen).__contains__, data.labels), bool, len(data.labels)), chosen
