"""Find the header in a grid of cells, and turn the rows below it into chunks."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from hatesieve.tables.columns import TEXT_NAMES, name_key
from hatesieve.tables.table import CHUNK_CHARACTERS, CHUNK_ROWS, Chunk, ReadOptions, cell_text

Row = Sequence[Any]
HEAD_ROWS = 500
_MOST_TITLE_ROWS, _MOST_TITLE_ROWS_ABOVE_ONE_COLUMN = 20, 3
_NUMBER_OR_DATE = re.compile(r"[-+]?[\d.,:/ TZ-]*\d[\d.,:/ TZ-]*")


@dataclass(frozen=True)
class Layout:
    """`skipped` counts the non-blank rows above the data: the header, and `titles` more."""

    columns: list[str]
    skipped: int
    titles: int = 0

    def notes(self) -> list[str]:
        return [f"Left out {self.titles} title row(s) above the header."] if self.titles else []


def is_blank(row: Row) -> bool:
    return not any(cell_text(cell).strip() for cell in row)


def _filled(row: Row) -> int:
    return sum(bool(cell_text(cell).strip()) for cell in row)


def names_a_column(row: Row, options: ReadOptions) -> bool:
    wanted = {name_key(name) for name in options.expected if not name.isdigit()}
    return any(
        name_key(cell_text(cell)) in wanted or name_key(cell_text(cell)) in TEXT_NAMES
        for cell in row
    )


def _looks_like_header(row: Row, below: Sequence[Row]) -> bool:
    """Short words that are no numbers and never recur in their column."""
    for column, cell in enumerate(cell_text(cell).strip() for cell in row):
        recurs = cell and any(
            cell_text(other[column]).strip() == cell for other in below if len(other) > column
        )
        if recurs or len(cell.split()) > 3 or _NUMBER_OR_DATE.fullmatch(cell):
            return False
    return len(row) > 1


def _is_title(row: Row, header: Row) -> bool:
    """Sparser than the header, or a line such as `Exported:,today`."""
    return _filled(row) < max(_filled(header), 2) or cell_text(row[0]).strip().endswith(":")


def find_layout(head: Sequence[Row], options: ReadOptions) -> Layout:
    """`head` is the first rows that are not blank. Without a header, every row is data."""
    ((usual, _),) = Counter(map(_filled, head[::-1])).most_common(1)
    widest = max(map(len, head))
    headerless = Layout([f"column{n + 1}" for n in range(widest)] if widest > 1 else ["text"], 0)
    if options.header is False:
        return headerless
    most_titles = _MOST_TITLE_ROWS if widest > 1 else _MOST_TITLE_ROWS_ABOVE_ONE_COLUMN
    named = [
        index
        for index, row in enumerate(head[: most_titles + 1])
        if names_a_column(row, options) and all(_is_title(above, row) for above in head[:index])
    ]
    # A title such as "Comments" can name a column too; the header is the fuller row.
    found = max(named, key=lambda index: _filled(head[index]), default=None)
    if found is not None and _filled(head[found]) == 1 < usual and len(head[found]) == 1:
        found = None
    if found is None:
        full = next(
            index for index, row in enumerate(head) if _filled(row) >= max(usual - 1, min(usual, 2))
        )
        if options.header or (
            full <= most_titles and _looks_like_header(head[full], head[full + 1 :])
        ):
            found = full
    if found is None:
        return headerless
    return Layout(list(map(cell_text, head[found])), found + 1, found)


def chunked(
    rows: Iterable[list[Any]], layout: Layout, *, delimiter: str, text_only: bool
) -> Iterator[Chunk]:
    """The data rows, each as wide as the header. Surplus cells stay, joined to the last one."""
    width, rows = len(layout.columns), iter(rows)
    for _ in range(layout.skipped):
        next(row for row in rows if not is_blank(row))
    block: list[list[Any]] = []
    problems: dict[int, str] = {}
    size = 0
    for row in rows:
        content = "".join(row if text_only else map(cell_text, row))
        # In a single column, a quoted empty cell is an empty text, where a blank line is nothing.
        if (not content or content.isspace()) and not (text_only and width == 1 and row == [""]):
            continue
        if len(row) != width:
            if not is_blank(row[width:]):
                problems[len(block)] = f"The row has {len(row)} cells and the header has {width}."
                row[width - 1] = delimiter.join(map(cell_text, row[width - 1 :]))
            row = row[:width] + [""] * (width - len(row))
        block.append(row)
        size += len(content)
        if size >= CHUNK_CHARACTERS or len(block) == CHUNK_ROWS:
            yield Chunk(list(zip(*block, strict=True)), problems)
            block, problems, size = [], {}, 0
    if block:
        yield Chunk(list(zip(*block, strict=True)), problems)
