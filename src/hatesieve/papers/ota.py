"""RoBERTa-OTA's protocol: five classes of SOSNet, its ablations, and its robustness table."""

from dataclasses import replace
from typing import Any

import numpy as np

from hatesieve.corpora import corpus
from hatesieve.evaluation.reports.page import Cell, Section
from hatesieve.papers.budgets import Budget, Scale
from hatesieve.papers.data import attacked, class_rows, within
from hatesieve.papers.study import TEST, Fold, Measured, Study
from hatesieve.papers.tables import claim, figure_table, points
from hatesieve.text.steps import NORMALISATION, Preparer
from hatesieve.training.options import Options
from hatesieve.training.splitting import cross_validation, sampled
from hatesieve.training.task import Rows, Task

STEPS = ("markup", "mentions", *NORMALISATION, "contractions", "emoji", "squeeze")
_NAMES = {
    "baseline": "baseline",
    "attention": "+ attention",
    "published": "+ published graph",
    "attended": "+ attended graph",
}


def sosnet() -> tuple[Task, Rows]:
    rows = corpus("sosnet").read()
    classes = (row.details["class"].removesuffix("_cyberbullying") for row in rows)
    return class_rows([row.text for row in rows], [None if c == "not" else c for c in classes])


def _options(scale: Scale, variant: str) -> Options:
    return scale.options(method="ota", variant=variant, steps=STEPS)


def _robustness(models: list[Measured], published: dict[str, list[list[float]]]) -> Section:
    def score(model: Measured, test: str) -> str:
        figure, clean = (model.figure("weighted_f1", name) for name in (test, "clean 0"))
        return f"{points(figure)} ({100 * (figure['value'] - clean['value']):+.1f})"

    clean = published["clean"][0][1:]
    rows: list[list[Cell]] = [
        [
            f"{name.replace('_', ' ')}, {rate:.0%}" if rate else name,
            *(score(model, f"{name} {rate:g}") for model in models),
            *(f"{at:.1f} ({at - top:+.1f})" for at, top in zip(theirs, clean, strict=True)),
        ]
        for name, lines in published.items()
        for rate, *theirs in lines
    ]
    tested = len(models[0].tests["clean 0"][0].ids)
    note = f"Weighted F1 on {tested:,} held-out rows, and its change from the clean rows."
    header = ["", *(model.name for model in models), "Paper, OTA", "Paper, baseline"]
    return Section("Robustness", note, header, rows)


def _errors(model: Measured, rows: Rows) -> Section:
    classes: dict[str, set[int]] = {}
    prepared = Preparer(STEPS)(rows.texts)
    for text, label in zip(prepared, rows.labels.argmax(axis=1).tolist(), strict=True):
        classes.setdefault(text, set()).add(label)
    disputed_ids = rows.ids[[len(classes[text]) > 1 for text in prepared]]
    runs, names = model.tests[TEST], model.task.outputs
    truth = np.vstack([run.truth for run in runs])
    predicted = np.vstack([run.predicted for run in runs])
    wrong = (truth != predicted).any(axis=1)
    disputed = np.isin(np.concatenate([run.ids for run in runs]), disputed_ids)
    return Section(
        "Where the published network errs",
        f"Test rows by their class, and in columns by the model's answer. Of its {wrong.sum():,} "
        f"errors, {wrong[disputed].sum():,} fall on the {disputed.sum():,} rows whose prepared "
        "text has two classes in the corpus.",
        ["", *names],
        [
            [name, *(f"{count:,.0f}" for count in counts)]
            for name, counts in zip(names, truth.T @ predicted, strict=True)
        ],
    )


def run(study: Study, budget: Budget, published: dict[str, Any]) -> list[Section]:
    task, rows = sosnet()
    splits = cross_validation(rows, None, folds=5, parts=10, seed=0)
    headline, small = budget.headline, budget.small

    def with_attacks(fold: Fold) -> Fold:
        chosen = sampled(fold.split.test, small.attacked_rows)
        tests = {
            f"{name} {rate:g}": attacked(chosen, name, rate) if rate else chosen
            for name, lines in published["robustness"].items()
            for rate, *_ in lines
        }
        return replace(fold, more_tests=tests)

    main, lesser = (
        [Fold(within(scale, split)) for split in splits[: scale.folds]]
        for scale in (headline, small)
    )
    attacked_folds = list(map(with_attacks, lesser))
    same = headline.trains_as(small)
    ota, baseline = (
        study.run(
            f"{_NAMES[variant]}, {headline.encoder}",
            task,
            attacked_folds if same else main,
            _options(headline, variant),
        )
        for variant in ("published", "baseline")
    )
    tfidf = study.tfidf("TF-IDF", task, main, _options(headline, "baseline"))
    ablations = {
        variant: study.run(
            f"{name}, {small.encoder}",
            task,
            attacked_folds if variant in ("baseline", "published") else lesser,
            _options(small, variant),
        )
        for variant, name in _NAMES.items()
    }
    hardening = replace(_options(small, "published"), harden=True, steps=(*STEPS, "spelling"))
    hardened = study.run(f"hardened, {small.encoder}", task, attacked_folds, hardening)

    overall = {"accuracy": "Accuracy", "weighted_f1": "Weighted F1"}
    figures = overall | {f"f1:{name}": f"F1 for {name}" for name in sorted(task.outputs)}
    _, *additions = ablations.values()
    return [
        figure_table(
            "Five classes of SOSNet",
            f"In accuracy, {claim(ota, baseline, 'accuracy')} {claim(ota, tfidf, 'accuracy')}",
            figures,
            [
                (ota, published["published"]),
                (baseline, published["baseline"]),
                (tfidf, published["tfidf"]),
            ],
        ),
        _errors(ota, rows),
        figure_table(
            "What each part adds",
            "In accuracy, "
            + " ".join(claim(m, ablations["baseline"], "accuracy") for m in additions),
            overall,
            [(model, {}) for model in ablations.values()],
        ),
        _robustness(
            [ablations["published"], ablations["baseline"], hardened], published["robustness"]
        ),
    ]
