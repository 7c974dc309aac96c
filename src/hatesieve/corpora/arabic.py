"""Readers for the Arabic corpora that the shipped model may train on."""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path

from python_calamine import CalamineWorkbook

from hatesieve.corpora.rows import (
    Row,
    Split,
    fixed_split,
    nested_labels,
    offence_labels,
    own_split,
    read_lines,
    read_records,
    read_unquoted,
)
from hatesieve.corpora.targets import targets_named
from hatesieve.extras import require_extra

# HS3 (ideology) and HS5 (class) are not hate by our definition.
_OSACT5_TARGETS = {"HS1": "ethnicity", "HS2": "religion", "HS4": "disability", "HS6": "gender"}


def _osact_records(
    folder: Path, year: int, test_labels: list[str]
) -> Iterator[tuple[Split, list[str]]]:
    """Each row's cells; the test split keeps its labels in line-aligned files."""
    prefix = f"OSACT{year}-sharedTask"
    for name in ("train", "dev"):
        for cells in read_unquoted(folder / f"{prefix}-{name}.txt"):
            yield own_split(name, ""), cells
    gold = [read_lines(folder / f"{prefix}-test-{task}-gold-labels.txt") for task in test_labels]
    tweets = read_unquoted(folder / f"{prefix}-test-tweets.txt")
    for cells, *labels in zip(tweets, *gold, strict=True):
        yield "test", cells + [label.strip() for label in labels]


def osact4(folder: Path) -> Iterator[Row]:
    for split, (text, offensive, hate) in _osact_records(folder, 2020, ["taskA", "taskB"]):
        labels = nested_labels(hate=hate == "HS", offensive=offensive == "OFF")
        yield Row(text.replace("<LF>", "\n"), split, labels)


def osact5(folder: Path) -> Iterator[Row]:
    for split, (_, text, offensive, kind, *rest) in _osact_records(folder, 2022, ["OFF", "HS"]):
        labels = nested_labels(hate=kind in _OSACT5_TARGETS, offensive=offensive == "OFF")
        if rest:
            labels |= {"profanity": float(rest[0] == "VLG"), "threat": float(rest[1] == "VIO")}
        targets = frozenset({_OSACT5_TARGETS[kind]} if kind in _OSACT5_TARGETS else ())
        yield Row(text.replace("<LF>", "\n"), split, labels, targets, {"class": kind})


def _hsab_row(text: str, label: str) -> Row:
    labels = nested_labels(hate=label == "hate", offensive=label == "abusive")
    return Row(text, fixed_split(text), labels, details={"class": label})


def _first_sheet(path: Path) -> list[list[str]]:
    cells = (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    return [[str(cell) for cell in row] for row in cells]


def lhsab(folder: Path) -> Iterator[Row]:
    for record in read_records(folder / "L-HSAB", delimiter="\t"):
        yield _hsab_row(record["Tweet"], record["Class"])


def thsab(folder: Path) -> Iterator[Row]:
    for text, label in _first_sheet(folder / "T-HSAB.xlsx"):
        yield _hsab_row(text, label)


def egyptian(folder: Path) -> Iterator[Row]:
    require_extra("parquet", "Reading the egyptian corpus")
    from pyarrow import parquet

    for name in ("train", "test"):
        for record in parquet.read_table(folder / f"{name}-egyptian-5-way.parquet").to_pylist():
            text, label = record["text"], record["label"]
            targets = targets_named(label)
            labels = nested_labels(hate=bool(targets), offensive=label == "Offensive")
            split = own_split(name, text, with_validation=False)
            yield Row(text, split, labels, targets, {"class": label})


def mlma(folder: Path) -> Iterator[Row]:
    with zipfile.ZipFile(folder / "hate_speech_mlma.zip") as archive:
        content = archive.read("hate_speech_mlma/ar_dataset.csv")
    for record in read_records(content):
        text, votes = record["tweet"], set(record["sentiment"].split("_"))
        targets = targets_named(record["target"])
        # Annotators often disagree here: keep only what they agree on.
        labels = (
            {} if "normal" in votes and len(votes) > 1 else offence_labels("normal" not in votes)
        )
        if labels and "hateful" in votes and targets:
            labels["hate"] = 1.0
        named = targets if labels.get("hate") else frozenset()
        yield Row(text, fixed_split(text), labels, named, {"class": record["sentiment"]})


def omcd(folder: Path) -> Iterator[Row]:
    for name in ("train", "test"):
        for record in read_records(folder / f"{name}.csv"):
            split = own_split(name, record["comment"], with_validation=False)
            yield Row(record["comment"], split, offence_labels(record["off"] == "1"))


def dziriofn(folder: Path) -> Iterator[Row]:
    for label in ("normal", "abusive", "offensive"):
        for record in json.loads((folder / f"final_{label}.json").read_bytes())["annotation"]:
            text = record["comment"]
            labels = offence_labels(label != "normal")
            yield Row(text, fixed_split(text), labels, details={"class": label})


def alakrot(folder: Path) -> Iterator[Row]:
    header, *rows = _first_sheet(folder / "arabic_off_lang_dataset_ID4.xlsx")
    for cells in rows:
        text, offensive = cells[header.index("text")], cells[header.index("offensive")]
        yield Row(text, fixed_split(text), offence_labels(float(offensive) == 1))


def arsarcasm(folder: Path) -> Iterator[Row]:
    for name in ("training", "testing"):
        for record in read_records(folder / f"{name}_data.csv"):
            text = record["tweet"].strip('"')
            # Negative and sarcastic rows can be abusive, so they have no label.
            harmless = record["sentiment"] != "NEG" and record["sarcasm"] == "FALSE"
            labels = offence_labels(False) if harmless else {}
            split = own_split(name, text, with_validation=False)
            yield Row(text, split, labels, details={"dialect": record["dialect"]})


def arabic_sentiment(folder: Path) -> Iterator[Row]:
    for mood in ("negative", "positive"):
        for _, *cells in read_unquoted(folder / f"Arabic_tweets_{mood}_20190413.tsv"):
            text = " ".join(cells)
            labels = offence_labels(False) if mood == "positive" else {"hate": 0.0}
            yield Row(text, fixed_split(text), labels)


def tatoeba(folder: Path) -> Iterator[Row]:
    for english, arabic, _ in read_unquoted(folder / "ara.txt"):
        yield Row(arabic, fixed_split(english), offence_labels(False), details={"english": english})
