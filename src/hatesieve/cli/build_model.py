"""hatesieve build-model"""

from pathlib import Path
from typing import Annotated

from typer import Option

from hatesieve.cli.options import ForceOption
from hatesieve.cli.terminal import progress_bar, tell
from hatesieve.errors import InputError


def build_model(
    output: Annotated[
        Path, Option("--output", "-o", metavar="FOLDER", help="Where the model folder goes.")
    ],
    work: Annotated[Path, Option(metavar="FOLDER", help="Where checkpoints go.")] = Path(
        "runs/shipped"
    ),
    force: ForceOption = False,
) -> None:
    """Rebuild the shipped model from the public corpora. A killed run resumes."""
    if output.exists() and not (output.is_dir() and (force or not any(output.iterdir()))):
        raise InputError(
            f"{output} exists. Name another folder, or use --force to replace its model."
        )
    from hatesieve.training.shipped import recipe

    with progress_bar("steps") as progress:
        recipe.build_model(
            output, work, say=tell, report=lambda now: progress(1, now.step / now.steps)
        )
    tell(f"Wrote {output}.")
