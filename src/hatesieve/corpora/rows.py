"""A corpus row, and what the readers share."""

import csv
import io
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Split = Literal["train", "validation", "test"]


@dataclass(frozen=True, slots=True)
class Row:
    """One text of a corpus.

    `labels` holds only the scores that the corpus can speak to, between 0 and 1; `targets` is
    empty where it names none. `details` keeps the corpus's own fields, such as its class name.
    """

    text: str
    split: Split
    labels: Mapping[str, float]
    targets: frozenset[str] = frozenset()
    details: Mapping[str, str] = field(default_factory=dict)


def fixed_split(key: str, *, with_test: bool = True) -> Split:
    """Set aside a tenth for validation, and another for testing unless the corpus has its own."""
    tenth = zlib.crc32(key.encode()) % 10
    if tenth == 0 and with_test:
        return "test"
    return "validation" if tenth == 1 else "train"


def own_split(name: str, text: str, *, with_validation: bool = True) -> Split:
    """Translate a corpus's name for a split, carving validation rows out if it has none."""
    if name in ("test", "testing", "tst"):
        return "test"
    if name in ("dev", "val", "validation"):
        return "validation"
    return "train" if with_validation else fixed_split(text, with_test=False)


def hate_labels(hate: bool) -> dict[str, float]:
    """Labels from a corpus that marks hate alone: its other rows may still be rude."""
    return {"hate": 1.0, "offensive": 1.0} if hate else {"hate": 0.0}


def offence_labels(offensive: bool) -> dict[str, float]:
    """Labels from a corpus that marks offence alone: its offensive rows may be hateful."""
    return {"offensive": 1.0} if offensive else {"hate": 0.0, "offensive": 0.0}


def nested_labels(*, hate: bool, offensive: bool) -> dict[str, float]:
    return {"hate": float(hate), "offensive": float(hate or offensive)}


def read_lines(path: Path) -> list[str]:
    # Texts hold bare carriage returns and other line separators, so only "\n" ends a line.
    lines = path.read_bytes().decode("utf-8-sig").removesuffix("\n").split("\n")
    return [line.removesuffix("\r") for line in lines]


def read_unquoted(path: Path) -> Iterator[list[str]]:
    for line in read_lines(path):
        yield [cell.strip() for cell in line.split("\t")]


def read_records(
    source: Path | bytes, *, delimiter: str = ",", names: Sequence[str] | None = None
) -> Iterator[dict[str, str]]:
    content = (source if isinstance(source, bytes) else source.read_bytes()).decode("utf-8-sig")
    # Unquoted bare carriage returns would end a record early.
    content = content.replace("\r\n", "\n").replace("\r", " ")
    return csv.DictReader(io.StringIO(content), fieldnames=names, delimiter=delimiter)
