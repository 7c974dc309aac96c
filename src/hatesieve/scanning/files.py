"""Scan a file to a file or to standard output, and many files into a folder."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import IO

from hatesieve.detector import Detector
from hatesieve.errors import InputError
from hatesieve.scanning.options import ScanOptions
from hatesieve.scanning.output import beside, output_format, refuse_to_overwrite, resumable_output
from hatesieve.scanning.scan import Plan, Progress, scan_table
from hatesieve.scanning.summary import Summary
from hatesieve.scanning.workers import Workers
from hatesieve.tables.reading import read_source
from hatesieve.tables.source import Source, open_source


def fingerprint(input_identity: object, detector: Detector, options: ScanOptions) -> str:
    """Changes with anything that could change the output."""
    settings = {
        name: value for name, value in detector.settings.items() if name not in ("threads", "model")
    }
    parts = [
        version("hatesieve"),
        input_identity,
        detector.manifest.to_json(),
        settings,
        asdict(options),
    ]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _scan(
    source: Source,
    output: Path | IO[bytes],
    workers: Workers,
    options: ScanOptions,
    progress: Progress,
) -> Summary:
    identity = fingerprint(source.identity(), workers.detector, options)
    table = read_source(source, options.read_options())
    format = output_format(
        output if isinstance(output, Path) else None, options.format, table.format
    )
    plan = Plan.for_table(table, options, workers.detector.manifest)
    if not isinstance(output, Path):
        return scan_table(table, plan, workers, output, format, journal=None, progress=progress)
    with resumable_output(output, identity) as (file, journal):
        return scan_table(table, plan, workers, file, format, journal=journal, progress=progress)


def scan_file(
    path: str | Path,
    output: str | Path | IO[bytes],
    detector: Detector,
    options: ScanOptions | None = None,
    *,
    force: bool = False,
    processes: bool = False,
    progress: Progress = lambda rows, fraction: None,
) -> Summary:
    """Write every row of the file, with our columns added, to a path or to a binary stream."""
    options = options or ScanOptions()
    options.check(detector)
    output = Path(output) if isinstance(output, str) else output
    with open_source(path) as source, closing(Workers(detector, processes=processes)) as workers:
        if isinstance(output, Path):
            refuse_to_overwrite(output, [path], force=force)
        return _scan(source, output, workers, options, progress)


def _finished(output: Path, identity: str) -> Summary | None:
    try:
        receipt = json.loads(beside(output, "done").read_bytes())
    except (OSError, ValueError):
        return None
    return (
        Summary.from_counts(receipt)
        if output.exists() and receipt["fingerprint"] == identity
        else None
    )


def scan_files(
    jobs: Sequence[tuple[Path, Path]],
    detector: Detector,
    options: ScanOptions,
    *,
    force: bool,
    progress: Progress,
    failed: Callable[[InputError], None],
) -> Summary:
    """Scan each input to its output. Finished ones are skipped, and a bad one stops no other."""
    options.check(detector)
    total = Summary()
    with closing(Workers(detector, processes=True)) as workers:
        for number, (path, output) in enumerate(jobs):

            def advance(rows: int, fraction: float, done: int = number) -> None:
                progress(rows, (done + fraction) / len(jobs))

            try:
                with open_source(path) as source:
                    identity = fingerprint(source.identity(), detector, options)
                    summary = None if force else _finished(output, identity)
                    if summary is None:
                        receipt = beside(output, "done")
                        refuse_to_overwrite(
                            output, [path], force=force or _was_interrupted(receipt, identity)
                        )
                        output.parent.mkdir(parents=True, exist_ok=True)
                        receipt.write_text(identity)
                        summary = _scan(source, output, workers, options, advance)
                        receipt.write_text(
                            json.dumps({"fingerprint": identity, **summary.counts()})
                        )
                total.add(summary)
            except InputError as error:
                failed(error)
    return total


def _was_interrupted(receipt: Path, identity: str) -> bool:
    """A kill can fall between an output's appearing and its counts' being written."""
    return receipt.exists() and receipt.read_text() in ("", identity)
