"""Scan on Ray Data: a task reads each input, and workers score and write its parts.

A part's name and content depend only on its input and the settings, so a part that Ray runs again
after losing a worker replaces itself, and every row comes out once.
"""

import logging
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

import pyarrow as pa
import ray

from hatesieve.detector import Detector
from hatesieve.errors import HatesieveError, InputError, ModelError
from hatesieve.model.manifest import Manifest
from hatesieve.scanning.options import ScanOptions
from hatesieve.scanning.ray_session import ray_session
from hatesieve.scanning.scan import Plan, Progress, scan_table
from hatesieve.scanning.store import OutputFolder, StoredInput, find_stored_inputs
from hatesieve.scanning.summary import Summary
from hatesieve.scanning.workers import Workers
from hatesieve.tables import Chunk, Table
from hatesieve.tables.reading import read_source

# A part is some seconds of work in either mode.
_CHUNKS_PER_PART = {"default": 1, "fast": 16}
_WORKERS_PER_READER = {"default": 64, "fast": 4}


@dataclass(frozen=True)
class _Part:
    input: StoredInput
    number: int
    first_row: int
    plan: Plan
    chunks: list[Chunk]


@dataclass(frozen=True)
class _Outcome:
    """A part was written; or its input ended after `parts` parts; or it could not be read."""

    input: str
    number: int | None = None
    summary: Summary | None = None
    parts: int | None = None
    error: InputError | None = None


def _packed(item: object) -> pa.Table:
    return pa.table({"item": pa.array([pickle.dumps(item)], pa.large_binary())})


def _unpacked(batch: pa.Table) -> list[Any]:
    return [pickle.loads(item) for item in batch["item"].to_pylist()]


def _read(
    batch: pa.Table, options: ScanOptions, manifest: Manifest, size: int
) -> Iterator[pa.Table]:
    for stored in _unpacked(batch):
        try:
            with stored.open() as source:
                table = read_source(source, options.read_options())
                plan, number, rows = Plan.for_table(table, options, manifest), 0, 0
                # An input without rows still gets a part, which carries its columns.
                while (chunks := list(islice(table.chunks, size))) or not number:
                    yield _packed(_Part(stored, number, rows, plan, chunks))
                    number, rows = number + 1, rows + sum(map(len, chunks))
                yield _packed(
                    _Outcome(stored.name, summary=Summary(notes=table.notes), parts=number)
                )
        except InputError as error:
            yield _packed(_Outcome(stored.name, error=error))


class _Scorer:
    """Lives as long as its worker, so the model is loaded once."""

    def __init__(self, settings: dict[str, Any], manifest: Manifest, folder: OutputFolder) -> None:
        detector = Detector(**settings)
        if detector.manifest != manifest:
            raise ModelError("A node has another model. Install the same one on every node.")
        self._workers, self._folder = Workers(detector, processes=False), folder

    def _written(self, part: _Part) -> _Outcome:
        name = part.input.name

        def write(file: IO[bytes]) -> Summary:
            table = Table(name, "parquet", [], iter(part.chunks), lambda: 0.0)
            return scan_table(
                table, part.plan, self._workers, file, "parquet", rows_before=part.first_row
            )

        summary = self._folder.part_summary(name, part.number) or self._folder.write_part(
            name, part.number, write
        )
        return _Outcome(part.input.name, part.number, summary)

    def __call__(self, batch: pa.Table) -> Iterator[pa.Table]:
        for item in _unpacked(batch):
            yield _packed(self._written(item) if isinstance(item, _Part) else item)


def _outcomes(
    inputs: Sequence[StoredInput], folder: OutputFolder, detector: Detector, options: ScanOptions
) -> Iterator[_Outcome]:
    context = ray.data.DataContext.get_current().copy()
    context.enable_progress_bars = False
    context.target_max_block_size = 1  # Pass each part on at once, however small.
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    cores = max(1, int(ray.cluster_resources().get("CPU", 1)))
    with ray.data.DataContext.current(context):
        dataset = ray.data.from_arrow([_packed(stored) for stored in inputs])
    # Readers claim no core, or on a small cluster the workers would leave them none.
    parts = dataset.map_batches(
        _read,
        fn_args=(options, detector.manifest, _CHUNKS_PER_PART[detector.mode]),
        batch_size=None,
        batch_format="pyarrow",
        num_cpus=0,
        compute=ray.data.TaskPoolStrategy(size=1 + cores // _WORKERS_PER_READER[detector.mode]),
    )
    scored = parts.map_batches(
        _Scorer,
        fn_constructor_args=(detector.settings | {"threads": 1}, detector.manifest, folder),
        batch_size=None,
        batch_format="pyarrow",
        num_cpus=1,
        compute=ray.data.ActorPoolStrategy(
            min_size=1, initial_size=cores, max_size=cores, max_tasks_in_flight_per_actor=2
        ),
    )
    try:
        for batch in scored.iter_batches(
            batch_size=None, batch_format="pyarrow", prefetch_batches=0
        ):
            yield from _unpacked(batch) if len(batch) else ()
    except ray.exceptions.RayError as error:
        cause = str(getattr(error, "cause", None) or error).strip().splitlines()[-1]
        raise HatesieveError(
            f"The scan failed on the cluster: {cause} The same command resumes it."
        ) from error


def scan_on_cluster(
    names: Sequence[str],
    output: str,
    detector: Detector,
    options: ScanOptions,
    *,
    force: bool,
    progress: Progress,
    failed: Callable[[InputError], None],
) -> Summary:
    """Ray is not started if every input is finished already."""
    options.check(detector)
    if options.sort or options.format not in (None, "parquet"):
        raise InputError(
            "--ray writes a folder of Parquet files, unsorted: leave out --sort and --format."
        )
    inputs, folder, total = find_stored_inputs(names, output), OutputFolder(output), Summary()
    waiting, finished = folder.begin(inputs, detector, options, force=force)
    for summary in finished:
        total.add(summary)
    summaries = {stored.name: Summary() for stored in waiting}
    written: dict[str, set[int]] = {name: set() for name in summaries}
    expected: dict[str, int] = {}
    if waiting:
        with ray_session(detector.threads):
            for outcome in _outcomes(waiting, folder, detector, options):
                name = outcome.input
                if outcome.error:
                    failed(outcome.error)
                elif outcome.summary and name in summaries and outcome.number not in written[name]:
                    summaries[name].add(outcome.summary)
                    if outcome.number is not None:
                        written[name].add(outcome.number)
                    expected |= {} if outcome.parts is None else {name: outcome.parts}
                    if len(written[name]) == expected.get(name):
                        folder.finish_input(name, summaries[name], expected[name])
                        total.add(summaries.pop(name))
                    progress(outcome.summary.rows, 1 - len(summaries) / len(inputs))
    for name in summaries:
        folder.discard(name)
    if not summaries:
        folder.finish()
    return total
