"""Download a corpus's files, keeping only those whose checksum is right."""

import hashlib
import shutil
import zipfile
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from hatesieve.corpora.registry import Corpus, CorpusFile, data_folder
from hatesieve.errors import HatesieveError

# GitHub's archives have no stable checksum, so theirs covers the members that the reader opens.
CONTENT_PREFIX = "content:"
_READ_MEMBERS = ("all_files/", "sampled_test/", "annotations_metadata.csv")
_TIMEOUT_SECONDS = 60


def content_checksum(path: Path) -> str:
    digest = hashlib.sha256()
    with zipfile.ZipFile(path) as archive:
        for name in sorted(archive.namelist()):
            inner = name.partition("/")[2]
            if inner.startswith(_READ_MEMBERS) and not inner.endswith("/"):
                digest.update(inner.encode() + hashlib.sha256(archive.read(name)).digest())
    return CONTENT_PREFIX + digest.hexdigest()


def _is_intact(path: Path, file: CorpusFile) -> bool:
    if not path.is_file():
        return False
    if file.sha256.startswith(CONTENT_PREFIX):
        try:
            return content_checksum(path) == file.sha256
        except zipfile.BadZipFile:
            return False
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == file.sha256


def fetch(corpus: Corpus) -> int:
    """Download what is missing or damaged. Returns how many files that was."""
    wanted = [file for file in corpus.files if not _is_intact(data_folder() / file.path, file)]
    for file in wanted:
        target = data_folder() / file.path
        unfinished = target.with_name(target.name + ".part")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with (
                urlopen(file.url, timeout=_TIMEOUT_SECONDS) as response,
                unfinished.open("wb") as copy,
            ):
                shutil.copyfileobj(response, copy)
            if not _is_intact(unfinished, file):
                raise HatesieveError(f"{file.url} does not match its checksum, so it was not kept.")
            unfinished.replace(target)
        except (OSError, HTTPException) as error:
            raise HatesieveError(f"Cannot fetch {file.path} from {file.url}: {error}") from error
        finally:
            if unfinished.exists():
                unfinished.unlink()
    return len(wanted)
