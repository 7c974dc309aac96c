"""Options for judging a model that runs elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from hatesieve.cli.options import ModelOptions
from hatesieve.cli.terminal import tell
from hatesieve.errors import InputError

if TYPE_CHECKING:
    from hatesieve.evaluation.judging import Model


@dataclass(frozen=True)
class OtherModelOptions:
    export: Annotated[
        Path | None,
        Option(metavar="FILE", help="Only write the texts, for another model to score."),
    ] = None
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="Judge another model by its columns id and score.")
    ] = None

    def write(self, texts: Sequence[str], source: str | None, *, force: bool) -> None:
        from hatesieve.evaluation.predictions import export_texts
        from hatesieve.scanning.output import refuse_to_overwrite

        if self.export:
            refuse_to_overwrite(self.export, filter(None, [source]), force=force)
            count = export_texts(texts, self.export)
            tell(
                f"Wrote {count:,} texts to {self.export}. Add a score column, and pass it to "
                "--predictions."
            )

    def model(self, scoring: ModelOptions, score: str) -> tuple["Model", float]:
        """The model to judge, and the threshold for any score that has none of its own."""
        from hatesieve.evaluation.predictions import Predictions

        if self.predictions is None:
            return scoring.detector(), 0.5
        if scoring.model:
            raise InputError("--predictions takes the place of --model: give one of them.")
        thresholds = scoring.thresholds()
        threshold = thresholds.get(score, next(iter(thresholds.values()), 0.5))
        return Predictions(self.predictions, score=score), threshold
