"""Judge a model that runs elsewhere: export texts for it, and read its scores back."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

from hatesieve.errors import InputError
from hatesieve.evaluation.labelled import label_key
from hatesieve.scanning.output import output_format, whole_file
from hatesieve.tables import Chunk, ReadOptions, open_table
from hatesieve.tables.columns import find_column, name_key
from hatesieve.tables.table import column_texts
from hatesieve.tables.writing import Header, open_writer
from hatesieve.text.hashes import text_hashes

_SCORE_NAMES = ("score", "prediction", "probability", "prob", "pred")
_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def text_ids(texts: Sequence[str]) -> list[str]:
    """The letter keeps a spreadsheet from reading an id as a number."""
    return [f"t{value:016x}" for value in text_hashes(texts).tolist()]


def export_texts(texts: Sequence[str], path: Path) -> int:
    """Write each distinct text with its id. Returns how many there are."""
    distinct, format = list(dict.fromkeys(texts)), output_format(path, None, "jsonl")
    with whole_file(path) as file:
        writer = open_writer(
            format, file, Header(["id"], {"text": str}), exact=False, for_excel=True
        )
        writer.write(Chunk([text_ids(distinct)]), [distinct])
        writer.finish()
    return len(distinct)


def parse_scores(cells: Sequence[str], where: str) -> list[float]:
    """Numbers from 0 to 1, with a decimal point or comma, or a per cent sign."""
    scores = []
    for row, cell in enumerate(cells, 1):
        spelt = label_key(cell).replace(",", ".")
        try:
            score = _WORDS[spelt] if spelt in _WORDS else float(spelt.removesuffix("%"))
        except ValueError:
            score = math.nan
        scores.append(score / 100 if spelt.endswith("%") else score)
        if not 0 <= scores[-1] <= 1:
            raise InputError(f"{where}, row {row}: {cell[:30]!r} is not a score between 0 and 1.")
    return scores


class Predictions:
    """A file of another model's scores, usable wherever a callable model is.

    Rows are matched by the exported `id`, else by `text`. A file with neither must have one row
    for each text, in order.
    """

    def __init__(self, path: str | os.PathLike[str], *, score: str = "hate") -> None:
        self.__name__ = os.fspath(path)
        names = (*_SCORE_NAMES, score)
        with open_table(self.__name__, ReadOptions(expected=names)) as table:
            present = {name_key(name): name for name in table.columns}
            chosen = next((present[name] for name in names if name in present), None)
            if chosen is None and len(table.columns) > 1:
                listed = ", ".join(map(repr, table.columns))
                raise InputError(f"{table.name} needs a column named 'score'. It has: {listed}.")
            keys = [key for key in ("id", "text") if key in present and len(present) > 1]
            columns = [find_column(table, name) for name in (chosen or "1", *keys)]
            cells: list[list[str]] = [[] for _ in columns]
            for chunk in table.chunks:
                for found, column in zip(cells, columns, strict=True):
                    found += column_texts(column.cells(chunk))
        self._in_order = parse_scores(cells[0], table.name)
        self._by_id: dict[str, float] = {}
        for key, values in zip(keys, cells[1:], strict=True):
            # A file's own ids, which are not ours, cannot say which text is meant.
            ids = (
                text_ids(values)
                if key == "text"
                else [v for v in values if len(v) == 17 and v[0] == "t"]
            )
            if len(ids) == len(values):
                self._by_id = dict(zip(ids, self._in_order, strict=True)) | self._by_id

    def __call__(self, texts: Sequence[str]) -> list[float]:
        if not self._by_id:
            distinct = list(dict.fromkeys(texts))
            if len(self._in_order) == len(texts):
                return self._in_order
            if len(self._in_order) == len(distinct):
                return list(
                    map(dict(zip(distinct, self._in_order, strict=True)).__getitem__, texts)
                )
            raise InputError(
                f"{self.__name__} has {len(self._in_order):,} scores for {len(texts):,} texts, and "
                "no id or text column to match them by."
            )
        ids = text_ids(texts)
        missing = set(ids) - self._by_id.keys()
        if missing:
            raise InputError(
                f"{self.__name__} has no score for {len(missing):,} of the texts. Use --export "
                "with the same options to write them all, and keep the id column."
            )
        return [self._by_id[key] for key in ids]
