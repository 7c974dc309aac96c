"""Spread fast mode over processes: it runs mostly in Python, so threads would take turns."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial

from hatesieve.detector import Detector
from hatesieve.errors import HatesieveError
from hatesieve.scanning.verdicts import Verdicts, score_texts

# One process reads and writes, and cannot feed more than this many.
_MOST_WORKERS = 6
_BATCHES_BEFORE_STARTING = 20
_detector: Detector


def _start_worker(detector: Detector) -> None:
    global _detector
    _detector = detector
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        if parent is not None:
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _score_in_worker(texts: Sequence[str], errors: Mapping[int, str]) -> Verdicts:
    return score_texts(_detector, texts, errors)


def _awaited(future: Future[Verdicts]) -> Verdicts:
    try:
        return future.result()
    except BrokenProcessPool as error:
        raise HatesieveError(
            "A worker process was killed. Run the same command to resume."
        ) from error


class Workers:
    """Scores batches in this process until a scan proves long enough to repay starting others.

    The processes are spawned, so a script that passes `processes=True` needs a `__main__` guard.
    """

    def __init__(self, detector: Detector, *, processes: bool) -> None:
        self.detector = detector
        wanted = processes and detector.mode == "fast" and detector.threads > 1
        self._count = min(detector.threads, _MOST_WORKERS) if wanted else 0
        self._pool: ProcessPoolExecutor | None = None
        self._batches = 0

    @property
    def lookahead(self) -> int:
        return 2 * self._count if self._pool else 0

    def submit(self, texts: Sequence[str], errors: Mapping[int, str]) -> Callable[[], Verdicts]:
        self._batches += 1
        if self._count and self._batches == _BATCHES_BEFORE_STARTING:
            context = multiprocessing.get_context("spawn")
            self._pool = ProcessPoolExecutor(self._count, context, _start_worker, (self.detector,))
        if self._pool is None:
            return partial(score_texts, self.detector, texts, errors)
        try:
            return partial(_awaited, self._pool.submit(_score_in_worker, texts, errors))
        except BrokenProcessPool:
            return partial(score_texts, self.detector, texts, errors)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
