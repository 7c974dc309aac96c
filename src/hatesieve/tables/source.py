"""The bytes of a file or of standard input, decompressed, and readable more than once."""

import codecs
import gzip
import hashlib
import io
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from hatesieve.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

STANDARD_INPUT = "-"
COMPRESSED_SUFFIXES = (".gz", ".zst", ".zstd")
_BLOCK, _LARGEST_HASHED = 1 << 18, 1 << 28
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "cp1256"]


def plain_name(path: str | Path) -> Path:
    """A path without its compression suffix."""
    path = Path(path)
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED_SUFFIXES else path


class Source:
    def __init__(self, name: str, file: IO[bytes], *, modified: int | None = None) -> None:
        self.name, self._file, self._modified = name, file, modified
        self.size = file.seek(0, io.SEEK_END)

    def identity(self) -> list[object]:
        """Changes when the content does. A large file is judged by its size, time and start."""
        self._file.seek(0)
        if self._modified is None or self.size <= _LARGEST_HASHED:
            return [hashlib.file_digest(self._file, "sha256").hexdigest()]  # type: ignore[call-overload]
        return [self.size, self._modified, hashlib.sha256(self._file.read(_BLOCK)).hexdigest()]

    def fraction_read(self) -> float:
        return self._file.tell() / max(self.size, 1)

    def bytes(self) -> IO[bytes]:
        """The content from its start. Only the latest stream may be read."""
        self._file.seek(0)
        magic = self._file.read(4)
        self._file.seek(0)
        if magic.startswith(b"\x1f\x8b"):
            return gzip.GzipFile(fileobj=self._file, mode="rb")  # type: ignore[return-value]
        return zstd.ZstdFile(self._file) if magic == b"\x28\xb5\x2f\xfd" else self._file  # type: ignore[return-value]

    @contextmanager
    def decoding(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError as error:
            raise InputError(
                f"{self.name} is not all in one encoding ({error}). Name one with --encoding."
            ) from error
        except (EOFError, gzip.BadGzipFile, zlib.error, zstd.ZstdError) as error:
            raise InputError(f"{self.name} is cut short or damaged: {error}") from error

    @contextmanager
    def text(self, encoding: str, newline: str | None = "") -> Iterator[io.TextIOWrapper]:
        stream = io.TextIOWrapper(self.bytes(), encoding, newline=newline)
        try:
            with self.decoding():
                if stream.read(1) != "\ufeff":
                    stream.seek(0)
                yield stream
        finally:
            if not stream.closed:
                stream.detach()

    def encoding(self, given: str | None) -> str:
        """Judged by the first block that is not plain ASCII, wherever in the file that is."""
        if given:
            try:
                return codecs.lookup(given).name
            except LookupError:
                raise InputError(f"There is no encoding named {given!r}.") from None
        stream = self.bytes()
        with self.decoding():
            while (block := stream.read(_BLOCK)) and block.isascii() and b"\0" not in block:
                pass
        as_utf8 = codecs.getincrementaldecoder("utf-8")("replace").decode(
            block, len(block) < _BLOCK
        )
        # Disguised text looks like mojibake to a detector, so what reads as UTF-8 is UTF-8.
        non_ascii = len(as_utf8) - len(as_utf8.encode("ascii", "ignore"))
        if 2 * as_utf8.count("\ufffd") <= non_ascii and 20 * block.count(0) <= len(block):
            return "utf-8"
        from charset_normalizer import from_bytes

        match = from_bytes(block, cp_isolation=_ENCODINGS, threshold=1.0).best()
        if match is None:
            raise InputError(
                f"{self.name} is not text in a usual encoding. If it is text, use --encoding."
            )
        return match.encoding


@contextmanager
def open_source(path: str | Path) -> Iterator[Source]:
    piped = str(path) == STANDARD_INPUT
    name = "standard input" if piped else str(path)
    try:
        file = open(sys.stdin.fileno() if piped else path, "rb", closefd=not piped)  # noqa: SIM115
    except OSError as error:
        raise InputError(
            f"Cannot read {name}: {error.strerror.lower() if error.strerror else error}."
        ) from error
    with file:
        if file.seekable() and not piped:
            yield Source(name, file, modified=os.fstat(file.fileno()).st_mtime_ns)
            return
        with tempfile.TemporaryFile() as copy:  # It has no name, and goes with the process.
            shutil.copyfileobj(file, copy)
            yield Source(name, copy)
