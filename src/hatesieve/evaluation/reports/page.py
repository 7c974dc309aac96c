"""A report's content without its form: the terminal and the page show the same sections."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

LANGUAGE_NAMES = {"en": "English", "ar": "Arabic", "other": "another language"}


@dataclass(frozen=True)
class Bar:
    """A figure that the page also draws, as a bar filling `share` of its cell."""

    text: str
    share: float


@dataclass(frozen=True)
class Veiled:
    """A text that may be hateful: the page blurs it until it is clicked."""

    text: str


Cell = str | Bar | Veiled


@dataclass(frozen=True)
class Plot:
    """Lines or bars by name, each as its x and y values. The names are ours, never a user's."""

    x_label: str
    y_label: str
    series: Mapping[str, tuple[Sequence[float], Sequence[float]]]
    kind: str = "lines"


@dataclass(frozen=True)
class Section:
    title: str
    note: str = ""
    header: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()
    plot: Plot | None = None


@dataclass(frozen=True)
class Page:
    title: str
    lead: str
    sections: list[Section] = field(default_factory=list)


def number(value: float | None, decimals: int = 2) -> str:
    return "–" if value is None else f"{value:.{decimals}f}"


def percent(value: float | None) -> str:
    return "–" if value is None else f"{value:.1%}"


def bar(value: float | None) -> Bar:
    return Bar(percent(value), value or 0)


def interval(figure: Mapping[str, Any]) -> Bar:
    """A share with its 95% interval."""
    bounds = (
        ""
        if figure["value"] is None
        else f" ({percent(figure['low'])} to {percent(figure['high'])})"
    )
    return Bar(percent(figure["value"]) + bounds, max(figure["value"] or 0, 0))


def left_out_note(left_out: Mapping[str, int]) -> str:
    return "".join(
        f" Left out {count:,} row(s): {reason[0].lower()}{reason[1:]}"
        for reason, count in left_out.items()
    )
