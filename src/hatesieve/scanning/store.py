"""Inputs and outputs of a cluster scan, on a shared disk or in an object store."""

import hashlib
import io
import json
import os
import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pyarrow as pa
from pyarrow import fs

from hatesieve.detector import Detector
from hatesieve.errors import InputError
from hatesieve.scanning.files import fingerprint
from hatesieve.scanning.inputs import find_inputs, is_table_name
from hatesieve.scanning.options import ScanOptions
from hatesieve.scanning.summary import Summary
from hatesieve.tables.source import Source

_STATE, _SUCCESS = "_hatesieve", "_SUCCESS"


def _located(name: str) -> tuple[fs.FileSystem, str]:
    if "://" not in name:
        return fs.LocalFileSystem(), Path(name).absolute().as_posix()
    try:
        system, path = fs.FileSystem.from_uri(name)
    except (pa.ArrowException, OSError) as error:
        # The query, or the part before an @, may hold a key.
        raise InputError(
            f"Cannot open the {name.partition('://')[0]}:// address. Check its form and access."
        ) from error
    return system, path.rstrip("/")


@dataclass(frozen=True)
class StoredInput:
    system: fs.FileSystem
    name: str
    identity: tuple[int, int]

    @contextmanager
    def open(self) -> Iterator[Source]:
        try:
            file = self.system.open_input_file(self.name)
        except OSError as error:
            raise InputError(f"A node cannot read {self.name}: {error}") from error
        with io.BufferedReader(file, 1 << 22) as buffered:
            yield Source(self.name, buffered)


def _remote_files(system: fs.FileSystem, path: str) -> list[fs.FileInfo]:
    if "*" not in path and (info := system.get_file_info(path)).is_file:
        return [info]
    folder = path.partition("*")[0].rpartition("/")[0] if "*" in path else path
    wanted = (
        re.escape(path).replace(r"\*\*/", "(?:.+/)?").replace(r"\*", "[^/]*")
        if "*" in path
        else ".*"
    )
    return [
        info
        for info in system.get_file_info(
            fs.FileSelector(folder, allow_not_found=True, recursive=True)
        )
        if info.is_file
        and re.fullmatch(wanted, info.path)
        and is_table_name(PurePosixPath(info.path).relative_to(folder))
    ]


def find_stored_inputs(names: Sequence[str], output: str) -> list[StoredInput]:
    found: dict[str, StoredInput] = {}
    _, output_path = _located(output)
    for name in names:
        system, path = _located(name)
        if "://" in name:
            files = [
                info
                for info in _remote_files(system, path)
                if not info.path.startswith(output_path + "/")
            ]
        else:
            paths, _ = find_inputs([name], outputs=None if "://" in output else Path(output))
            files = system.get_file_info([each.absolute().as_posix() for each in paths])
        if not files:
            raise InputError(f"No table matches {path}, outside the folder for the outputs.")
        found |= {
            info.path: StoredInput(system, info.path, (info.size, info.mtime_ns)) for info in files
        }
    return [found[name] for name in sorted(found)]


class OutputFolder:
    """Parts named after their input; `_SUCCESS` once all are there; and receipts for resuming."""

    def __init__(self, name: str) -> None:
        self._system, self._path = _located(name)

    @staticmethod
    def _stem(name: str) -> str:
        readable = re.sub(r"[^\w.-]", "-", os.path.basename(name)).lstrip("._")[:80]
        return f"{readable}-{hashlib.sha256(name.encode()).hexdigest()[:10]}"

    def _receipts(self, name: str) -> str:
        return f"{self._path}/{_STATE}/{self._stem(name)}"

    def _read(self, path: str) -> Any:
        try:
            with self._system.open_input_stream(path) as file:
                return json.loads(file.read())
        except (FileNotFoundError, ValueError):
            return None

    def _write(self, path: str, content: object) -> None:
        with self._system.open_output_stream(path) as file:
            file.write(json.dumps(content).encode())

    def _listed(self, path: str) -> list[fs.FileInfo]:
        return self._system.get_file_info(fs.FileSelector(path, allow_not_found=True))

    def _discard(self, stem: str, files: Sequence[str]) -> None:
        receipts = f"{self._path}/{_STATE}/{stem}"
        if self._system.get_file_info(receipts).type == fs.FileType.Directory:
            self._system.delete_dir_contents(receipts)
        for name in files:
            if name.rpartition("-")[0] == stem:
                self._system.delete_file(f"{self._path}/{name}")

    def discard(self, name: str) -> None:
        """Remove what was written for an input that then turned out to be unreadable."""
        self._discard(self._stem(name), [info.base_name for info in self._listed(self._path)])

    def begin(
        self,
        inputs: Sequence[StoredInput],
        detector: Detector,
        options: ScanOptions,
        *,
        force: bool,
    ) -> tuple[list[StoredInput], list[Summary]]:
        """The inputs that still need scanning, and the summaries of the finished ones."""
        parts: dict[str, list[str]] = {}
        names = {info.base_name for info in self._listed(self._path)}
        for name in names:
            parts.setdefault(name.rpartition("-")[0], []).append(name)
        if names and _STATE not in names and not force:
            raise InputError(
                f"{self._path} holds other files. Name an empty folder, or use --force."
            )
        waiting, finished = [], []
        fresh: dict[str, str] = {}
        for stored in inputs:
            identity, receipts = (
                fingerprint(stored.identity, detector, options),
                self._receipts(stored.name),
            )
            same = not force and self._read(f"{receipts}/started") == identity
            done = self._read(f"{receipts}/done")
            if done and not same and not force:
                raise InputError(
                    f"{stored.name} was scanned with other content or settings. Use --force to "
                    "scan it again."
                )
            if done and same and len(parts.get(self._stem(stored.name), ())) == done["parts"]:
                finished.append(Summary.from_counts(done))
                continue
            waiting.append(stored)
            fresh |= {} if same else {stored.name: identity}
        if waiting and _SUCCESS in names:
            self._system.delete_file(f"{self._path}/{_SUCCESS}")
        for name, identity in fresh.items():
            self._discard(self._stem(name), parts.get(self._stem(name), ()))
            self._system.create_dir(self._receipts(name))
            self._write(f"{self._receipts(name)}/started", identity)
        return waiting, finished

    def _part(self, name: str, number: int) -> str:
        return f"{self._path}/{self._stem(name)}-{number:06}.parquet"

    def part_summary(self, name: str, number: int) -> Summary | None:
        """None unless an earlier run finished this part."""
        counts = self._read(f"{self._receipts(name)}/{number}")
        whole = counts and self._system.get_file_info(self._part(name, number)).is_file
        return Summary.from_counts(counts) if whole else None

    def write_part(self, name: str, number: int, write: Callable[[IO[bytes]], Summary]) -> Summary:
        unfinished = f"{self._receipts(name)}/{uuid.uuid4().hex}.part"
        with self._system.open_output_stream(unfinished) as file:
            summary = write(file)
        self._system.move(unfinished, self._part(name, number))
        self._write(f"{self._receipts(name)}/{number}", summary.counts())
        return summary

    def finish_input(self, name: str, summary: Summary, parts: int) -> None:
        self._write(f"{self._receipts(name)}/done", summary.counts() | {"parts": parts})
        for info in self._listed(self._receipts(name)):
            if info.base_name.endswith(".part"):  # A lost worker's, which may hold text.
                self._system.delete_file(info.path)

    def finish(self) -> None:
        self._system.open_output_stream(f"{self._path}/{_SUCCESS}").close()
