"""A file under review: scanned in the background, held in memory, and shown worst rows first."""

import hashlib
import io
import threading
import zipfile
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import IO, Any

import numpy as np

from hatesieve.detector import Detector
from hatesieve.errors import HatesieveError, InputError
from hatesieve.labelling import LabelRule
from hatesieve.scanning.options import ScanOptions
from hatesieve.scanning.scan import Plan, scored_chunks
from hatesieve.scanning.verdicts import Verdicts
from hatesieve.scanning.workers import Workers
from hatesieve.tables import Chunk
from hatesieve.tables.reading import read_source
from hatesieve.tables.source import Source
from hatesieve.tables.writing import open_writer
from hatesieve.text.language import LANGUAGES

MOST_ROWS, _LARGEST_UNPACKED = 200_000, 200 << 20
_SHOWN_CHARACTERS = 2000


def _unpacked_size(source: Source) -> int:
    if zipfile.is_zipfile(source.bytes()):
        with zipfile.ZipFile(source.bytes()) as archive:
            return sum(member.file_size for member in archive.infolist())
    stream, size = source.bytes(), 0
    while size <= _LARGEST_UNPACKED and (block := stream.read(1 << 20)):
        size += len(block)
    return size


def _too_large() -> InputError:
    return InputError(
        f"The page takes up to {MOST_ROWS:,} rows and 200 MB unpacked. Use `hatesieve scan` for "
        "more."
    )


class Review:
    def __init__(self, name: str, detector: Detector) -> None:
        self.name, self._detector = name, detector
        self.abandoned = threading.Event()
        self.status: dict[str, Any] = {
            "state": "scanning",
            "name": name,
            "fraction": 0.0,
            "rows": 0,
        }
        self._chunks: list[Chunk] = []
        self._texts: list[str] = []

    def scan(self, upload: IO[bytes], options: ScanOptions) -> None:
        try:
            with upload:
                self._scan(Source(self.name, upload), options)
        except (HatesieveError, zipfile.BadZipFile) as error:
            self.status |= {"state": "failed", "message": str(error)}
        finally:
            if self.status["state"] == "scanning":
                self.status |= {"state": "failed", "message": "The scan stopped."}

    def _scan(self, source: Source, options: ScanOptions) -> None:
        with source.decoding():
            if _unpacked_size(source) > _LARGEST_UNPACKED:
                raise _too_large()
        # The page keeps corrections under this, so they return with the same rows.
        digest = hashlib.sha256(repr((source.identity(), options)).encode()).hexdigest()
        table = read_source(source, options.read_options())
        self._plan = Plan.for_table(table, options, self._detector.manifest)

        def advance(rows: int, fraction: float) -> None:
            self.status |= {"rows": self.status["rows"] + rows, "fraction": round(fraction, 3)}
            if self.status["rows"] > MOST_ROWS:
                raise _too_large()
            if self.abandoned.is_set():
                raise HatesieveError("The review was closed.")

        parts = []
        workers = Workers(self._detector, processes=False)
        for chunk, texts, verdicts, _ in scored_chunks(
            table, self._plan.text, workers, None, advance
        ):
            self._chunks.append(chunk)
            self._texts += texts
            parts.append(verdicts)
        if not parts:
            raise InputError(f"{self.name} has no rows.")
        self._verdicts = Verdicts.joined(parts)
        self.status |= {"state": "done", "digest": digest, "column": self._plan.text.name}

    def _at(self, threshold: float | None) -> Verdicts:
        """The verdicts with another threshold for the label of interest."""
        manifest, verdicts = self._detector.manifest, self._verdicts
        if threshold is None:
            return verdicts
        chosen = self._detector.settings["thresholds"] | {manifest.positive: threshold}
        rule = LabelRule(manifest, self._detector.mode, chosen)
        languages = np.array([LANGUAGES.index(name or "other") for name in verdicts.languages])
        labels = rule.names(rule.decide(verdicts.scores, languages)[1], languages)
        kept = [
            old if error else new
            for old, new, error in zip(verdicts.labels, labels, verdicts.errors, strict=True)
        ]
        pairs = zip(verdicts.targets, kept, strict=True)
        return replace(
            verdicts,
            labels=kept,
            targets=[found * (label == manifest.positive) for found, label in pairs],
        )

    def rows(
        self, threshold: float | None, label: str | None, start: int, count: int
    ) -> dict[str, Any]:
        manifest, verdicts = self._detector.manifest, self._at(threshold)
        order = np.argsort(-verdicts.severity(manifest), kind="stable").tolist()
        order = [row for row in order if label in (None, verdicts.labels[row])]
        scores = np.nan_to_num(verdicts.scores[:, manifest.scores.index(manifest.positive)])
        shown = []
        for row in order[start : start + count]:
            text, (first, last) = self._texts[row], verdicts.worst_sentences[row].tolist()
            skipped = first if last > _SHOWN_CHARACTERS else 0
            shown.append(
                {
                    "row": row + 1,
                    "label": verdicts.labels[row],
                    "score": scores.item(row),
                    "targets": verdicts.targets[row].split(),
                    "text": verdicts.errors[row] or text[skipped : skipped + _SHOWN_CHARACTERS],
                    "whole": len(text) <= _SHOWN_CHARACTERS and not verdicts.errors[row],
                    "spans": [{"start": first - skipped, "end": last - skipped}] if last else [],
                }
            )
        return {"counts": Counter(verdicts.labels), "total": len(order), "rows": shown}

    def export(self, threshold: float | None, corrections: Mapping[int, str], format: str) -> bytes:
        """Every row as `scan` writes it, and the reviewer's label where there is one."""
        header, verdicts = self._plan.header, self._at(threshold)
        name = "corrected_label"
        while name in header.own:
            name = "hs_" + name
        content, start = io.BytesIO(), 0
        header = replace(header, added=header.added | {name: str})
        writer = open_writer(format, content, header, exact=False, for_excel=True)
        for chunk in self._chunks:
            rows = range(start, start + len(chunk))
            added = verdicts.take(rows).added_columns(self._texts[rows.start : rows.stop])
            writer.write(chunk, [*added, [corrections.get(row + 1, "") for row in rows]])
            start = rows.stop
        writer.finish()
        return content.getvalue()
