"""The page for `evaluate`."""

from collections.abc import Iterator
from typing import Any

from hatesieve.evaluation.reports.page import (
    Cell,
    Page,
    Plot,
    Section,
    Veiled,
    bar,
    interval,
    left_out_note,
    number,
    percent,
)

_METRICS = {
    "precision": "Precision: flagged rows that are positive",
    "recall": "Recall: positive rows that are flagged",
    "false_alarm_rate": "False alarms: other rows that are flagged",
    "f1": "F1: precision and recall in one figure",
    "macro_f1": "Macro-F1: the mean F1 of both classes",
    "auc": "AUC: a positive row outranks another",
    "average_precision": "Average precision, over all thresholds",
}
_INTERVALS = (
    "Brackets give the 95% interval: with other rows like these, the figure could lie anywhere in "
    "it."
)


def _metrics(title: str, note: str, models: list[dict[str, Any]], key: str) -> Section:
    rows: list[list[Cell]] = [
        [meaning, *(interval(model[key][name]) for model in models)]
        for name, meaning in _METRICS.items()
    ]
    return Section(title, note, ["", *(model["name"] for model in models)], rows)


def _comparison(comparison: dict[str, Any], first: str, second: str) -> Section:
    p = comparison["mcnemar_p"]
    verdict = "more than chance would explain" if p < 0.05 else "which chance could explain"
    note = (
        f"On {comparison['only_first_right']:,} rows only {first} is right, and on "
        f"{comparison['only_second_right']:,} only {second} is, {verdict} (McNemar's test, p = "
        f"{p:.2g}). A difference below is real if its interval does not include zero."
    )
    rows: list[list[Cell]] = [
        [_METRICS[name], interval(figure).text]
        for name, figure in comparison["differences"].items()
    ]
    return Section("Is the difference real?", note, ["", f"{first} minus {second}"], rows)


def _thresholds(model: dict[str, Any], score: str, of: str) -> Section:
    found, curve = model["thresholds"], model["curve"]
    goals = {
        "best_f1": "The best F1",
        "precision": f"Precision of {percent(found['precision']['wanted'])}",
        "recall": f"Recall of {percent(found['recall']['wanted'])}",
    }
    rows: list[list[Cell]] = [
        [
            goal,
            "out of reach" if found[key]["threshold"] is None else f"{found[key]['threshold']:.4g}",
        ]
        + [bar(found[key][figure]) for figure in ("precision", "recall", "flag_rate")]
        for key, goal in goals.items()
    ]
    steps = [point["threshold"] for point in curve]
    series = {
        name.capitalize(): (steps, [point[name] for point in curve])
        for name in ("precision", "recall")
    }
    note = (
        "A higher threshold raises fewer false alarms and misses more. These were chosen on the "
        f"same rows, so expect a little less on new ones. Set one with --threshold {score}=VALUE."
    )
    header = ["Goal", "Threshold", "Precision", "Recall", "Rows flagged"]
    return Section(f"Which threshold?{of}", note, header, rows, Plot("Threshold", "Share", series))


def _model_sections(model: dict[str, Any], score: str, of: str) -> Iterator[Section]:
    counts = model["confusion"]
    yield Section(
        f"Right and wrong{of}",
        header=["", "Flagged", "Not flagged"],
        rows=[
            [
                "Positive rows",
                f"{counts['true_positives']:,} found",
                f"{counts['false_negatives']:,} missed",
            ],
            [
                "Other rows",
                f"{counts['false_positives']:,} false alarms",
                f"{counts['true_negatives']:,} passed",
            ],
        ],
    )
    yield _thresholds(model, score, of)
    if "match" in model:
        yield Section(
            f"Matching your old scores{of}",
            "For each old threshold, the new one that flags as many of your rows.",
            ["Old threshold", "It flagged", "New threshold", "It flags", "Old flags kept"],
            [
                [
                    number(row["old_threshold"]),
                    percent(row["old_flag_rate"]),
                    number(row["threshold"], 4),
                    percent(row["flag_rate"]),
                    bar(row["still_flagged"]),
                ]
                for row in model["match"]
            ],
        )
    yield Section(
        f"When positives are rare{of}",
        "In live traffic most text is harmless, so even a few false alarms outnumber the finds.",
        ["Positive share of traffic", "Precision to expect"],
        [[percent(row["prevalence"]), interval(row)] for row in model["precision_when_rare"]],
    )
    bins = model["calibration"]["bins"]
    points = [b["score"] for b in bins], [b["positive"] for b in bins]
    yield Section(
        f"Do scores mean what they say?{of}",
        "Of the rows scored near 0.7, about 70% should be positive. On average the scores are off "
        f"by {number(model['calibration']['error'], 3)} (the expected calibration error).",
        ["Mean score", "Rows", "Positive"],
        [[number(b["score"]), f"{b['rows']:,}", bar(b["positive"])] for b in bins],
        Plot("Score", "Positive rows", {"This model": points, "Ideal": ([0, 1], [0, 1])}),
    )
    for key, title in (
        ("false_positives", "Worst false alarms"),
        ("false_negatives", "Worst misses"),
    ):
        if mistakes := model["mistakes"][key]:
            yield Section(
                title + of,
                "Some of these may be mistakes in the labels.",
                ["Row", "Label", "Score", "Text"],
                [
                    [str(m["row"]), m["label"], number(m["score"]), Veiled(m["text"])]
                    for m in mistakes
                ],
            )


def evaluation_page(result: dict[str, Any]) -> Page:
    models, overlap = result["models"], result["overlap"]
    lead = (
        f"The score {result['score']} on {result['rows']:,} rows, of which "
        f"{result['positive_rows']:,} are positive (labelled {' or '.join(result['positive'])})."
        + left_out_note(result["left_out"])
    )
    if overlap["left_out"]:
        lead += f" Left out {overlap['rows']:,} row(s) that a model was trained on."
    elif overlap["rows"]:
        lead += (
            f" A model was trained on {overlap['rows']:,} of these rows, and too few others remain "
            "to judge by, so every figure here flatters it."
        )
    sections = [_metrics("How good is it?", _INTERVALS, models, "metrics")]
    if result["comparison"]:
        sections.append(_comparison(result["comparison"], *(model["name"] for model in models)))
    if overlap["left_out"]:
        note = "A model does better on rows that it has seen, so trust the figures above."
        sections.append(
            _metrics("With the training rows included", note, models, "metrics_with_overlap")
        )
    for model in models:
        sections += _model_sections(
            model, result["score"], f" ({model['name']})" if len(models) > 1 else ""
        )
    return Page(f"Evaluation on {result['data']}", lead, sections)
