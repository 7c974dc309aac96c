"""hatesieve build-model"""

from pathlib import Path
from typing import Annotated

from typer import Option

from hatesieve.cli.options import FolderOption, ForceOption
from hatesieve.cli.terminal import progress_bar, tell


def build_model(
    output: FolderOption,
    work: Annotated[Path, Option(metavar="FOLDER", help="Where checkpoints go.")] = Path(
        "runs/shipped"
    ),
    force: ForceOption = False,
) -> None:
    """Rebuild the shipped model from the public corpora. A killed run resumes."""
    from hatesieve.training.output import check_output
    from hatesieve.training.shipped import recipe

    check_output(output, force=force)
    with progress_bar("steps") as progress:
        recipe.build_model(
            output, work, say=tell, report=lambda now: progress(1, now.step / now.steps)
        )
    tell(f"Wrote {output}.")
