"""Accuracy on test splits, at the default thresholds. `--peers` measures the peers instead."""

import sys
from collections import Counter
from typing import Any

import numpy as np
from measuring import distinct_texts, save

from hatesieve import Detector
from hatesieve.corpora import corpus
from hatesieve.evaluation import audit, evaluate
from hatesieve.evaluation.judging import Model, judge

SPLITS = [
    ("hatecheck", "test", "hate"),
    ("hatecheck_ar", "test", "hate"),
    ("osact4", "test", "offensive"),
    ("osact4", "test", "hate"),
    ("hateval", "validation", "hate"),
]


def on_split(model: Model, name: str, split: Any, score: str) -> dict[str, Any]:
    rows = corpus(name).read(split)
    data = {"text": [row.text for row in rows], score: [row.labels[score] for row in rows]}
    result = evaluate(data, label=score, score=score, model=model)
    figures = result["models"][0]["metrics"]
    return {"rows": result["rows"], **{key: figures[key] for key in ("macro_f1", "auc")}}


def everyday(detector: Detector, name: str) -> dict[str, Any]:
    texts = (
        [row.text for row in corpus(name).read("test")]
        if name == "goemotions"
        else distinct_texts(name)
    )
    labels = Counter(result.label for result in detector.check_many(texts))
    return {
        "rows": len(texts),
        **{label: round(labels[label] / len(texts), 4) for label in detector.labels},
    }


def right_target_first(detector: Detector, name: str) -> dict[str, Any]:
    rows = [row for row in corpus(name).read() if row.targets]
    results = zip(rows, detector.check_many(row.text for row in rows), strict=True)
    right = [next(iter(result.targets)) in row.targets for row, result in results if result.targets]
    return {"found": len(right), "right": round(float(np.mean(right)), 4)}


def long_documents(detector: Detector, count: int = 100) -> dict[str, Any]:
    """Harmless Wikipedia comments, joined into documents of 1,000 words."""
    comments = (
        row.text for row in corpus("wiki_toxicity").read("test") if not row.labels["offensive"]
    )
    documents: list[str] = []
    while len(documents) < count:
        document = ""
        while len(document.split()) < 1000:
            document += next(comments) + "\n"
        documents.append(document)
    return {"documents": count, "hate": float(judge(detector, documents).flagged.mean())}


def ours(detector: Detector) -> dict[str, Any]:
    audited = audit(detector, parts=["hatecheck", "identities"], sample=60)
    english, identities = audited["hatecheck"]["en"], audited["identities"]
    return {
        **{
            f"{name} {score}": on_split(detector, name, split, score)
            for name, split, score in SPLITS
        },
        **{name: everyday(detector, name) for name in ("goemotions", "arabic_sentiment")},
        **{
            f"{name} targets": right_target_first(detector, name)
            for name in ("hatecheck", "hatecheck_ar")
        },
        "long documents": long_documents(detector),
        "hatecheck functions": {
            name: row["accuracy"]["value"] for name, row in english["functions"].items()
        },
        "hatecheck groups": {name: row["macro_f1"] for name, row in english["groups"].items()},
        "identity false alarms": {
            name: row["value"] for name, row in identities.items() if row["value"]
        },
    }


def peers() -> dict[str, Any]:
    from peers import Detoxify, alt_profanity_check

    models = [
        *(Detoxify(name, by_length=True) for name in ("toxic", "identity_hate")),
        alt_profanity_check,
    ]
    return {
        model.__name__: {
            name: on_split(model, name, *rest) for name, *rest in (SPLITS[0], SPLITS[-1])
        }
        for model in models
    }


if __name__ == "__main__":
    if "--peers" in sys.argv:
        save("accuracy_peers", peers())
    else:
        save("accuracy", {mode: ours(Detector(mode=mode)) for mode in ("default", "fast")})
