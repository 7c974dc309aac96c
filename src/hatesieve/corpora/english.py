"""Readers for the English corpora that the shipped model may train on."""

import html
import json
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from hatesieve.corpora.rows import (
    Row,
    fixed_split,
    hate_labels,
    nested_labels,
    offence_labels,
    own_split,
    read_lines,
    read_records,
)
from hatesieve.corpora.targets import targets_named

_SPAN_TYPES = {"Insult": "insult", "Profane/Obscene": "profanity", "Threat": "threat"}
_IDENTITY_SPAN = "Identity based Attack"
_GAB_TARGETS = ("rae", "nat", "rel", "gen", "sxo", "mph")
_POLITICAL = re.compile(r"liberal|progressive|democrat|conservative|left|antifa|republican", re.I)


def _join_key(text: str) -> str:
    """Side files hold differently cleaned copies of a text; its letters stay the same."""
    return re.sub("[^a-z]", "", text.lower())


def dynahate(folder: Path) -> Iterator[Row]:
    targets = {
        _join_key(record["text"]): targets_named(record["target"])
        for name in ("db_dev.csv", "db_test.csv")
        for record in read_records(folder / name)
    }
    paths = [*sorted(folder.glob("train_*.csv")), folder / "dev_500.csv", folder / "test_2000.csv"]
    records = (record for path in paths for record in read_records(path))
    for text, label, split in dict.fromkeys((r["text"], r["label"], r["split"]) for r in records):
        named = targets.get(_join_key(text), frozenset()) if label == "1" else frozenset()
        yield Row(text, own_split(split, text), hate_labels(label == "1"), named)


def measuring_hate(folder: Path) -> Iterator[Row]:
    for name in ("train_20692", "dev_500", "test_2000"):
        for record in read_records(folder / f"{name}.csv"):
            split = own_split(name.split("_")[0], record["text"])
            yield Row(record["text"], split, hate_labels(record["label"] == "1"))


def hatexplain(folder: Path) -> Iterator[Row]:
    for name in ("train", "dev", "test"):
        for record in read_records(folder / f"{name}_standard.csv", delimiter="\t"):
            text, label = record["example"], record["label"]
            labels = nested_labels(hate=label == "hate", offensive=label == "offensive")
            targets = targets_named(record["target"]) if label == "hate" else frozenset()
            yield Row(text, own_split(name, text), labels, targets, {"class": label})


def davidson(folder: Path) -> Iterator[Row]:
    for record in read_records(folder / "labeled_data.csv"):
        text = html.unescape(record["tweet"])
        label = ("hate", "offensive", "neither")[int(record["class"])]
        labels = nested_labels(hate=label == "hate", offensive=label == "offensive")
        yield Row(text, fixed_split(text), labels, details={"class": label})


def stormfront(folder: Path) -> Iterator[Row]:
    with zipfile.ZipFile(folder / "archive.zip") as archive:
        names = archive.namelist()
        root = names[0].split("/")[0]
        test_ids = {Path(name).stem for name in names if "/sampled_test/" in name}
        for record in read_records(archive.read(f"{root}/annotations_metadata.csv")):
            sentence, label = record["file_id"], record["label"]
            post = sentence.split("_")[0]
            yield Row(
                archive.read(f"{root}/all_files/{sentence}.txt").decode(),
                "test" if sentence in test_ids else fixed_split(post, with_test=False),
                hate_labels(label == "hate") if label in ("hate", "noHate") else {},
                details={"class": label, "post": post},
            )


def gab_hate(folder: Path) -> Iterator[Row]:
    targets = {
        _join_key(record["Text"]): targets_named(" ".join(filter(record.get, _GAB_TARGETS)))
        for path in sorted(folder.glob("majority_*.jsonl"))
        for record in map(json.loads, read_lines(path))
    }
    for name in ("train", "test"):
        for record in read_records(folder / f"ghc_{name}.tsv", delimiter="\t"):
            text = record["text"]
            hate = "1" in (record["hd"], record["cv"])
            labels = hate_labels(hate)
            if record["vo"] == "1":
                labels["offensive"] = 1.0
            if record["cv"] == "1":
                labels["threat"] = 1.0
            named = targets.get(_join_key(text), frozenset()) if hate else frozenset()
            yield Row(text, own_split(name, text, with_validation=False), labels, named)


def cad(folder: Path) -> Iterator[Row]:
    for name in ("train", "dev", "test"):
        for record in read_records(folder / f"cad_v1_1_{name}.tsv", delimiter="\t"):
            text, kinds = record["text"].replace("[linebreak]", "\n"), record["labels"]
            labels = nested_labels(hate="Identity" in kinds, offensive="Abuse" in kinds)
            yield Row(text, own_split(name, text), labels, details={"class": kinds})


def implicit_hate(folder: Path) -> Iterator[Row]:
    groups = {
        record["post"]: record["target"]
        for record in read_records(folder / "implicit_hate_v1_stg3_posts.tsv", delimiter="\t")
    }
    for record in read_records(folder / "implicit_hate_v1_stg1_posts.tsv", delimiter="\t"):
        text, label = record["post"], record["class"]
        group = groups.get(text, "")
        # Attacks on parties are not hate by our definition, so those labels say nothing to us.
        labels = {} if _POLITICAL.search(group) else hate_labels(label != "not_hate")
        targets = targets_named(group) if labels.get("hate") else frozenset()
        yield Row(text, fixed_split(text), labels, targets, {"class": label})


def edos(folder: Path) -> Iterator[Row]:
    for record in read_records(folder / "edos_labelled_aggregated.csv"):
        text, sexist = record["text"], record["label_sexist"] == "sexist"
        # "Not sexist" may hold other hate, so those rows have no label.
        labels = hate_labels(True) if sexist else {}
        if record["label_vector"].startswith("1."):
            labels["threat"] = 1.0
        targets = frozenset({"gender"} if sexist else ())
        details = {"class": record["label_vector"]}
        yield Row(text, own_split(record["split"], text), labels, targets, details)


def sbic(folder: Path) -> Iterator[Row]:
    # Only the dev and test files are published here; dev serves for training.
    for name, role in (("dev", "train"), ("tst", "test")):
        for record in read_records(folder / f"SBIC.v2.agg.{name}.csv"):
            text, offence = record["post"], float(record["offensiveYN"] or 0)
            biased = record["hasBiasedImplication"] == "0"  # The column is inverted.
            targets = targets_named(record["targetMinority"]) if biased else frozenset()
            labels = {"offensive": float(offence >= 0.5)}
            if not biased:
                labels["hate"] = 0.0
            elif targets and offence > 0.5:
                labels["hate"] = 1.0
            named = targets if labels.get("hate") else frozenset()
            yield Row(text, own_split(role, text, with_validation=False), labels, named)


def hatemoji_build(folder: Path) -> Iterator[Row]:
    for name in ("train", "validation", "test"):
        for record in read_records(folder / f"{name}.csv"):
            text, hate = record["text"], record["label_gold"] == "1"
            labels = hate_labels(hate)
            if record["type"] == "threateninglanguage":
                labels["threat"] = 1.0
            targets = targets_named(record["target"]) if hate else frozenset()
            yield Row(text, own_split(name, text), labels, targets)


def toxic_spans(folder: Path) -> Iterator[Row]:
    """A kind of abuse counts when two annotators marked it, and is absent when none did."""
    comment_of = {
        r["annotation"]: r["comment_id"] for r in read_records(folder / "annotations.csv")
    }
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for annotation, kind in {
        (r["annotation"], r["type"]) for r in read_records(folder / "spans.csv")
    }:
        votes[comment_of[annotation]][kind] += 1
    splits = {
        _join_key(record["text"]): split
        for name, split in (("trial", "dev"), ("test", "test"))
        for record in read_records(folder / f"tsd_{name}.csv")
    }
    for record in read_records(folder / "comments.csv"):
        text, marked = record["comment_text"], votes[record["comment_id"]]
        labels = {"offensive": 1.0}
        if marked:
            labels |= {s: float(marked[k] > 1) for k, s in _SPAN_TYPES.items() if marked[k] != 1}
            if not marked[_IDENTITY_SPAN]:
                labels["hate"] = 0.0
        yield Row(text, own_split(splits.get(_join_key(text), "train"), text), labels)


def tweeteval_rows(folder: Path) -> Iterator[tuple[str, str, bool]]:
    """The split's name, the text and the label of each row of a TweetEval task."""
    for name in ("train", "val", "test"):
        texts, labels = (read_lines(folder / f"{name}_{part}.txt") for part in ("text", "labels"))
        for text, label in zip(texts, labels, strict=True):
            yield name, text.strip(), label == "1"


def olid(folder: Path) -> Iterator[Row]:
    for name, text, offensive in tweeteval_rows(folder):
        yield Row(text, own_split(name, text), offence_labels(offensive))


def goemotions(folder: Path) -> Iterator[Row]:
    for name in ("train", "dev", "test"):
        columns = ("text", "emotions", "id")
        for record in read_records(folder / f"{name}.tsv", delimiter="\t", names=columns):
            yield Row(record["text"], own_split(name, record["text"]), {"hate": 0.0})


def wiki_toxicity(folder: Path) -> Iterator[Row]:
    for name, role in (("gc", "train"), ("gn", "test")):
        for record in read_records(folder / f"{name}.csv"):
            text = record["text"]
            split = own_split(role, text, with_validation=False)
            labels = offence_labels(record["label"] == "1")
            yield Row(text, split, labels, details={"perspective": record["api"]})
