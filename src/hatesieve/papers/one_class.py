"""Bose and Su's protocol: four corpora and their mix, tested on rows that are half hate."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import add
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from hatesieve.corpora import corpus
from hatesieve.evaluation.reports.page import Cell, Section
from hatesieve.papers.budgets import Budget, Scale
from hatesieve.papers.data import HATE_TASK, IDS_PER_CORPUS, hate_rows, repeated_folds
from hatesieve.papers.study import TEST, Fold, Measured, Study
from hatesieve.papers.tables import beside, claim
from hatesieve.text.overlap import content_hashes
from hatesieve.text.steps import DEFAULT_STEPS
from hatesieve.training.options import Options
from hatesieve.training.splitting import Split, sampled
from hatesieve.training.task import Rows

STEPS = (*DEFAULT_STEPS, "english_content_words", "squeeze")
_CORPORA, _MIX = ("davidson", "stormfront", "hateval", "hasoc2019"), "mixed"
_NATURAL, _F1 = "natural ratio", "f1:hate"


def _rows(name: str) -> Rows:
    """In the mix, a row's id is its corpus's place times 100,000, plus its own."""
    rows = corpus(name).read()
    unused = "test" if name in ("hateval", "hasoc2019") else None
    hate = [None if row.split == unused else row.labels.get("hate") for row in rows]
    found = hate_rows([row.text for row in rows], hate)
    return replace(found, ids=found.ids + IDS_PER_CORPUS * _CORPORA.index(name))


def _by_class(rows: Rows) -> tuple[Rows, Rows]:
    return rows.take(rows.labels[:, 0] == 1), rows.take(rows.labels[:, 0] == 0)


def _balanced(rows: Rows, most: int | None) -> Rows:
    hate, others = _by_class(rows)
    half = min(len(hate), len(others), (most or len(rows)) // 2)
    return sampled(hate, half) + sampled(others, half)


def _keeping_hate(rows: Rows, most: int | None) -> Rows:
    """Hate rows are the scarce ones, so they go only once they would pass two thirds."""
    if most is None or len(rows) <= most:
        return rows
    hate, others = _by_class(rows)
    hate = sampled(hate, most * 2 // 3)
    return hate + sampled(others, most - len(hate))


def _fold(scale: Scale, split: Split) -> Fold:
    validation, test = (_balanced(rows, scale.test_rows) for rows in (split.validation, split.test))
    natural = {_NATURAL: sampled(split.test, scale.test_rows)}
    return Fold(Split(_keeping_hate(split.training, scale.rows), validation, test), natural)


def _mixed(scale: Scale, splits: dict[str, Split]) -> Fold:
    parts = zip(*(vars(split).values() for split in splits.values()), strict=True)
    training, validation, test = (reduce(add, part) for part in parts)
    unseen = ~np.isin(content_hashes(training.texts), content_hashes(test.texts + validation.texts))
    fold = _fold(scale, Split(training.take(unseen), validation, test))
    own = {name: _balanced(split.test, scale.test_rows) for name, split in splits.items()}
    return replace(fold, more_tests={**fold.more_tests, **own})


def _folds(scale: Scale, rows: dict[str, Rows]) -> dict[str, list[Fold]]:
    """Five folds give 60:20:20; more repeat them with another seed."""
    splits = {
        name: repeated_folds(own, None, scale.folds, folds=5, parts=4) for name, own in rows.items()
    }
    folds = {name: [_fold(scale, split) for split in own] for name, own in splits.items()}
    each = ({name: own[at] for name, own in splits.items()} for at in range(scale.folds))
    return folds | {_MIX: [_mixed(scale, parts) for parts in each]}


def _models(scale: Scale, variant: str) -> dict[str, Options]:
    options = scale.options(method="one-class", variant=variant, steps=STEPS)
    models = {
        f"{variant} two-class": replace(options, two_class=True),
        f"{variant} one-class": options,
    }
    alone = {f"{variant} one-class, hate rows alone": replace(options, positives_only=True)}
    return models | alone if variant == "bilstm" else models


def _measure(
    study: Study, scale: Scale, folds: dict[str, list[Fold]], variants: Sequence[str]
) -> dict[str, dict[str, Measured]]:
    """By model, then by corpus."""
    found: dict[str, dict[str, Measured]] = {}
    for name in scale.corpora or folds:
        for variant in variants:
            models = _models(scale, variant)
            named = {f"{model}, {scale.encoder}, {name}": own for model, own in models.items()}
            for model, own in zip(
                models, study.run_together(HATE_TASK, folds[name], named), strict=True
            ):
                found.setdefault(model, {})[name] = own
    return found


def _lines(found: dict[str, dict[str, Measured]], published: dict[str, Any]) -> list[list[Cell]]:
    def theirs(model: str, name: str) -> float | None:
        return published[model][(*_CORPORA, _MIX).index(name)] if model in published else None

    return [
        [model, *(beside(own.figure(_F1), theirs(model, name)) for name, own in by_corpus.items())]
        for model, by_corpus in found.items()
    ]


def _ranking(found: dict[str, dict[str, Measured]], corpora: Sequence[str]) -> Section:
    def area(model: Measured) -> str:
        areas = [roc_auc_score(run.truth[:, 0], run.scores[:, 0]) for run in model.tests[TEST]]
        return f"{100 * np.mean(areas):.1f}"

    return Section(
        "ROC-AUC on balanced rows",
        "The same models, whatever their boundaries. The three BiLSTMs share one network, so what "
        "separates them is the SVM.",
        ["", *corpora],
        [[model, *map(area, by_corpus.values())] for model, by_corpus in found.items()],
    )


def _boundary_errors(one: dict[str, Measured], two: dict[str, Measured]) -> Section:
    def harmless_flagged(model: Measured) -> float:
        runs = model.tests[TEST]
        return np.concatenate([run.predicted[run.truth[:, 0] == 0, 0] for run in runs]).mean()

    def surest_rejected(name: str) -> float:
        rejected = [
            own.predicted[np.argsort(-other.scores[:, 0])[: -(-len(own.ids) // 10)], 0] == 0
            for own, other in zip(one[name].tests[TEST], two[name].tests[TEST], strict=True)
        ]
        return np.concatenate(rejected).mean()

    shares = {
        "harmless rows that two-class flags": map(harmless_flagged, two.values()),
        "harmless rows that one-class flags": map(harmless_flagged, one.values()),
        "two-class's surest tenth that one-class rejects": map(surest_rejected, one),
    }
    return Section(
        "Where the SVM errs",
        "Shares of the balanced rows, for the BiLSTM. A boundary round the hate rows can also shut "
        "out the plainest of them.",
        ["", *one],
        [[name, *(f"{100 * share:.1f}" for share in own)] for name, own in shares.items()],
    )


def run(study: Study, budget: Budget, published: dict[str, Any]) -> list[Section]:
    rows, headline, small = {name: _rows(name) for name in _CORPORA}, budget.headline, budget.small
    folds = _folds(headline, rows)
    main = _measure(study, headline, folds, ["bilstm"])
    main["TF-IDF"] = {
        name: study.tfidf(f"TF-IDF, {name}", HATE_TASK, own, headline.options(steps=STEPS))
        for name, own in folds.items()
    }
    others = _measure(study, small, _folds(small, rows), ["bilstm", "lstm", "cnn", "pooled"])

    one, two = main["bilstm one-class"], main["bilstm two-class"]
    pairs = zip(_CORPORA, published["trained on the mix"], strict=True)
    from_mix = [beside(one[_MIX].figure(_F1, name), theirs) for name, theirs in pairs]
    natural: list[list[Cell]] = [
        [model, *(beside(own.figure(_F1, _NATURAL)) for own in by_corpus.values())]
        for model, by_corpus in main.items()
    ]
    return [
        Section(
            f"Hate F1 on balanced rows, with {headline.encoder}",
            "Flagging everything scores 66.7. "
            + " ".join(f"On {name}, {claim(one[name], two[name], _F1)}" for name in one),
            ["", *folds],
            [*_lines(main, published), ["bilstm one-class, trained on the mix", *from_mix, ""]],
        ),
        _ranking(main, list(folds)),
        _boundary_errors(one, two),
        Section(
            "Hate F1 at each corpus's own ratio",
            "The same models. Their boundaries were set for balanced rows.",
            ["", *folds],
            natural,
        ),
        Section(
            f"The four extractors, with {small.encoder}",
            "Hate F1 on balanced rows. The paper's figures are with bert-base-uncased.",
            ["", *(small.corpora or folds)],
            _lines(others, published),
        ),
    ]
