"""The page for `profile`."""

from collections.abc import Iterator
from typing import Any

from hatesieve.evaluation.reports.page import (
    LANGUAGE_NAMES,
    Bar,
    Cell,
    Page,
    Plot,
    Section,
    Veiled,
    bar,
    left_out_note,
    number,
)

_MEANS = {
    "urls": ("Links", 2),
    "characters": ("Characters", 1),
    "tokens": ("Tokens", 1),
    "nouns": ("Nouns", 1),
    "verbs": ("Verbs", 1),
}
_FAULTS = {
    "duplicates": "Repeated texts",
    "conflicts": "Texts with conflicting labels",
    "leaks": "Texts in more than one split",
}


def _faults(result: dict[str, Any]) -> Iterator[Section]:
    exact, normalised = result["exact"], result["normalised"]
    checked = {key: title for key, title in _FAULTS.items() if exact[key] is not None}
    note = (
        "Repeats make a corpus smaller than it looks, conflicts cap any model's score, and a text "
        "in both training and test rows inflates it. Nearly the same means apart from case, "
        "links, mentions and punctuation."
    )
    if "leaks" not in checked:
        note += " Name a --split-column to check for leaks."
    else:
        note += "".join(
            f" Shared by {' and '.join(p['splits'])}: {p['texts']:,}."
            for p in normalised["leaks"]["between"][:10]
        )
    rows = [
        [
            title,
            *(
                f"{side[key]['texts']:,}, in {side[key]['rows']:,} rows"
                for side in (exact, normalised)
            ),
        ]
        for key, title in checked.items()
    ]
    yield Section("What is wrong with it?", note, ["", "Exactly the same", "Nearly the same"], rows)
    for key, title in checked.items():
        examples: list[list[Cell]] = [
            [", ".join(map(str, found["rows"])), ", ".join(found["labels"]), Veiled(found["text"])]
            for found in normalised[key]["examples"][:5]
        ]
        if examples:
            yield Section(f"{title}: examples", "", ["Rows", "Labels", "Text"], examples)


def profile_page(result: dict[str, Any]) -> Page:
    classes = result["classes"]
    means = {
        key: shown
        for key, shown in _MEANS.items()
        if any(c[key] is not None for c in classes.values())
    }
    languages = ", ".join(
        f"{count:,} in {LANGUAGE_NAMES[code]}" for code, count in result["languages"].items()
    )
    lead = f"{result['rows']:,} rows in {len(classes)} classes: {languages}." + left_out_note(
        result["left_out"]
    )
    lead += f" {result['empty_texts']:,} text(s) are empty." if result["empty_texts"] else ""
    places = list(range(1, len(classes) + 1))
    sections = [
        Section(
            "The classes",
            "Means for each text. If classes differ much in length or links, a model may learn "
            "that in place of their meaning."
            + (
                ""
                if "nouns" in means
                else " Nouns and verbs are counted in English, where spaCy's en_core_web_sm is "
                "installed."
            ),
            ["", "Class", "Rows", "Share", *(name for name, _ in means.values())],
            [
                [
                    str(place),
                    name,
                    f"{c['rows']:,}",
                    bar(c["share"]),
                    *(number(c[key], d) for key, (_, d) in means.items()),
                ]
                for place, (name, c) in enumerate(classes.items(), 1)
            ],
            Plot(
                "Class, numbered as in the table",
                "Characters in a text",
                {"": (places, [c["characters"] for c in classes.values()])},
                "bars",
            ),
        ),
        Section(
            "Telling words",
            "The words that most set each class apart. Names and harmless identity words here are "
            "shortcuts that a model will learn.",
            ["Class", "Words"],
            [[name, Veiled(", ".join(c["telling_words"]))] for name, c in classes.items()],
        ),
        Section(
            "How different are their words?",
            "The Jensen-Shannon divergence: 0 if two classes use the same words equally often, 1 "
            "if they share none.",
            ["", *classes],
            [
                [name, *(Bar(number(v, 3), v or 0) for v in row.values())]
                for name, row in result["jensen_shannon"].items()
            ],
        ),
        *_faults(result),
    ]
    return Page(f"Profile of {result['data']}", lead, sections)
