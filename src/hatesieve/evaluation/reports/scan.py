"""The page for `scan`."""

from hatesieve.evaluation.reports.page import Cell, Page, Plot, Section, Veiled, bar, number
from hatesieve.labelling import UNKNOWN, possible_labels
from hatesieve.model.manifest import Manifest
from hatesieve.scanning.summary import BINS, Summary
from hatesieve.scanning.verdicts import ERROR


def _pile(summary: Summary, label: str, title: str, note: str, *, with_files: bool) -> Section:
    examples = summary.examples.get(label, [])
    rows: list[list[Cell]] = [
        [
            f"{e.file}, {e.row}" if with_files else str(e.row),
            number(e.score),
            e.targets,
            Veiled(e.text),
        ]
        for e in examples
    ]
    shown = f"Showing {len(examples)} of {summary.labels[label]:,}."
    if label == ERROR:
        return Section(
            title,
            shown,
            ["Row", "Reason"],
            [[row[0], e.text] for row, e in zip(rows, examples, strict=True)],
        )
    if not any(example.targets for example in examples):
        return Section(
            title, f"{note} {shown}", ["Row", "Score", "Text"], [[*row[:2], row[3]] for row in rows]
        )
    return Section(title, f"{note} {shown}", ["Row", "Score", "Targets", "Text"], rows)


def scan_page(summary: Summary, manifest: Manifest, name: str) -> Page:
    many_files = len({e.file for examples in summary.examples.values() for e in examples}) > 1
    total, positive = max(summary.rows, 1), manifest.positive
    labels = dict.fromkeys([*possible_labels(manifest), *[ERROR] * (ERROR in summary.labels)])
    middles = [(place + 0.5) / BINS for place in range(BINS)]
    sections = [
        Section(
            "Labels",
            "",
            ["Label", "Rows", "Share"],
            [
                [label, f"{summary.labels[label]:,}", bar(summary.labels[label] / total)]
                for label in labels
            ],
        ),
        Section(
            f"Scores for {positive}",
            "How many rows got each score. Each line up the scale is ten times as many.",
            plot=Plot("Score", "Rows", {"": (middles, summary.histogram.tolist())}, "counts"),
        ),
    ]
    if summary.targets:
        rows: list[list[Cell]] = [
            [target, f"{count:,}", bar(count / summary.labels[positive])]
            for target, count in summary.targets.most_common()
        ]
        sections.append(
            Section(
                "Who is attacked",
                "A row can have several targets.",
                ["Target", "Rows", f"Share of {positive}"],
                rows,
            )
        )
    piles = {label: (f"Worst rows: {label}", "") for label in manifest.labels} | {
        UNKNOWN: (
            "Unknown language",
            "The model cannot read these, so they are not known to be clean.",
        ),
        ERROR: ("Not scored", ""),
    }
    sections += [
        _pile(summary, label, *words, with_files=many_files)
        for label, words in piles.items()
        if summary.labels[label]
    ]
    lead = (
        f"{summary.rows:,} rows. A flag is a reason for a person to look, not a finding. Rows are "
        "numbered from 1, below the header."
    )
    return Page(f"Scan of {name}", lead, sections)
