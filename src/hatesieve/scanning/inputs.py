"""Turn files, folders and globs into a list of inputs, and give each an output of its own."""

import glob
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePath

from hatesieve.errors import InputError
from hatesieve.tables.reading import SUFFIXES
from hatesieve.tables.source import STANDARD_INPUT, plain_name


def is_table_name(relative: PurePath) -> bool:
    """Hidden files and the lock files of Excel are not."""
    hidden = any(part.startswith((".", "~$")) for part in relative.parts)
    return not hidden and plain_name(str(relative)).suffix.lower() in SUFFIXES


def is_pattern(name: str) -> bool:
    return glob.escape(name) != name and not os.path.exists(name)


def find_inputs(names: Sequence[str], *, outputs: Path | None) -> tuple[list[Path], list[Path]]:
    """The tables to scan, and the other files that the folders hold. Outputs are never inputs."""
    found: dict[Path, Path] = {}
    ignored = []
    for name in names:
        if os.path.isdir(name):
            if outputs and outputs.resolve() == Path(name).resolve():
                raise InputError(
                    f"{outputs} holds the inputs. Name another folder for the outputs."
                )
            files = [path for path in sorted(Path(name).rglob("*")) if path.is_file()]
            matches = [path for path in files if is_table_name(path.relative_to(name))]
            ignored += [
                path for path in sorted(set(files) - set(matches)) if not path.name.startswith(".")
            ]
        elif is_pattern(name):  # A Windows shell does not expand it.
            matches = [
                Path(path)
                for path in sorted(glob.glob(name, recursive=True))
                if os.path.isfile(path)
            ]
        elif name == STANDARD_INPUT:
            raise InputError("Standard input can only be scanned on its own.")
        elif not os.path.exists(name):
            raise InputError(f"Cannot read {name}: no such file or directory.")
        else:
            matches = [Path(name)]
        others = [
            path
            for path in matches
            if not (outputs and path.resolve().is_relative_to(outputs.resolve()))
        ]
        if not others:
            raise InputError(
                f"{name} lies in the folder for the outputs."
                if matches
                else f"No table matches {name}."
            )
        found |= {path.resolve(): path for path in others}
    return list(found.values()), ignored


def _root(name: str) -> str:
    """The folder that an argument names or lies in, so that new files move no earlier output."""
    path = Path(os.path.abspath(name))
    while is_pattern(str(path)):
        path = path.parent
    return str(path if path.is_dir() else path.parent)


def output_names(relative_inputs: Sequence[PurePath], format: str | None) -> list[PurePath]:
    """Each input's name with the suffix of its format: `a.csv.gz` gives `a.csv`, or `a.parquet`."""

    def suffix(path: PurePath) -> str:
        own = plain_name(str(path)).suffix.lower()[1:]
        return format or {"json": "jsonl", "ndjson": "jsonl"}.get(
            own, own if own in ("jsonl", "parquet", "xlsx") else "csv"
        )

    short = [
        path.with_name(f"{plain_name(str(path)).stem}.{suffix(path)}") for path in relative_inputs
    ]
    uses = Counter(str(name).casefold() for name in short)
    return [
        name if uses[str(name).casefold()] == 1 else path.with_name(f"{path.name}.{suffix(path)}")
        for path, name in zip(relative_inputs, short, strict=True)
    ]


def plan_outputs(
    names: Sequence[str], inputs: Sequence[Path], folder: Path, format: str | None
) -> list[Path]:
    root = os.path.commonpath(list(map(_root, names)))
    relative = [Path(os.path.abspath(path)).relative_to(root) for path in inputs]
    return [folder / name for name in output_names(relative, format)]
