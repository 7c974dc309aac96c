"""Cells and sections that set our figures beside published ones."""

from collections.abc import Iterable, Mapping, Sequence

from hatesieve.evaluation.reports.page import Cell, Section
from hatesieve.evaluation.reports.training import verdict
from hatesieve.papers.study import Measured
from hatesieve.training.assessing import Figure


def points(figure: Figure) -> str:
    return f"{100 * figure['value']:.1f}"


def beside(figure: Figure, published: float | None = None) -> str:
    """A published figure is met when it lies inside our interval, or below it."""
    ours = f"{points(figure)} ({100 * figure['low']:.1f}–{100 * figure['high']:.1f})"
    if published is None:
        return ours
    return (
        f"{ours}; paper {published:g}, {'met' if published <= 100 * figure['high'] else 'missed'}"
    )


def claim(first: Measured, second: Measured, figure: str) -> str:
    """Each is called by its name up to the first comma; the table says the rest."""
    ours, rival = (model.name.partition(",")[0].removeprefix("+ ") for model in (first, second))
    return f"{ours} {verdict(first.minus(second, figure), rival)}."


def figure_table(
    title: str,
    note: str,
    figures: Mapping[str, str],
    models: Iterable[tuple[Measured, Mapping[str, float]]],
) -> Section:
    """A row for each figure, by its name and heading; a column for each model and its paper's."""
    pairs = list(models)
    rows: list[list[Cell]] = [
        [heading, *(beside(model.figure(name), published.get(name)) for model, published in pairs)]
        for name, heading in figures.items()
    ]
    return Section(title, note, ["", *(model.name for model, _ in pairs)], rows)


def cost_table(models: Sequence[Measured]) -> Section:
    rows: list[list[Cell]] = [
        [
            model.name,
            f"{model.facts[0]['parameters'] / 1e6:.2f}",
            str(len(model.facts)),
            f"{model.tests['test'][0].training_rows:,}",
            f"{sum(facts['seconds'] for facts in model.facts) / 60:.1f}",
        ]
        for model in models
    ]
    note = (
        "Minutes are for all folds, export included. A model that shares another's network, or "
        "that was resumed, shows only its own part."
    )
    header = ["Model", "Million parameters", "Folds", "Training rows", "Minutes"]
    return Section("Costs", note, header, rows)
