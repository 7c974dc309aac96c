"""Run one paper's protocol within a budget, and write the report."""

import json
import os
import platform
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from hatesieve.detector import allowed_cores
from hatesieve.errors import InputError
from hatesieve.evaluation.reports.markdown import markdown
from hatesieve.evaluation.reports.page import Cell, Page, Section
from hatesieve.papers.budgets import PAPERS, Budget, budget_of
from hatesieve.papers.study import Study
from hatesieve.papers.tables import cost_table
from hatesieve.scanning.output import whole_file
from hatesieve.training.engine import best_device


def _departures(paper: str, budget: Budget) -> Section:
    full = budget_of(paper, "paper")
    rows: list[list[Cell]] = [
        [name, "; ".join(found) + "."]
        for name, found in (
            ("Headline runs", budget.headline.departures(full.headline)),
            ("Other runs", budget.small.departures(full.small)),
        )
        if found
    ]
    rows += [["All runs", departure] for departure in PAPERS[paper]["departures"]]
    return Section("Where this run departs from the paper", "", ["", "Departure"], rows)


def reproduce(
    paper: str,
    output: str | os.PathLike[str],
    *,
    budget: str | Budget = "quick",
    encoder: str | None = None,
    say: Callable[[str], None] = lambda message: None,
    progress: Callable[[float], None] = lambda share: None,
) -> tuple[Page, dict[str, Any]]:
    """Write `report.md`, `results.json` and each fold's rows to `output`; return the first two."""
    budget = budget_of(paper, budget) if isinstance(budget, str) else budget
    budget, folder = budget.with_encoder(encoder) if encoder else budget, Path(output)
    if folder.exists() and not (folder / "folds").is_dir() and any(folder.iterdir()):
        raise InputError(
            f"{folder} holds something other than a reproduction. Name another folder."
        )
    study = Study(folder, say, progress)
    protocol = import_module(f"hatesieve.papers.{paper.replace('-', '_')}")
    sections = protocol.run(study, budget, PAPERS[paper]["published"])

    machine = f"{allowed_cores()} {platform.machine()} core" + "s" * (allowed_cores() > 1)
    machine += " and a GPU" * (best_device().type == "cuda")
    models = list(study.measured.values())
    page = Page(
        PAPERS[paper]["title"],
        f"By hatesieve reproduce {paper} --budget {budget.name}, on {machine}. Figures are in "
        "percent, with 95% intervals: by bootstrap for one fold, and by the corrected resampled t "
        "for several. A published figure is met when it lies inside our interval or below it.",
        [*sections, cost_table(models), _departures(paper, budget)],
    )
    results = {
        "paper": paper,
        "budget": budget.name,
        "machine": machine,
        "models": {
            model.name: {
                "folds": model.facts,
                "tests": model.figures,
            }
            for model in models
        },
    }
    for name, content in (("report.md", markdown(page)), ("results.json", json.dumps(results))):
        with whole_file(folder / name) as file:
            file.write(content.encode())
    return page, results
