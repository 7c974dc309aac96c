"""TFusion's protocol: Stormfront in ten folds, split by sentence as published, and by post."""

from typing import Any

import numpy as np

from hatesieve.corpora import corpus
from hatesieve.evaluation.reports.page import Section
from hatesieve.papers.budgets import Budget, Scale
from hatesieve.papers.data import HATE_TASK, hate_rows, repeated_folds, within
from hatesieve.papers.study import Fold, Study
from hatesieve.papers.tables import claim, figure_table
from hatesieve.text.steps import NORMALISATION
from hatesieve.training.splitting import Numbers, groups_sharing
from hatesieve.training.task import Rows

STEPS = ("markup", "placeholders", *NORMALISATION)
_NAMES = {"fused": "TFusion", "encoder": "encoder alone", "topics": "topics alone"}
_FIGURES = {
    "macro_f1": "Macro-F1",
    "f1:hate": "Hate F1",
    "precision:hate": "Hate precision",
    "recall:hate": "Hate recall",
}


def _table(
    study: Study, scale: Scale, rows: Rows, posts: Numbers | None, published: dict[str, Any]
) -> Section:
    by = "by sentence" if posts is None else "by post"
    splits = repeated_folds(rows, posts, scale.folds, folds=10, parts=9)
    folds = [Fold(within(scale, split)) for split in splits]
    options = {
        f"{name}, {by}": scale.options(method="tfusion", variant=variant, steps=STEPS)
        for variant, name in _NAMES.items()
    }
    models = dict(zip(_NAMES, study.run_together(HATE_TASK, folds, options), strict=True))
    models["tfidf"] = study.tfidf(f"TF-IDF, {by}", HATE_TASK, folds, scale.options(steps=STEPS))
    fused, alone = (models[name].figure("macro_f1") for name in ("fused", "encoder"))
    gains = np.subtract(*(figure.get("runs", [figure["value"]]) for figure in (fused, alone)))
    claims = (claim(models["fused"], models[rival], "macro_f1") for rival in ("encoder", "tfidf"))
    return figure_table(
        f"Stormfront, split {by}, with {scale.encoder}",
        f"TFusion won {(gains > 0).sum()} of {len(gains)} folds. In macro-F1, {' '.join(claims)}",
        _FIGURES,
        [(model, published.get(variant, {})) for variant, model in models.items()],
    )


def run(study: Study, budget: Budget, published: dict[str, Any]) -> list[Section]:
    read = corpus("stormfront").read()
    rows = hate_rows([row.text for row in read], [row.labels.get("hate") for row in read])
    posts = groups_sharing([read[at].details["post"] for at in rows.ids])
    return [
        _table(study, budget.headline, rows, None, published),
        _table(study, budget.small, rows, posts, {}),
    ]
