"""hatesieve train"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from hatesieve.cli.options import (
    ColumnOption,
    FileArgument,
    FileOptions,
    FolderOption,
    with_option_groups,
)
from hatesieve.cli.reporting import OutputOptions
from hatesieve.cli.terminal import progress_bar, tell


@dataclass(frozen=True)
class MethodOptions:
    method: Annotated[
        str | None,
        Option(help="adapt (the default), ota, one-class, multitask, tfusion, plain or ngrams."),
    ] = None
    variant: Annotated[str | None, Option(help="A variant or baseline of the method.")] = None
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="A Hugging Face encoder, by name or folder.")
    ] = None
    epochs: Annotated[int | None, Option(help="The most epochs. By default, as rows need.")] = None
    learning_rate: Annotated[float | None, Option(help="The encoder's rate.")] = None
    head_learning_rate: Annotated[float | None, Option(help="The new layers' rate.")] = None
    batch_size: Annotated[int | None, Option(help="Rows in a batch.")] = None
    max_tokens: Annotated[int, Option(help="The most tokens that are read at once.")] = 128
    freeze_encoder: Annotated[
        bool, Option("--freeze-encoder", help="Train only the layers above the encoder.")
    ] = False
    frozen_layers: Annotated[
        int | None, Option(metavar="N", help="Leave the encoder's lowest N layers as they are.")
    ] = None
    harden: Annotated[bool, Option("--harden", help="Also train on disguised copies.")] = False
    seed: int = 0
    ontology: Annotated[Path | None, Option(metavar="FILE", help="ota: your own graph.")] = None
    two_class: Annotated[bool, Option("--two-class", help="one-class: without the SVM.")] = False
    positives_only: Annotated[
        bool, Option("--positives-only", help="one-class: no other rows in the SVM.")
    ] = False
    nu: Annotated[float | None, Option(help="one-class: by default, the best of 0.01–0.05.")] = None
    search: Annotated[bool, Option(help="tfusion: search, or take the paper's settings.")] = True


@dataclass(frozen=True)
class SplitOptions:
    split_column: Annotated[
        str | None, Option(metavar="COLUMN", help="Says train, validation or test for each row.")
    ] = None
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="Rows that share its value are never split.")
    ] = None
    folds: Annotated[int, Option(help="Cross-validate, then train on all rows.")] = 1
    seeds: Annotated[int, Option(help="Repeat with this many seeds; report the mean.")] = 1
    skip_blank: Annotated[bool, Option("--skip-blank", help="Leave blank labels out.")] = False


@with_option_groups
def train(
    choices: MethodOptions,
    splitting: SplitOptions,
    files: FileOptions,
    shown: OutputOptions,
    file: FileArgument,
    output: FolderOption,
    label: Annotated[
        list[str],
        Option(metavar="COLUMN", help="The column of classes. Repeat it for yes-or-no columns."),
    ],
    column: ColumnOption = None,
    positive: Annotated[
        list[str] | None, Option(metavar="VALUE", help="The class of interest. May repeat.")
    ] = None,
) -> None:
    """Train a model on your labelled rows. A killed run resumes."""
    from hatesieve import training

    shown.check(file)
    with progress_bar("") as progress:
        result = training.train(
            file,
            output,
            label=label,
            column=column,
            positive=positive or (),
            force=shown.force,
            reading=files.read_options(),
            say=tell,
            progress=lambda share: progress(0, share),
            **vars(splitting),
            **vars(choices),
        )
    shown.show(result)
    tell(f"Wrote {output}. Use it with --model {output}.")
