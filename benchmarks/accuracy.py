"""The shipped model beside its peers, on test splits. `--peers` measures the peers instead.

The model's own results, by language, corpus, function and group, are in its card.
"""

import sys
from typing import Any

import peers
from measuring import save

from hatesieve import Detector
from hatesieve.corpora import corpora, corpus
from hatesieve.evaluation import evaluate
from hatesieve.evaluation.judging import Model

SPLITS = [
    ("hatecheck", "test", "hate"),
    ("hateval", "validation", "hate"),
    ("hatecheck_ar", "test", "hate"),
    ("osact4", "test", "offensive"),
    ("osact4", "test", "hate"),
]
# More hate that no training row comes from.
UNSEEN = [("hateval", "test", "hate"), ("hasoc2019", "test", "hate")]


def on_split(model: Model, name: str, split: Any, score: str) -> dict[str, Any]:
    rows = [row for row in corpus(name).read(split) if score in row.labels]
    data = {"text": [row.text for row in rows], score: [row.labels[score] for row in rows]}
    result = evaluate(data, label=score, score=score, model=model)
    figures = result["models"][0]["metrics"]
    return {"rows": result["rows"], **{key: figures[key] for key in ("macro_f1", "auc")}}


def on_splits(model: Model, splits: list[tuple[str, str, str]]) -> dict[str, Any]:
    return {" ".join(split): on_split(model, *split) for split in splits}


def fast_mode_against_its_peer() -> dict[str, Any]:
    """Hate AUC on every test split that has both hate and other rows."""
    models = {"fast": Detector(mode="fast"), "alt-profanity-check": peers.alt_profanity_check}
    return {
        name: {key: on_split(m, name, "test", "hate")["auc"]["value"] for key, m in models.items()}
        for name, about in corpora().items()
        if {row.labels.get("hate") for row in about.read("test")} >= {0, 1}
    }


if __name__ == "__main__":
    if "--peers" in sys.argv:
        detoxify = (peers.Detoxify(name, by_length=True) for name in ("toxic", "identity_hate"))
        others = [*detoxify, peers.alt_profanity_check]
        save("accuracy_peers", {model.__name__: on_splits(model, SPLITS[:2]) for model in others})
    else:
        ours = {m: on_splits(Detector(mode=m), SPLITS + UNSEEN) for m in ("default", "fast")}
        save("accuracy", {**ours, "hate AUC": fast_mode_against_its_peer()})
