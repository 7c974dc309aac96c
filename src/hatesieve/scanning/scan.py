"""Stream one table through a detector and into a writer."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO

import numpy as np

from hatesieve.errors import InputError
from hatesieve.model.manifest import Manifest
from hatesieve.scanning.journal import Journal
from hatesieve.scanning.options import ScanOptions
from hatesieve.scanning.sorting import SortingWriter
from hatesieve.scanning.summary import Summary
from hatesieve.scanning.verdicts import Verdicts, added_names, scorable_texts
from hatesieve.scanning.workers import Workers
from hatesieve.tables import Chunk, Table
from hatesieve.tables.columns import Column, find_column, find_text_column
from hatesieve.tables.writing import Added, Header, open_writer

# Called with the rows just scored, and the share of the table that is done.
Progress = Callable[[int, float], None]
_CHARACTERS_PER_ROW = 20


@dataclass(frozen=True)
class Plan:
    """A scan's options, resolved against a table's columns."""

    options: ScanOptions
    text: Column
    kept_columns: list[int] | None
    header: Header

    @classmethod
    def for_table(cls, table: Table, options: ScanOptions, manifest: Manifest) -> "Plan":
        text = find_text_column(table, options.column)
        wanted = [find_column(table, name) for name in options.keep]
        for column in wanted:
            if column.path:
                raise InputError(
                    f"--keep takes whole columns: keep {table.columns[column.index]!r} for "
                    f"{column.name!r}."
                )
        if options.column is None and len(table.columns) > 1:
            table.notes.append(f"Took the column {text.name!r} for the text.")
        kept = list(dict.fromkeys(column.index for column in wanted)) or None
        own, schema = table.columns, table.arrow_schema
        if kept:
            own, schema = [own[at] for at in kept], schema and [schema.field(at) for at in kept]
        return cls(
            options,
            text,
            kept,
            Header(own, added_names(manifest, own, row_numbers=options.sort), schema),
        )

    def output(
        self, chunk: Chunk, texts: Sequence[str], verdicts: Verdicts
    ) -> tuple[Chunk, list[Added], Sequence[int]]:
        """The rows and columns to write, our columns for them, and which rows those are."""
        chunk = chunk.select(self.kept_columns) if self.kept_columns else chunk
        rows = self.options.kept_rows(verdicts)
        if rows is None:
            return chunk, verdicts.added_columns(texts), range(len(chunk))
        return (
            chunk.take(rows),
            verdicts.take(rows).added_columns([texts[row] for row in rows]),
            rows,
        )


@dataclass(frozen=True)
class _Batch:
    """Part of a chunk, whose verdicts are recorded already or on their way."""

    chunk: Chunk
    texts: Sequence[str]
    end: int
    fraction: float
    verdicts: Verdicts | Callable[[], Verdicts]


def _batches(
    table: Table, column: Column, workers: Workers, journal: Journal | None
) -> Iterator[_Batch]:
    before = 0.0
    for chunk in table.chunks:
        texts, errors = scorable_texts(column, chunk)
        sizes = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + _CHARACTERS_PER_ROW)
        start, after = 0, table.fraction_read()
        while start < len(texts):
            verdicts: Verdicts | Callable[[], Verdicts] | None = (
                journal.replay() if journal else None
            )
            if isinstance(verdicts, Verdicts):
                end = start + len(verdicts)
            else:
                size = (sizes[start - 1] if start else 0) + workers.detector.batch_characters
                end = min(int(np.searchsorted(sizes, size)) + 1, len(texts))
                own_errors = {
                    row - start: reason for row, reason in errors.items() if start <= row < end
                }
                verdicts = workers.submit(texts[start:end], own_errors)
            yield _Batch(chunk, texts, end, before + (after - before) * end / len(texts), verdicts)
            start = end
        before = after


def _ahead(batches: Iterator[_Batch], workers: Workers) -> Iterator[_Batch]:
    """Draw batches early, so that workers have the next ones while this one is written."""
    waiting: deque[_Batch] = deque()
    for batch in batches:
        waiting.append(batch)
        while len(waiting) > workers.lookahead:
            yield waiting.popleft()
    yield from waiting


def scored_chunks(
    table: Table, column: Column, workers: Workers, journal: Journal | None, progress: Progress
) -> Iterator[tuple[Chunk, Sequence[str], Verdicts, int]]:
    """Each chunk with its texts, its verdicts, and how many of those the journal had already."""
    parts: list[Verdicts] = []
    resumed = 0
    for batch in _ahead(_batches(table, column, workers, journal), workers):
        if isinstance(batch.verdicts, Verdicts):
            parts.append(batch.verdicts)
            resumed += len(parts[-1])
        else:
            parts.append(batch.verdicts())
            if journal:
                journal.record(parts[-1])
        progress(len(parts[-1]), batch.fraction)
        if batch.end == len(batch.chunk):
            yield batch.chunk, batch.texts, Verdicts.joined(parts), resumed
            parts, resumed = [], 0


def scan_table(
    table: Table,
    plan: Plan,
    workers: Workers,
    file: IO[bytes],
    format: str,
    *,
    journal: Journal | None = None,
    progress: Progress = lambda rows, fraction: None,
    rows_before: int = 0,
) -> Summary:
    manifest, summary = workers.detector.manifest, Summary(notes=list(table.notes))
    writer = open_writer(
        format, file, plan.header, exact=plan.options.exact, for_excel=journal is not None
    )
    sorter = SortingWriter(writer) if plan.options.sort else None
    for whole, texts, verdicts, resumed in scored_chunks(
        table, plan.text, workers, journal, progress
    ):
        summary.resumed += resumed
        chunk, added, rows = plan.output(whole, texts, verdicts)
        if sorter:
            at = np.array(rows, dtype=np.intp)
            sorter.add(chunk, [*added, at + summary.rows + 1], verdicts.severity(manifest)[at])
        else:
            writer.write(chunk, added)
        summary.written += len(chunk)
        summary.count(table.name, rows_before + summary.rows + 1, texts, verdicts, manifest)
    (sorter or writer).finish()
    return summary
