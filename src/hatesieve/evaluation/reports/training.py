"""What `train` says at its end, and the card of the model that it wrote."""

from typing import Any

from hatesieve.evaluation.reports.page import Cell, Page, Section, interval
from hatesieve.model.manifest import Manifest

_SHOWN = {"macro_f1": "Macro-F1", "accuracy": "Accuracy", "f1": "F1"}
_FACTS = (
    "method",
    "variant",
    "encoder",
    "parameters",
    "hardened",
    "seed",
    "training_rows",
    "validation_rows",
)


def verdict(difference: dict[str, Any], rival: str) -> str:
    points = 100 * difference["value"]
    clear = difference["p"] < 0.05
    words = ("beats" if clear else "is ahead of") if points > 0 else "loses to"
    size = f"{words} {rival} by {abs(points):.1f} points" if points else f"ties with {rival}"
    doubt = "" if clear or not points else ", which chance could explain"
    return f"{size} (p = {difference['p']:.3f}, {difference['test']}){doubt}"


def training_page(result: dict[str, Any]) -> Page:
    rows: list[list[Cell]] = []
    for key, figure in result["figures"].items():
        kind, _, output = key.partition(":")
        if kind in _SHOWN:
            name = f"{_SHOWN[kind]} for {output}" if output else _SHOWN[kind]
            rows.append([name, interval(figure), interval(result["baseline"][key])])
    tested = (
        f"{result['folds']}-fold cross-validation of {result['test_rows']:,} rows"
        if result["folds"] > 1
        else f"{result['test_rows']:,} test rows, which chose nothing"
    )
    seeds = f", the mean of {result['seeds']} seeds" * (result["seeds"] > 1)
    note = f"In macro-F1, it {verdict(result['difference'], 'the TF-IDF baseline')}."
    return Page(
        result["name"],
        f"Trained by {result['method']} on {result['data']}, in {result['seconds']:,.0f} seconds. "
        f"The figures, with 95% intervals, are from {tested}{seeds}.",
        [Section("Scores", note, ["", result["method"], "TF-IDF baseline"], rows)],
    )


def card_page(manifest: Manifest) -> Page:
    result, page = manifest.training, training_page(manifest.training)
    thresholds = manifest.modes["default"].thresholds["en"]
    labels = [
        [
            label,
            f"its score reaches {thresholds[label]}" if label in thresholds else "it is likeliest",
        ]
        for label in manifest.labels
    ]
    facts = {name: result.get(name) for name in _FACTS} | result.get("choices", {})
    facts |= {"text preparation": ", ".join(manifest.steps), "window": manifest.window}
    sections = [
        Section(
            "Labels",
            f"The first that applies is the label. The one of interest is {manifest.positive}. "
            f"The scores are: {', '.join(manifest.scores)}.",
            ["Label", "Applies when"],
            [*labels, [manifest.otherwise, "none of these does"]],
        ),
        Section(
            "Training",
            "",
            ["", "Value"],
            [
                [name.replace("_", " "), f"{value:,}" if type(value) is int else str(value)]
                for name, value in facts.items()
                if value not in (None, "")
            ],
        ),
        Section(
            "Limits",
            "It is a tool for sending text to people for review. It has learnt the labels of its "
            "training rows, with their mistakes and biases, and will do worse on text of another "
            "kind, period or language.",
        ),
    ]
    return Page(page.title, page.lead, [*page.sections, *sections])
