"""An output file that appears under its name only when it is whole."""

import gzip
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from hatesieve.errors import HatesieveError, InputError
from hatesieve.scanning.journal import Journal
from hatesieve.tables.source import COMPRESSED_SUFFIXES, STANDARD_INPUT, plain_name, zstd
from hatesieve.tables.writing import FORMATS


def output_format(output: Path | None, asked: str | None, input_format: str) -> str:
    """By the output's name, or as asked; else JSON Lines for JSON input, and CSV for the rest."""
    if asked not in (None, *FORMATS):
        raise InputError(f"There is no output format {asked!r}. There are: {', '.join(FORMATS)}.")
    suffix = plain_name(output).suffix.lower()[1:] if output else ""
    named = {"ndjson": "jsonl", "json": "jsonl"}.get(suffix, suffix)
    if suffix in ("xls", "ods", "html") or (suffix == "json" and not asked):
        raise InputError(f"Cannot write .{suffix}. Name the output .{', .'.join(FORMATS)}.")
    if named in FORMATS and asked not in (None, named):
        raise InputError(f"--format {asked} does not fit the name {output}.")
    format = named if named in FORMATS else asked or ("jsonl" if input_format == "jsonl" else "csv")
    if format in ("parquet", "xlsx") and (output is None or plain_name(output) != output):
        raise InputError(f"{format} output needs a file of its own: add -o NAME.{format}.")
    return format


def beside(output: Path, role: str) -> Path:
    """A hidden companion file, which folders and globs of inputs do not pick up."""
    return output.with_name(f".{output.name}.{role}")


def _compressing(file: IO[bytes], output: Path) -> Any:
    if (
        output.suffix.lower() == ".gz"
    ):  # No name or time in the header: the same scan, the same bytes.
        return gzip.GzipFile("", "wb", 4, file, mtime=0)
    return zstd.ZstdFile(file, "wb")


@contextmanager
def _locked(output: Path) -> Iterator[None]:
    lock = FileLock(beside(output, "lock"), timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise HatesieveError(f"Another scan is writing {output}.") from None
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            os.unlink(lock.lock_file)


@contextmanager
def whole_file(output: Path) -> Iterator[IO[bytes]]:
    """Written under another name, and compressed if the output's name says so."""
    unfinished = beside(output, "part")
    output.parent.mkdir(parents=True, exist_ok=True)
    try:
        with unfinished.open("wb") as file:
            if output.suffix.lower() in COMPRESSED_SUFFIXES:
                with _compressing(file, output) as compressed:
                    yield compressed
            else:
                yield file
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(output)
    finally:
        unfinished.unlink(missing_ok=True)


def refuse_to_overwrite(output: Path, inputs: Iterable[str | Path], *, force: bool) -> None:
    if not output.exists():
        return
    for path in inputs:
        piped = str(path) == STANDARD_INPUT
        if piped or os.path.exists(path):
            source = os.fstat(sys.stdin.fileno()) if piped else os.stat(path)
            if os.path.samestat(source, output.stat()):
                raise InputError(
                    f"{output} is an input, and is never overwritten. Name another output."
                )
    if not output.is_file():
        raise InputError(f"{output} is not a file. Name a file to write to.")
    if not force:
        raise InputError(f"{output} exists. Name another output, or use --force to replace it.")


@contextmanager
def resumable_output(output: Path, fingerprint: str) -> Iterator[tuple[IO[bytes], Journal]]:
    """The journal outlives any failure, so that the same command can resume."""
    journal_path = beside(output, "journal")
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with _locked(output):
            with closing(Journal(journal_path, fingerprint)) as journal, whole_file(output) as file:
                yield file, journal
            journal_path.unlink()
    except OSError as error:
        hint = (
            " If another program has it open, close that."
            if isinstance(error, PermissionError)
            else ""
        )
        raise HatesieveError(
            f"Cannot write {output}: {error.strerror or error}.{hint} The same command resumes the "
            "scan."
        ) from error
