"""Keep moderators' corrections as a table, each on disk before it is acknowledged."""

import datetime
import io
import json
import os
import threading
from pathlib import Path

from hatesieve.errors import InputError
from hatesieve.tables import Chunk
from hatesieve.tables.writing import Header, open_writer

COLUMNS = ("time", "text", "label", "source", "suggested")


class Feedback:
    def __init__(self, path: Path) -> None:
        self._path, self._format, self._lock = path, path.suffix.lower()[1:], threading.Lock()
        if self._format not in ("csv", "jsonl"):
            raise InputError("--feedback takes a name that ends in .jsonl or .csv.")
        self._heading = self._encoded([])
        opening = self._heading or b'{"time": '
        with self._opened() as file:
            file.seek(0)
            if not opening.startswith(file.read(len(opening))):
                raise InputError(
                    f"{path} holds something other than corrections. Name another file."
                )

    def _opened(self) -> io.FileIO:
        return io.FileIO(self._path, "a+", opener=lambda path, flags: os.open(path, flags, 0o600))

    def _encoded(self, rows: list[list[str]]) -> bytes:
        content = io.BytesIO()
        header = Header([COLUMNS[0]], dict.fromkeys(COLUMNS[1:], str))
        writer = open_writer(self._format, content, header, exact=False, for_excel=True)
        for first, *rest in rows:
            writer.write(Chunk([[first]]), [[cell] for cell in rest])
        return content.getvalue()

    def add(
        self, text: str, label: str, source: str, suggested: dict[str, float] | None = None
    ) -> None:
        """`label` is empty where a correction does not say which label is right."""
        now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
        content = self._encoded(
            [[now, text, label, source, json.dumps(suggested) if suggested else ""]]
        )
        with self._lock, self._opened() as file:
            size = file.seek(0, os.SEEK_END)
            if size:
                file.seek(size - 1)
                content = (b"" if file.read(1) == b"\n" else b"\n") + content[len(self._heading) :]
            try:
                while content:
                    content = content[file.write(content) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(size)  # Half a row would spoil the next one.
                raise
