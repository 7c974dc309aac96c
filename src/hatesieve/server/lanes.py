"""Bounded queues in front of the detector, one for each size of job, so short texts never wait
behind long ones. Short jobs that arrive together are scored as one batch."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from hatesieve.detector import Detector
from hatesieve.result import Result
from hatesieve.server.replies import busy

T = TypeVar("T")
_CHARACTERS_PER_TEXT, _MOST_BATCHES_AT_ONCE = 100, 8
# For each lane, the largest job that it takes and the most that may wait, in characters.
_LANES = ((2_000, 60_000), (100_000, 400_000), (float("inf"), 4_000_000))


@dataclass
class _Lane:
    largest: float
    capacity: int
    thread: ThreadPoolExecutor
    load: int = 0


def _cost(texts: Sequence[str]) -> int:
    return sum(map(len, texts)) + _CHARACTERS_PER_TEXT * len(texts)


class Lanes:
    """Only the event loop calls this, so it needs no lock."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        # A small batch keeps one core busy, so several run at once. A large job uses all by itself.
        self._batches_at_once = min(max(detector.threads, 2), _MOST_BATCHES_AT_ONCE)
        self._lanes = [
            _Lane(largest, room, ThreadPoolExecutor(1 if place else self._batches_at_once))
            for place, (largest, room) in enumerate(_LANES)
        ]
        self._gathered: list[tuple[Sequence[str], asyncio.Future[list[Result]]]] = []
        self._draining: list[asyncio.Task[None]] = []

    @property
    def load(self) -> int:
        return sum(lane.load for lane in self._lanes)

    async def _within(self, texts: Sequence[str], start: Callable[[_Lane], asyncio.Future[T]]) -> T:
        cost = _cost(texts)
        lane = next(lane for lane in self._lanes if cost <= lane.largest)
        if lane.load and lane.load + cost > lane.capacity:
            raise busy()
        lane.load += cost
        try:
            return await start(lane)
        finally:
            lane.load -= cost

    async def call(self, job: Callable[[str], T], text: str) -> T:
        loop = asyncio.get_running_loop()
        return await self._within([text], lambda lane: loop.run_in_executor(lane.thread, job, text))

    async def check(self, texts: Sequence[str]) -> list[Result]:
        loop = asyncio.get_running_loop()

        def start(lane: _Lane) -> asyncio.Future[list[Result]]:
            if lane is not self._lanes[0]:
                return loop.run_in_executor(lane.thread, self._detector.check_batch, texts)
            self._gathered.append((texts, loop.create_future()))
            self._draining = [task for task in self._draining if not task.done()]
            if len(self._draining) < self._batches_at_once:
                self._draining.append(loop.create_task(self._drain()))
            return self._gathered[-1][1]

        return await self._within(texts, start)

    async def _drain(self) -> None:
        while self._gathered:
            jobs, self._gathered = self._gathered, []
            texts = [text for own, _ in jobs for text in own]
            done = asyncio.get_running_loop().run_in_executor(
                self._lanes[0].thread, self._detector.check_batch, texts
            )
            await asyncio.wait([done])
            error = done.exception()
            results = iter([] if error else done.result())
            for own, future in jobs:
                share = list(islice(results, len(own)))
                if future.cancelled():
                    continue
                if error:
                    future.set_exception(error)
                else:
                    future.set_result(share)
