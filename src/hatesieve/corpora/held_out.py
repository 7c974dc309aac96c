"""Readers for the papers' corpora and the test suites. The shipped model trains on none."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from hatesieve.corpora.english import tweeteval_rows
from hatesieve.corpora.rows import (
    Row,
    fixed_split,
    hate_labels,
    nested_labels,
    own_split,
    read_records,
)
from hatesieve.corpora.targets import targets_named


def sosnet(folder: Path) -> Iterator[Row]:
    with zipfile.ZipFile(folder / "data.zip") as archive:
        content = archive.read("cyberbullying_tweets.csv")
    for record in read_records(content):
        text = record["tweet_text"]
        yield Row(text, fixed_split(text), {}, details={"class": record["cyberbullying_type"]})


def hateval(folder: Path) -> Iterator[Row]:
    for name, text, hate in tweeteval_rows(folder):
        yield Row(text, own_split(name, text), hate_labels(hate))


def hasoc2019(folder: Path) -> Iterator[Row]:
    for name, role in (("english_dataset", "train"), ("hasoc2019_en_test-2919", "test")):
        for record in read_records(folder / f"{name}.tsv", delimiter="\t"):
            text, kind = record["text"], record["task_2"]
            labels = nested_labels(hate=kind == "HATE", offensive=record["task_1"] == "HOF")
            split = own_split(role, text, with_validation=False)
            yield Row(text, split, labels, details={"class": kind})


def hatecheck(folder: Path) -> Iterator[Row]:
    """Either language's suite: the files share their columns."""
    for record in read_records(next(folder.glob("*.csv"))):
        hate, group = record["label_gold"] == "hateful", record["target_ident"]
        targets = targets_named(group) if hate else frozenset()
        details = {"function": record["functionality"], "group": group}
        yield Row(record["test_case"].strip(), "test", hate_labels(hate), targets, details)


def identity_templates(folder: Path) -> Iterator[Row]:
    records = list(read_records(folder / "en_sentence_templates.csv"))
    # The file has no identity column, but one template is a verb and then each identity.
    identities = {r["phrase"].split(" ", 1)[1] for r in records if r["template"] == "verb_adj"}
    longest_first = sorted(identities, key=lambda identity: (-len(identity), identity))
    for record in records:
        phrase, toxic = record["phrase"], record["toxicity"] == "toxic"
        identity = next((i for i in longest_first if f" {i} " in f" {phrase} "), "")
        labels = {"offensive": 1.0} if toxic else {"hate": 0.0, "offensive": 0.0}
        yield Row(phrase, "test", labels, details={"identity": identity})
