"""Options that several commands share, each group declared once as a dataclass."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, is_dataclass, replace
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hatesieve.detector import Detector
from hatesieve.errors import InputError
from hatesieve.tables.table import ReadOptions

ColumnOption = Annotated[
    str | None,
    Option(
        "--column", help="The text column: a name, a number or a dotted path. Found if unambiguous."
    ),
]
FileArgument = Annotated[str, Argument(metavar="FILE", help="A table; - is standard input.")]
LabelOption = Annotated[str, Option("--label", metavar="COLUMN", help="The column of labels.")]
FolderOption = Annotated[
    Path, Option("--output", "-o", metavar="FOLDER", help="Where the model folder goes.")
]
ForceOption = Annotated[bool, Option("--force", help="Replace outputs that exist.")]
JsonOption = Annotated[bool, Option("--json", help="Print JSON.")]
ReportOption = Annotated[
    Path | None, Option("--report", metavar="FILE.html", help="Also write a page with plots.")
]


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each dataclass parameter's fields as options, and regroup them for the call."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)
    }
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def regrouped(**values: Any) -> None:
        grouped = {
            name: group(**{field: values.pop(field) for field in fields[name]})
            for name, group in groups.items()
        }
        command(**values, **grouped)

    flat = [p for name, p in own.items() if name not in groups] + [
        p for group in fields.values() for p in group.values()
    ]
    regrouped.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])  # type: ignore[attr-defined]
    regrouped.__annotations__ = {p.name: p.annotation for p in flat}
    return regrouped


def listed(values: Iterable[str] | None) -> list[str]:
    """The values of an option that may repeat, or be separated by commas."""
    return [part.strip() for value in values or () for part in value.split(",") if part.strip()]


@dataclass(frozen=True)
class ModelOptions:
    model: Annotated[
        Path | None, Option(metavar="FOLDER", help="A model folder, in place of the shipped one.")
    ] = None
    mode: Annotated[
        str, Option(metavar="default|fast", help="fast uses the n-gram model alone.")
    ] = "default"
    threshold: Annotated[
        list[str] | None, Option(metavar="LABEL=SCORE", help="Such as hate=0.8. May repeat.")
    ] = None
    allow: Annotated[
        list[str] | None, Option(metavar="PHRASE", help="A phrase to ignore. May repeat.")
    ] = None
    raw: Annotated[bool, Option("--raw", help="Leave disguised spelling as it is.")] = False
    threads: Annotated[int | None, Option(help="How many cores to use. By default, all.")] = None

    def thresholds(self) -> dict[str, float]:
        thresholds = {}
        for setting in listed(self.threshold):
            label, _, score = setting.rpartition("=")
            try:
                thresholds[label.strip()] = float(score if label else "")
            except ValueError:
                raise InputError(
                    f"--threshold takes a label and a score, such as hate=0.8, not {setting!r}."
                ) from None
        return thresholds

    def detector(self) -> Detector:
        return Detector(
            self.model,
            mode=self.mode,
            thresholds=self.thresholds(),
            threads=self.threads,
            allow=self.allow or (),
            raw=self.raw,
        )


@dataclass(frozen=True)
class FileOptions:
    encoding: Annotated[str | None, Option(help="The input's encoding, such as cp1256.")] = None
    delimiter: Annotated[
        str | None, Option(help="The input's separator: one character, or tab.")
    ] = None
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the input has a header.")
    ] = None
    quotes: Annotated[
        bool | None, Option("--quotes/--no-quotes", help="Whether the input quotes its cells.")
    ] = None
    sheet: Annotated[str | None, Option(help="Which sheet of a workbook to read.")] = None

    def read_options(self) -> ReadOptions:
        delimiter = "\t" if self.delimiter in ("tab", "\\t") else self.delimiter
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
            raise InputError(f"--delimiter takes one character, or tab, not {delimiter!r}.")
        return replace(ReadOptions(**vars(self)), delimiter=delimiter)
