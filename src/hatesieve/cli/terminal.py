"""Write to a terminal. Users' text is shown as text: it cannot move the cursor or set colours."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum

_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")


class ExitStatus(IntEnum):
    FOUND = 1
    FAILED = 2
    INCOMPLETE = 3


def inert(text: str) -> str:
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


def one_line(text: str, limit: int | None = None) -> str:
    line = inert(" ".join(text.split()))
    return line if limit is None or len(line) <= limit else line[: limit - 1] + "…"


def tell(message: object) -> None:
    print(one_line(str(message)), file=sys.stderr)


def complain(error: object) -> None:
    tell(f"hatesieve: {error}")


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], *, title: str = "") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(title=one_line(title), title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for name in header:
        table.add_column(one_line(name), overflow="fold")
    for row in rows:
        table.add_row(*map(one_line, row))
    Console(
        markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 160
    ).print(table)


@contextmanager
def progress_bar(unit: str, *, hidden: bool = False) -> Iterator[Callable[[int, float], None]]:
    """Yields a function to call with the units just done and the share of the whole.

    A terminal gets a bar; a log gets a line now and then.
    """
    done, logged_at = 0, time.monotonic()

    def log(count: int, fraction: float) -> None:
        nonlocal done, logged_at
        done += count
        if not hidden and time.monotonic() - logged_at >= 30:
            logged_at = time.monotonic()
            tell(f"{fraction:.0%}, {done:,} {unit}" if unit else f"{fraction:.0%}")

    if hidden or not sys.stderr.isatty():
        yield log
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(
        console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=4
    ) as bar:
        task = bar.add_task(unit and f"0 {unit}", total=1)

        def draw(count: int, fraction: float) -> None:
            nonlocal done
            done += count
            bar.update(task, completed=fraction, description=unit and f"{done:,} {unit}")

        yield draw
