"""How much of a paper's protocol a run takes on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from importlib.resources import files
from tomllib import loads
from typing import Any

from hatesieve.errors import InputError
from hatesieve.training.options import Options

PAPERS: dict[str, Any] = loads((files(__package__) / "papers.toml").read_text("utf-8"))
# No text of the papers' corpora is cut into windows.
_WINDOW = 2000


@dataclass(frozen=True, kw_only=True)
class Scale:
    """The size of some runs; None is no limit. `papers.toml` describes the fields."""

    training: Mapping[str, Any]
    rows: int | None = None
    test_rows: int | None = None
    folds: int = 1
    attacked_rows: int | None = None
    corpora: Sequence[str] | None = None
    variants: Sequence[str] | None = None
    back_translation: bool = False
    augmented: bool = True

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> "Scale":
        own = {field.name for field in fields(cls)}
        training = {name: value for name, value in table.items() if name not in own}
        return cls(training=training, **{name: table[name] for name in own & set(table)})

    @property
    def encoder(self) -> str:
        return str(self.training["encoder"]).rpartition("/")[2]

    def trains_as(self, other: "Scale") -> bool:
        return all(
            getattr(self, name) == getattr(other, name)
            for name in ("training", "rows", "augmented")
        )

    def options(self, **choices: Any) -> Options:
        return Options(**{"method": "plain", "window": _WINDOW, **self.training, **choices})

    def departures(self, paper: "Scale") -> list[str]:
        """Each way in which this is not the full protocol."""
        ours, theirs = ({**vars(scale), **scale.training} for scale in (self, paper))

        def said(value: object, unset: str) -> str:
            return (
                unset
                if value is None
                else ", ".join(value)
                if isinstance(value, list)
                else str(value)
            )

        return [
            f"{name.replace('_', ' ')} {said(ours.get(name), 'by our default')} "
            f"(paper: {said(theirs.get(name), 'all' if name in vars(self) else 'not given')})"
            for name in dict.fromkeys([*theirs, *ours])
            if name != "training" and ours.get(name) != theirs.get(name)
        ]


@dataclass(frozen=True)
class Budget:
    name: str
    headline: Scale
    small: Scale

    def with_encoder(self, encoder: str) -> "Budget":
        scales = (self.headline, self.small)
        changed = (replace(s, training={**s.training, "encoder": encoder}) for s in scales)
        return Budget(self.name, *changed)


def budget_of(paper: str, name: str) -> Budget:
    if paper not in PAPERS:
        raise InputError(f"There is no paper {paper!r}. There are: {', '.join(PAPERS)}.")
    budgets = PAPERS[paper]["budgets"]
    if name not in budgets:
        raise InputError(f"There is no budget {name!r}. There are: {', '.join(budgets)}.")
    return Budget(name, *(Scale.from_table(budgets[name][kind]) for kind in ("headline", "small")))
