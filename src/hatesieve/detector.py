"""The library's entry point."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

from hatesieve.errors import InputError, TextTooLongError
from hatesieve.explaining import explain
from hatesieve.labelling import LabelRule, possible_labels
from hatesieve.model.folder import ModelFolder
from hatesieve.model.scorer import Scorer
from hatesieve.reading import Evidence, Reader
from hatesieve.result import NOTHING_FOUND, Explanation, Result, Sentence
from hatesieve.text.steps import Preparer, steps_in_force

MAX_TEXT_BYTES = 1_048_576
# A batch of this many characters takes well under a second in either mode.
_BATCH_CHARACTERS = {"default": 20_000, "fast": 250_000}
_CHARACTERS_PER_TEXT = 20  # What even an empty text costs.


def allowed_cores() -> int:
    """The cores that this process may run on, within a container's quota if there is one."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores, math.ceil(quota / period))
    return cores


def check_size(text: str) -> None:
    """Refuse anything but a string within the size limit."""
    if not isinstance(text, str):
        raise TypeError(f"A text must be a str, not {type(text).__name__}.")
    if len(text) > MAX_TEXT_BYTES or len(text.encode(errors="surrogatepass")) > MAX_TEXT_BYTES:
        raise TextTooLongError(
            f"The text is over the limit of 1 MB ({MAX_TEXT_BYTES:,} bytes of UTF-8)."
        )


class Detector:
    """Scores texts. One detector may serve many threads, and it can be pickled.

    Args:
        model: A model folder. By default, the model that ships in the package.
        mode: `"default"`, or `"fast"` for the n-gram model alone.
        thresholds: By label, the score from which it applies, in place of the model's own.
        threads: How many cores the network may use. By default, all that the process is allowed.
        allow: Phrases to ignore, such as the name of a place or a band.
        raw: Leave disguised spelling as it is.
        skip: Let plainly harmless text skip the network, or its upper layers.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        mode: str = "default",
        thresholds: Mapping[str, float] | None = None,
        threads: int | None = None,
        allow: Iterable[str] = (),
        raw: bool = False,
        skip: bool = True,
    ) -> None:
        if threads is not None and threads < 1:
            raise InputError(f"threads must be at least 1, not {threads}.")
        if isinstance(allow, str):
            raise InputError(f"allow takes a list of phrases, such as [{allow!r}].")
        self.settings: dict[str, Any] = {
            "model": None if model is None else os.path.abspath(model),
            "mode": mode,
            "thresholds": dict(thresholds or {}),
            "threads": threads,
            "allow": list(allow),
            "raw": raw,
            "skip": skip,
        }
        self.mode = mode
        self.threads = threads or allowed_cores()
        self.folder = ModelFolder(model)
        manifest = self.manifest = self.folder.manifest
        self.labels = possible_labels(manifest)
        steps = steps_in_force(manifest.steps, raw=raw)
        scorer = Scorer(self.folder, mode, threads=self.threads, skip=skip, raw=raw)
        prepare = Preparer(steps, allow=self.settings["allow"])
        rule = LabelRule(manifest, mode, self.settings["thresholds"])
        self.reader = Reader(manifest, scorer, prepare, rule)
        self.batch_characters = _BATCH_CHARACTERS[mode] * (
            1 if mode == "fast" else max(1, self.threads // 2)
        )

    @property
    def thresholds(self) -> dict[str, dict[str, float]]:
        """The thresholds in force, by language and label."""
        own = self.manifest.modes[self.mode].thresholds
        return {language: values | self.settings["thresholds"] for language, values in own.items()}

    def with_settings(self, **changes: Any) -> "Detector":
        """A new detector that differs from this one in the given arguments."""
        return Detector(**self.settings | changes)

    def check(self, text: str) -> Result:
        check_size(text)
        return self._results([text])[0]

    def check_many(self, texts: Iterable[str]) -> Iterator[Result]:
        """Results in order, read lazily. A bad text raises only after all before it are yielded."""
        if isinstance(texts, str | bytes):
            raise TypeError("check_many takes an iterable of texts. For one text, use check.")
        return (result for batch in self.batches(texts) for result in self._results(batch))

    def check_batch(self, texts: Sequence[str]) -> list[Result]:
        """As `check_many`, but all at once, with nothing left to work out later."""
        batches = self.batches(texts, ramp=False)
        return [result for batch in batches for result in self._results(batch, lazily=False)]

    def sentences(self, text: str) -> list[Sentence]:
        """Every sentence with its offsets, and all its scores when read alone."""
        check_size(text)
        (split,) = self.reader.split([text])
        scores = self.reader.score(split.prepared).scores.tolist()
        return [
            Sentence(start, end, dict(zip(self.manifest.scores, row, strict=True)))
            for (start, end), row in zip(split.ranges, scores, strict=True)
        ]

    def batches(self, texts: Iterable[str], *, ramp: bool = True) -> Iterator[list[str]]:
        """Checked texts in batches. With `ramp` they start small, to answer a slow source soon."""
        batch: list[str] = []
        limit = room = self.batch_characters // (64 if ramp else 1)
        try:
            for text in texts:
                if type(text) is not str or len(text) > MAX_TEXT_BYTES // 4:
                    check_size(text)
                batch.append(text)
                room -= len(text) + _CHARACTERS_PER_TEXT
                if room <= 0:
                    full, batch = batch, []
                    yield full
                    limit = room = min(4 * limit, self.batch_characters)
        except Exception:
            yield from filter(None, [batch])
            raise
        yield from filter(None, [batch])

    def _explain(self, evidence: Evidence) -> Explanation:
        return explain(self.reader, [evidence])[0]

    def _results(self, texts: list[str], *, lazily: bool = True) -> list[Result]:
        readings = self.reader.read(texts)
        evidence = list(readings.evidence.values())
        found: Sequence[Explanation | Callable[[], Explanation]] = (
            [partial(self._explain, item) for item in evidence]
            if lazily and self.mode == "fast"
            else explain(self.reader, evidence)
        )
        explanations: list[Explanation | Callable[[], Explanation]] = [NOTHING_FOUND] * len(texts)
        for row, explanation in zip(readings.evidence, found, strict=True):
            explanations[row] = explanation
        names, scores = repeat(self.manifest.scores), zip(*readings.scores.T.tolist(), strict=True)
        return list(map(Result, readings.labels, readings.languages, names, scores, explanations))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Detector, **self.settings), ()
