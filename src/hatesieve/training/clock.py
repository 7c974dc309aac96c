"""Say once, early, how long some runs of like size will take."""

import time
from collections.abc import Callable

_SECONDS_TO_WATCH, _SHARE_TO_WATCH = 5, 0.25


def duration(seconds: float) -> str:
    if seconds < 55:
        return "under a minute"
    if seconds < 90:
        return "about a minute"
    return (
        f"about {seconds / 60:.0f} minutes"
        if seconds < 5400
        else f"about {seconds / 3600:.1f} hours"
    )


class Clock:
    """Call it with the share of the current run that is done."""

    def __init__(
        self, runs: int, say: Callable[[str], None], progress: Callable[[float], None]
    ) -> None:
        self._runs, self._say, self._progress = runs, say, progress
        self.finished_runs = 0
        # A resumed run does not start from nothing.
        self._first: tuple[float, float] | None = None
        self._said = False

    def __call__(self, share: float) -> None:
        done, now = self.finished_runs + share, time.monotonic()
        self._progress(done / self._runs)
        self._first = self._first or (done, now)
        gained, watched = done - self._first[0], now - self._first[1]
        if (
            not self._said
            and gained > 0
            and (watched > _SECONDS_TO_WATCH or gained > _SHARE_TO_WATCH)
        ):
            self._said = True
            self._say(f"Time left: {duration((self._runs - done) * watched / gained)}.")
