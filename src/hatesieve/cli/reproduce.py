"""hatesieve reproduce"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hatesieve.cli.options import JsonOption
from hatesieve.cli.reporting import print_page
from hatesieve.cli.terminal import progress_bar, tell


def reproduce(
    paper: Annotated[str, Argument(metavar="ota|one-class|multitask|tfusion")],
    budget: Annotated[
        str,
        Option(
            metavar="quick|cpu|paper",
            help="Minutes with a small encoder; hours on two cores; or all of it, for a GPU.",
        ),
    ] = "quick",
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FOLDER", help="By default, runs/PAPER-BUDGET."),
    ] = None,
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="An encoder in place of the budget's.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run a paper's experiments, and set our figures beside its own. A killed run resumes."""
    from hatesieve import papers

    folder = output or Path("runs", f"{paper}-{budget}")
    with progress_bar("") as progress:
        page, results = papers.reproduce(
            paper,
            folder,
            budget=budget,
            encoder=encoder,
            say=tell,
            progress=lambda share: progress(0, share),
        )
    print(json.dumps(results)) if as_json else print_page(page)
    tell(f"Wrote {folder / 'report.md'}.")
