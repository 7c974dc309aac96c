"""hatesieve profile"""

from typing import Annotated

from typer import Option

from hatesieve.cli.options import (
    ColumnOption,
    FileArgument,
    FileOptions,
    LabelOption,
    with_option_groups,
)
from hatesieve.cli.reporting import OutputOptions


@with_option_groups
def profile(
    files: FileOptions,
    output: OutputOptions,
    file: FileArgument,
    label: LabelOption,
    column: ColumnOption = None,
    split_column: Annotated[
        str | None, Option(help="The column that names each row's split, to find leaks.")
    ] = None,
) -> None:
    """Describe a labelled corpus, and find its repeats, conflicting labels and leaks."""
    from hatesieve import evaluation

    output.check(file)
    reading = files.read_options()
    output.show(
        evaluation.profile(
            file, label=label, column=column, split_column=split_column, reading=reading
        )
    )
