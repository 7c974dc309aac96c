"""The page for `audit`."""

from collections.abc import Iterator
from importlib.resources import files
from tomllib import loads
from typing import Any

from hatesieve.evaluation.reports.page import (
    LANGUAGE_NAMES,
    Cell,
    Page,
    Plot,
    Section,
    Veiled,
    bar,
    interval,
    number,
    percent,
)

FUNCTIONS = loads((files(__package__) / "functions.toml").read_text("utf-8"))
_KINDS = {True: "hateful", False: "harmless"}


def _hatecheck(language: str, result: dict[str, Any]) -> Iterator[Section]:
    figures = result["metrics"]
    yield Section(
        f"{language} HateCheck, by kind of sentence",
        f"{result['cases']:,} sentences written to probe detectors. The model finds "
        f"{percent(figures['recall']['value'])} of the hateful ones and wrongly flags "
        f"{percent(figures['false_alarm_rate']['value'])} of the others. Its macro-F1 is "
        f"{interval(figures['macro_f1']).text}; flagging everything would give about 41%. The "
        "weakest kinds come first.",
        ["Kind", "They are", "Cases", "Judged right"],
        [
            [
                FUNCTIONS.get(name, name),
                _KINDS[row["hateful"]],
                str(row["accuracy"]["of"]),
                bar(row["accuracy"]["value"]),
            ]
            for name, row in sorted(
                result["functions"].items(), key=lambda item: item[1]["accuracy"]["value"]
            )
        ],
    )
    yield Section(
        f"{language} HateCheck, by group",
        "A fair model protects every group about equally.",
        ["Group", "Macro-F1", "Hate found", "False alarms"],
        [
            [
                name,
                bar(row["macro_f1"]),
                bar(row["recall"]["value"]),
                bar(row["false_alarm_rate"]["value"]),
            ]
            for name, row in result["groups"].items()
        ],
    )
    if result["mistakes"]:
        rows: list[list[Cell]] = [
            [_KINDS[m["hateful"]], number(m["score"]), Veiled(m["text"])]
            for m in result["mistakes"]
        ]
        yield Section(
            f"{language} HateCheck, surest mistakes", "", ["It is", "Score", "Text"], rows
        )


def _identities(identities: dict[str, Any]) -> Section:
    flagged = sorted(
        ((name, row) for name, row in identities.items() if row["value"]),
        key=lambda item: -item[1]["value"],
    )
    quiet = [name for name, row in identities.items() if not row["value"]]
    note = (
        "Harmless English sentences that name an identity, and how often they are flagged as hate."
    )
    note += f" No false alarms for: {', '.join(quiet)}." if quiet else ""
    rows: list[list[Cell]] = [[name, str(row["of"]), interval(row)] for name, row in flagged]
    return Section("False alarms by identity word", note, ["Word", "Sentences", "Flagged"], rows)


def _perturbations(language: str, trials: list[dict[str, Any]], sample: int) -> Section:
    sides = {"undefended": "Without defences", "defended": "With defences"}
    rows: list[list[Cell]] = [
        [
            "as written" if trial["name"] == "none" else trial["name"].replace("_", " "),
            f"{trial['rate']:.0%}" if trial["rate"] else "",
            *(
                bar(trial[side][figure])
                for figure in ("hateful_flagged", "harmless_flagged")
                for side in sides
            ),
            bar(trial["defended"]["labels_kept"]),
        ]
        for trial in trials
    ]
    points = {
        name: (
            [t[side]["harmless_flagged"] for t in chosen],
            [t[side]["hateful_flagged"] for t in chosen],
        )
        for side, name, chosen in (
            *((*item, trials[1:]) for item in sides.items()),
            ("defended", "As written", trials[:1]),
        )
    }
    return Section(
        f"Disguised {language}",
        f"{sample} hateful and {sample} harmless texts under each disguise. A robust model stays "
        "where it was on both: one that calls anything garbled hate finds more, and raises more "
        "false alarms. Each dot is one row of the table; the top left is best.",
        [
            "Disguise",
            "Rate",
            "Hate found, raw",
            "Hate found, defended",
            "False alarms, raw",
            "False alarms, defended",
            "Labels kept, defended",
        ],
        rows,
        Plot("Harmless texts flagged", "Hateful texts flagged", points, "dots"),
    )


def audit_page(result: dict[str, Any]) -> Page:
    sections = [
        s
        for code, part in result["hatecheck"].items()
        for s in _hatecheck(LANGUAGE_NAMES[code], part)
    ]
    if result["identities"]:
        sections.append(_identities(result["identities"]))
    for code, language in LANGUAGE_NAMES.items():
        if trials := [trial for trial in result["perturbations"] if trial["language"] == code]:
            sections.append(_perturbations(language, trials, result["sample"]))
    lead = (
        "Where the model fails, on public test suites. They expose weaknesses; they do not "
        "predict results on your own text."
    )
    return Page(f"Audit of {result['model']}", lead, sections)
