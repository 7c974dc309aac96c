"""What a detector says about a text."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Span:
    """An offending sentence: `text[start:end]`, and its score for the text's label."""

    start: int
    end: int
    score: float


@dataclass(frozen=True, slots=True)
class Sentence:
    """`text[start:end]`, and its scores when read alone."""

    start: int
    end: int
    scores: dict[str, float]


@dataclass(frozen=True, slots=True)
class Explanation:
    targets: dict[str, float]
    spans: tuple[Span, ...]
    share: float


NOTHING_FOUND = Explanation({}, (), 0.0)


class Result:
    """A read-only verdict. Fast mode works out `targets`, `spans` and `share` on first use."""

    __slots__ = ("_explanation", "_label", "_language", "_names", "_scores")

    def __init__(
        self,
        label: str,
        language: str,
        names: Sequence[str],
        scores: Sequence[float],
        explanation: Explanation | Callable[[], Explanation],
    ) -> None:
        self._label = label
        self._language = language
        self._names = names
        self._scores = scores
        self._explanation = explanation

    def _explained(self) -> Explanation:
        explanation = self._explanation
        if not isinstance(explanation, Explanation):
            explanation = self._explanation = explanation()
        return explanation

    @property
    def label(self) -> str:
        """`hate`, else `offensive`, else `clean`, or `unknown` for a language that we lack."""
        return self._label

    @property
    def language(self) -> str:
        """`en`, `ar` or `other`."""
        return self._language

    @property
    def scores(self) -> dict[str, float]:
        return dict(zip(self._names, self._scores, strict=True))

    @property
    def targets(self) -> dict[str, float]:
        """Who is attacked, likeliest first. Empty unless the label is `hate`."""
        return dict(self._explained().targets)

    @property
    def spans(self) -> list[Span]:
        """The sentences that earn the label, in order."""
        return list(self._explained().spans)

    @property
    def share(self) -> float:
        """The part of the text that lies in `spans`."""
        return self._explained().share

    def to_dict(self) -> dict[str, Any]:
        """Every field, ready for `json.dumps`."""
        return {
            "label": self.label,
            "scores": self.scores,
            "targets": self.targets,
            "spans": [asdict(span) for span in self.spans],
            "share": self.share,
            "language": self.language,
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"Result({', '.join(f'{name}={getattr(self, name)!r}' for name in self.to_dict())})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (self._label, self._language, self._names, self._scores, self._explained())
