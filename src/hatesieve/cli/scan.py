"""hatesieve scan"""

import io
import os
import re
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option
from typer.core import TyperCommand

from hatesieve.cli.options import (
    ColumnOption,
    FileOptions,
    ForceOption,
    ModelOptions,
    ReportOption,
    listed,
    with_option_groups,
)
from hatesieve.cli.reporting import check_report
from hatesieve.cli.terminal import ExitStatus, complain, inert, progress_bar, tell
from hatesieve.detector import Detector
from hatesieve.errors import InputError
from hatesieve.extras import require_extra

if TYPE_CHECKING:
    from hatesieve.scanning import ScanOptions, Summary


class ScanCommand(TyperCommand):
    """Lets `--keep id text` list its values, as `--keep id,text` does."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelt_out: list[str] = []
        for argument in args:
            is_input = (
                argument.startswith("-")
                or os.path.exists(argument)
                or re.search(r"[*/\\.]", argument)
            )
            if (
                not is_input
                and len(spelt_out) > 1
                and spelt_out[-2] in ("--keep", "--only", "--drop", "--fail-on")
            ):
                spelt_out.append(spelt_out[-2])
            spelt_out.append(argument)
        return super().parse_args(ctx, spelt_out)


class _Screen(io.BytesIO):
    """Standard output when a person is looking at it."""

    def write(self, content: Any) -> int:
        return sys.stdout.write(inert(content.decode()))


def _without_keys(name: str) -> str:
    """An object store's address may hold credentials."""
    return re.sub(r"(?<=://)[^/]*@|\?.*", "", name) if "://" in name else name


def _run_locally(
    inputs: list[str],
    output: str | None,
    detector: Detector,
    options: "ScanOptions",
    failures: list[InputError],
    force: bool,
) -> "Summary":
    from hatesieve.scanning.files import scan_file, scan_files
    from hatesieve.scanning.inputs import find_inputs, is_pattern, is_table_name, plan_outputs

    if any("://" in name for name in [*inputs, output or ""]):
        raise InputError("Addresses in an object store need --ray.")
    to_folder = output is not None and (os.path.isdir(output) or output.endswith(("/", os.sep)))
    on_screen = output is None and sys.stdout.isatty()
    with progress_bar("rows", hidden=on_screen) as progress:
        if len(inputs) == 1 and not (
            to_folder or os.path.isdir(inputs[0]) or is_pattern(inputs[0])
        ):
            target = output or (_Screen() if on_screen else sys.stdout.buffer)
            return scan_file(
                inputs[0], target, detector, options, force=force, processes=True, progress=progress
            )
        paths, ignored = find_inputs(inputs, outputs=Path(output) if output else None)
        if (
            output is None
            or os.path.isfile(output)
            or (not to_folder and is_table_name(Path(Path(output).name)))
        ):
            raise InputError(
                "Each input gets an output of its own: name a folder for them with -o."
            )
        jobs = list(
            zip(paths, plan_outputs(inputs, paths, Path(output), options.format), strict=True)
        )
        summary = scan_files(
            jobs, detector, options, force=force, progress=progress, failed=failures.append
        )
    if ignored:
        summary.notes.append(
            f"Left out {len(ignored)} file(s) that are not tables, such as {ignored[0]}."
        )
    return summary


def _run_on_ray(
    inputs: list[str],
    output: str | None,
    detector: Detector,
    options: "ScanOptions",
    failures: list[InputError],
    force: bool,
) -> "Summary":
    from hatesieve.scanning.ray_session import prepare_environment

    require_extra("ray", "--ray")
    if output is None:
        raise InputError("--ray writes a folder of Parquet files: name it with -o.")
    prepare_environment()
    from hatesieve.scanning.cluster import scan_on_cluster

    with progress_bar("rows") as progress:
        return scan_on_cluster(
            inputs,
            output,
            detector,
            options,
            force=force,
            progress=progress,
            failed=failures.append,
        )


def _summarise(summary: "Summary", detector: Detector, output: str | None, seconds: float) -> None:
    for note in dict.fromkeys(summary.notes):
        tell(note)
    counts = ", ".join(f"{summary.labels[label]:,} {label}" for label in detector.labels)
    resumed = f" ({summary.resumed:,} from an earlier run)" if summary.resumed else ""
    written = f" Wrote {summary.written:,} to {_without_keys(output or 'standard output')}."
    tell(f"Scanned {summary.rows:,} rows{resumed} in {seconds:.1f} s: {counts}.{written}")
    if summary.first_error:
        tell(
            f"{summary.labels['error']:,} row(s) could not be scored, and are labelled error. "
            f"{summary.first_error}"
        )


@with_option_groups
def scan(
    scoring: ModelOptions,
    files: FileOptions,
    inputs: Annotated[
        list[str], Argument(metavar="FILE", help="Files, folders or globs; - is standard input.")
    ],
    output: Annotated[
        str | None, Option("--output", "-o", help="A file, or a folder for many. Else it prints.")
    ] = None,
    column: ColumnOption = None,
    format: Annotated[
        str | None, Option(metavar="csv|tsv|jsonl|parquet|xlsx", help="By default, from -o.")
    ] = None,
    sort: Annotated[
        bool, Option("--sort", help="Worst rows first, with their row numbers.")
    ] = False,
    only: Annotated[
        list[str] | None, Option(metavar="LABEL,…", help="Write only rows with these labels.")
    ] = None,
    drop: Annotated[
        list[str] | None, Option(metavar="LABEL,…", help="Leave out rows with these labels.")
    ] = None,
    min_share: Annotated[
        float, Option(help="For --drop and --only: the least share that counts.")
    ] = 0.0,
    keep: Annotated[
        list[str] | None, Option(metavar="COLUMN,…", help="Write only these input columns.")
    ] = None,
    fail_on: Annotated[
        list[str] | None, Option(metavar="LABEL,…", help="Exit with 1 if a row has one.")
    ] = None,
    exact: Annotated[
        bool, Option("--exact", help="In CSV, put no apostrophe before formulas.")
    ] = False,
    ray: Annotated[
        bool, Option("--ray", help="Run on the Ray cluster in RAY_ADDRESS, or a local one.")
    ] = False,
    report: ReportOption = None,
    force: ForceOption = False,
) -> None:
    """Score every row of a table, and write it out with our columns added."""
    from hatesieve.scanning.options import ScanOptions, check_labels

    started = time.monotonic()
    detector = scoring.detector()
    check_labels(listed(fail_on), detector)
    options = ScanOptions(
        column=column,
        format=format and format.lower(),
        reading=files.read_options(),
        only=listed(only),
        drop=listed(drop),
        min_share=min_share,
        keep=listed(keep),
        sort=sort,
        exact=exact,
    )
    output = None if output == "-" else output
    check_report(report, inputs, force=force)
    if report and output and report.resolve() == Path(output).resolve():
        raise InputError("The report and the output need different names.")
    failures: list[InputError] = []
    summary = (_run_on_ray if ray else _run_locally)(
        inputs, output, detector, options, failures, force
    )
    sys.stdout.flush()
    _summarise(summary, detector, output, time.monotonic() - started)
    if report:
        from hatesieve.evaluation.reports import write_page
        from hatesieve.evaluation.reports.scan import scan_page

        write_page(
            scan_page(summary, detector.manifest, ", ".join(map(_without_keys, inputs))), report
        )
        tell(f"Wrote {report}.")
    for failure in failures:
        complain(failure)
    if failures:
        raise Exit(ExitStatus.FAILED)
    if any(summary.labels[label] for label in listed(fail_on)):
        raise Exit(ExitStatus.FOUND)
    if summary.first_error:
        raise Exit(ExitStatus.INCOMPLETE)
