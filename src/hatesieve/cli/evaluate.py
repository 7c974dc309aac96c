"""hatesieve evaluate"""

import os
from typing import TYPE_CHECKING, Annotated

from typer import Option

from hatesieve.cli.options import (
    ColumnOption,
    FileArgument,
    FileOptions,
    LabelOption,
    ModelOptions,
    with_option_groups,
)
from hatesieve.cli.other_models import OtherModelOptions
from hatesieve.cli.reporting import OutputOptions
from hatesieve.cli.terminal import progress_bar
from hatesieve.detector import Detector

if TYPE_CHECKING:
    from hatesieve.evaluation.judging import Model


def _second_model(name: str, score: str) -> "Model":
    from hatesieve.evaluation import Predictions

    if os.path.isfile(name):
        return Predictions(name, score=score)
    return (
        Detector(mode=name)
        if name in ("default", "fast") and not os.path.isdir(name)
        else Detector(name)
    )


@with_option_groups
def evaluate(
    scoring: ModelOptions,
    other: OtherModelOptions,
    files: FileOptions,
    output: OutputOptions,
    file: FileArgument,
    label: LabelOption,
    column: ColumnOption = None,
    positive: Annotated[
        list[str] | None, Option(metavar="VALUE", help="The label to detect. May repeat.")
    ] = None,
    score: Annotated[
        str | None, Option(help="The score to judge. By default, the one that the labels name.")
    ] = None,
    compare: Annotated[
        str | None,
        Option(
            metavar="MODEL", help="A second model: a folder, a predictions file, default or fast."
        ),
    ] = None,
    precision: Annotated[float, Option(help="Find the threshold for this precision.")] = 0.9,
    recall: Annotated[float, Option(help="Find the threshold for this recall.")] = 0.9,
    prevalence: Annotated[
        float | None, Option(help="Estimate precision at this share of positives.")
    ] = None,
    match: Annotated[
        str | None, Option(metavar="COLUMN", help="Old scores, whose flag rate to match.")
    ] = None,
    match_threshold: Annotated[
        list[float] | None, Option(help="The old threshold. By default, 0.5 to 0.9.")
    ] = None,
) -> None:
    """Measure a model on your labelled rows, and find the threshold to use."""
    from hatesieve import evaluation
    from hatesieve.evaluation.labelled import read_labelled

    reading = files.read_options()
    if other.export:
        rows = read_labelled(file, label=label, column=column, others=[], reading=reading)
        other.write(rows.texts, file, force=output.force)
        return
    output.check(file, other.predictions, compare)
    model, threshold = other.model(scoring, score or "hate")
    with progress_bar("rows") as progress:
        result = evaluation.evaluate(
            file,
            label=label,
            column=column,
            positive=positive or (),
            score=score,
            model=model,
            compare=_second_model(compare, score or "hate") if compare else None,
            threshold=threshold,
            precision=precision,
            recall=recall,
            prevalence=prevalence,
            match=match,
            match_thresholds=match_threshold or (),
            reading=reading,
            progress=progress,
        )
    output.show(result)
