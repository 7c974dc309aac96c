"""Which public corpora exist, where their files live, and what each may be used for."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from pkgutil import resolve_name

from hatesieve.corpora.rows import Row, Split, read_records
from hatesieve.errors import InputError

# By language, the corpus that stands for ordinary traffic.
EVERYDAY = {"en": "goemotions", "ar": "arabic_sentiment"}


@dataclass(frozen=True)
class CorpusFile:
    path: str
    sha256: str
    url: str


@dataclass(frozen=True)
class Corpus:
    """A public corpus. `use` is `train`, `paper` (never in the shipped model) or `test`."""

    name: str
    language: str
    source: str
    rows: int
    licence: str
    use: str
    files: tuple[CorpusFile, ...]
    reader: str

    def is_present(self) -> bool:
        return all((data_folder() / file.path).is_file() for file in self.files)

    def read(self, split: Split | None = None) -> list[Row]:
        if not self.is_present():
            raise InputError(
                f"The {self.name} corpus is not in {data_folder()}. Run `hatesieve corpora fetch "
                f"{self.name}`, or set HATESIEVE_DATA to a folder that has it."
            )
        reader: Callable[[Path], Iterator[Row]] = resolve_name(f"hatesieve.corpora.{self.reader}")
        return [row for row in reader(data_folder() / self.name) if split in (None, row.split)]


def data_folder() -> Path:
    return Path(os.environ.get("HATESIEVE_DATA") or "~/.cache/hatesieve/corpora").expanduser()


def _table(name: str) -> Iterator[dict[str, str]]:
    return read_records((files(__package__) / name).read_bytes(), delimiter="\t")


@cache
def corpora() -> dict[str, Corpus]:
    sources = [CorpusFile(r["file"], r["sha256"], r["url"]) for r in _table("files.tsv")]
    return {
        record["name"]: Corpus(
            name=record["name"],
            language=record["language"],
            source=record["source"],
            rows=int(record["rows"]),
            licence=record["licence"],
            use=record["use"],
            files=tuple(file for file in sources if file.path.startswith(record["name"] + "/")),
            reader=record["reader"],
        )
        for record in _table("corpora.tsv")
    }


def corpus(name: str) -> Corpus:
    if name not in corpora():
        raise InputError(f"No corpus is named {name!r}. There are: {', '.join(corpora())}.")
    return corpora()[name]
