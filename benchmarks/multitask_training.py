"""What XLM-R needs on OSACT4: networks, text preparation and length of training, on the dev rows.

Test rows are not scored. The dev rows also choose each model's epoch and thresholds, which flatters
all alike. It takes hours; a finished model is read back from `runs/`.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

from measuring import save

from hatesieve.papers.budgets import budget_of
from hatesieve.papers.multitask import BOTH, STEPS, official_split
from hatesieve.papers.study import Fold, Measured, Study

SHORT = {"epochs": 3, "frozen_layers": 4, "learning_rate": 4e-5}
MULTITASK = {"method": "multitask", "variant": "bigru"}
MODELS: dict[str, dict[str, Any]] = {
    "plain, short": SHORT,
    "plain, short, our text": SHORT | {"steps": None},
    "multitask, short": MULTITASK | SHORT,
    "multitask": MULTITASK,
}


def figures(model: Measured) -> dict[str, Any]:
    found = {label: model.figure(f"macro_f1:{label}") for label in BOTH.outputs}
    return found | {"choices": model.facts[0].get("choices")}


if __name__ == "__main__":
    split = official_split()
    folds = [Fold(replace(split, test=split.validation))]
    options = budget_of("multitask", "cpu").headline.options(steps=STEPS)
    study = Study(Path("runs/multitask-training"), print, lambda share: None)
    for name, changes in MODELS.items():
        study.run(name, BOTH, folds, replace(options, **changes))
    with patch("hatesieve.training.methods.multitask.standardise_outputs"):
        unscaled = replace(options, **MODELS["multitask, short"])
        study.run("multitask, short, not rescaled", BOTH, folds, unscaled)
    study.tfidf("TF-IDF", BOTH, folds, options)
    long, short = study.measured["multitask"], study.measured["multitask, short"]
    gains = {label: long.minus(short, f"macro_f1:{label}") for label in BOTH.outputs}
    results = {name: figures(model) for name, model in study.measured.items()}
    save("multitask_training", results | {"multitask minus short": gains})
