"""Alshahrani and Aksoy's protocol: OSACT4 in three settings, then attacked and defended."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hatesieve.corpora import Row, corpus
from hatesieve.evaluation.reports.page import Cell, Section
from hatesieve.papers.budgets import Budget, Scale
from hatesieve.papers.data import IDS_PER_CORPUS, attacked, within
from hatesieve.papers.study import RAW, Fold, Measured, Study
from hatesieve.papers.tables import beside, claim, figure_table, points
from hatesieve.text.back_translation import BackTranslator
from hatesieve.text.overlap import content_hashes
from hatesieve.text.steps import DEFAULT_STEPS
from hatesieve.training.options import METHODS, Options
from hatesieve.training.splitting import Split, sampled
from hatesieve.training.task import Rows, Task

STEPS = (*DEFAULT_STEPS, "arabic_letters", "squeeze")
_LABELS = ("hate", "offensive")
BOTH = Task(
    outputs=list(_LABELS),
    exclusive=False,
    positive="hate",
    otherwise="clean",
    never_below={"offensive": "hate"},
)
_FIGURES = {f"macro_f1:{label}": f"Macro-F1 for {label}" for label in _LABELS}
_ATTACKS = {
    "typos": 0.3,
    "diacritics": 0.5,
    "leetspeak": 0.5,
    "spaced_letters": 0.3,
    "delete_characters": 0.1,
    "swap_characters": 0.1,
}
# The augmenting rows' corpora, with how many hateful and how many merely offensive rows each gives.
_AUGMENTING = {"lhsab": (374, 0), "thsab": (1068, 0), "egyptian": (3100, 349), "osact5": (687, 0)}


def _rows(rows: Sequence[Row], first_id: int = 0) -> Rows:
    labels = np.array([[row.labels.get(name, 0) for name in _LABELS] for row in rows], np.float32)
    return Rows([row.text for row in rows], labels, first_id + np.arange(len(rows)))


def official_split() -> Split:
    read = corpus("osact4").read()
    rows, parts = _rows(read), np.array([row.split for row in read])
    return Split(*(rows.take(parts == name) for name in ("train", "validation", "test")))


def _augmented(official: Split, whole: Split) -> Split:
    """With training rows of other corpora, cut down as far as `official` is from `whole`."""
    held_out = content_hashes(whole.validation.texts + whole.test.texts)
    training, share = official.training, len(official.training) / len(whole.training)
    for place, (name, counts) in enumerate(_AUGMENTING.items(), 1):
        rows = _rows(corpus(name).read(), place * IDS_PER_CORPUS)
        rows = rows.take(~np.isin(content_hashes(rows.texts), held_out))
        for labels, count in zip(([1, 1], [0, 1]), counts, strict=True):
            training += sampled(
                rows.take((rows.labels == labels).all(axis=1)), round(share * count)
            )
    return replace(official, training=training)


def _options(scale: Scale, variant: str = "bigru") -> Options:
    return scale.options(method="multitask", variant=variant, steps=STEPS)


def _single_task(study: Study, name: str, split: Split, label: str, options: Options) -> Measured:
    task = Task(outputs=[label], exclusive=False, positive=label, otherwise="clean")
    column = [_LABELS.index(label)]
    parts = (replace(rows, labels=rows.labels[:, column]) for rows in vars(split).values())
    return study.run(f"{name}, {label}", task, [Fold(Split(*parts))], options)


def _attacked_fold(scale: Scale, split: Split) -> Fold:
    rows = sampled(split.test, scale.attacked_rows)
    attacks = {name: attacked(rows, name, rate) for name, rate in _ATTACKS.items()}
    if scale.back_translation:
        attacks["back_translation"] = replace(rows, texts=BackTranslator()(rows.texts, "ar"))
    tests = {"clean": rows, **attacks}
    return Fold(split, tests | {name + RAW: own for name, own in tests.items()})


def _attack_table(plain: Measured, hardened: Measured) -> Section:
    def both(model: Measured, test: str) -> str:
        return " / ".join(points(model.figure(name, test)) for name in _FIGURES)

    rows: list[list[Cell]] = [
        [
            name.replace("_", " ") + (f", {_ATTACKS[name]:.0%}" if name in _ATTACKS else ""),
            both(plain, name + RAW),
            both(plain, name),
            both(hardened, name),
        ]
        for name in plain.tests
        if name + RAW in plain.tests
    ]
    note = (
        f"Macro-F1 for hate / offensive on {len(plain.tests['clean'][0].ids):,} test rows, by "
        f"{plain.name}. The paper gives no figures for this."
    )
    header = ["", "Attacked", "With defences", "Also trained on attacked copies"]
    return Section("Attacks and defences", note, header, rows)


def run(study: Study, budget: Budget, published: dict[str, Any]) -> list[Section]:
    headline, small = budget.headline, budget.small
    whole = official_split()
    official = within(small, whole)
    augmented = _augmented(official, whole)
    attacks = [_attacked_fold(small, augmented)]
    main = attacks
    if not headline.trains_as(small):
        split = within(headline, whole)
        main = [Fold(_augmented(split, whole) if headline.augmented else split)]
    ours = study.run(f"multitask bigru, {headline.encoder}", BOTH, main, _options(headline))
    tfidf = study.tfidf("TF-IDF", BOTH, [Fold(main[0].split)], _options(headline))

    lines: list[list[Cell]] = []
    multitask = {}
    for variant in small.variants or METHODS["multitask"].variants:
        options, name = _options(small, variant), f"{variant}, {small.encoder}"
        folds = attacks if variant == "bigru" else [Fold(augmented)]
        multitask[variant] = study.run(f"multitask {name}", BOTH, folds, options)
        for at, label in enumerate(_LABELS):
            models = (
                _single_task(study, f"single task {name}", official, label, options),
                _single_task(study, f"augmented single task {name}", augmented, label, options),
                multitask[variant],
            )
            pairs = zip(models, published[variant], strict=True)
            cells = (
                beside(model.figure(f"macro_f1:{label}"), theirs[at]) for model, theirs in pairs
            )
            lines.append([f"{variant}, {label}", *cells])
    hardening = replace(_options(small), harden=True)
    hardened = study.run(f"hardened multitask bigru, {small.encoder}", BOTH, attacks, hardening)

    theirs = dict(zip(_FIGURES, published["bigru"][-1], strict=True))
    return [
        figure_table(
            "OSACT4's test rows, after training on the "
            + ("augmented rows" if headline.augmented else "official rows"),
            "The paper's figures are with MARBERTv2 and the augmented rows. "
            f"In the mean of both labels, {claim(ours, tfidf, 'macro_f1')}",
            _FIGURES,
            [(ours, theirs), (tfidf, {})],
        ),
        Section(
            f"The three settings, with {small.encoder}",
            "Macro-F1. The paper's figures are with MARBERTv2.",
            ["", "Single task", "Single task, augmented", "Multitask, augmented"],
            lines,
        ),
        _attack_table(multitask["bigru"], hardened),
    ]
