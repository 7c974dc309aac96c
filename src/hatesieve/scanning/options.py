"""What a scan reads, which rows and columns it keeps, and how it writes them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from hatesieve.detector import Detector
from hatesieve.errors import InputError
from hatesieve.scanning.verdicts import Verdicts
from hatesieve.tables import ReadOptions


def check_labels(labels: Iterable[str], detector: Detector) -> None:
    for label in labels:
        if label not in detector.labels:
            raise InputError(
                f"There is no label {label!r}. There are: {', '.join(detector.labels)}."
            )


@dataclass(frozen=True, kw_only=True)
class ScanOptions:
    """The options of `hatesieve scan` that decide what the output holds."""

    column: str | None = None
    format: str | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    only: Sequence[str] = ()
    drop: Sequence[str] = ()
    min_share: float = 0.0
    keep: Sequence[str] = ()
    sort: bool = False
    exact: bool = False

    def check(self, detector: Detector) -> None:
        check_labels([*self.only, *self.drop], detector)
        if not 0 <= self.min_share <= 1:
            raise InputError(f"--min-share must lie between 0 and 1, not {self.min_share}.")
        if self.min_share and not (self.only or self.drop):
            raise InputError(
                "--min-share needs --drop or --only, to say which label it applies to."
            )

    def read_options(self) -> ReadOptions:
        return replace(self.reading, expected=[*filter(None, [self.column]), *self.keep])

    def kept_rows(self, verdicts: Verdicts) -> list[int] | None:
        """None if nothing is filtered. A row that could not be scored is always kept."""
        if not (self.only or self.drop):
            return None

        def kept(label: str, share: float, error: str) -> bool:
            counts = share >= self.min_share or not share  # Unflagged labels have no share.
            wanted = not self.only or (counts and label in self.only)
            return bool(error) or (wanted and not (counts and label in self.drop))

        rows = zip(verdicts.labels, verdicts.shares.tolist(), verdicts.errors, strict=True)
        return [row for row, fields in enumerate(rows) if kept(*fields)]
