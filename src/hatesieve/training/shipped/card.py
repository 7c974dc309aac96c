"""The shipped model's card, generated from its manifest."""

from collections.abc import Sequence
from importlib.resources import files
from string import Template

from hatesieve.evaluation.reports.markdown import markdown_sections
from hatesieve.evaluation.reports.page import Section
from hatesieve.model.manifest import Manifest


def model_card(manifest: Manifest, results: Sequence[Section]) -> str:
    training = manifest.training
    corpora = (
        f"| {name} | {about['source']} | {about['licence']} | {about['rows']:,} | "
        f"{about['drawn']:,} |"
        for name, about in training["corpora"].items()
    )
    thresholds = (
        f"| {mode} | {language} | {values['hate']} | {values['offensive']} |"
        for mode, settings in manifest.modes.items()
        for language, values in settings.thresholds.items()
    )
    counts = {name: f"{count:,}" for name, count in training.items() if name.endswith("_rows")}
    return Template((files(__package__) / "card.md").read_text("utf-8")).substitute(
        training | counts,
        name=manifest.name,
        window=manifest.window,
        corpora="\n".join(corpora),
        thresholds="\n".join(thresholds),
        results=markdown_sections(results, level=3),
        int8_difference=f"{training['export_difference']['int8']:.4f}",
    )
