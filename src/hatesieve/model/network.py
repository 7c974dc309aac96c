"""Run a network with ONNX Runtime.

Dynamic int8 scales its activations by the whole input, so in a batch a text's scores would depend
on its neighbours. Each call therefore takes one text on one thread; the threads share the texts.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hatesieve.model.topics import Topics
from hatesieve.text.steps import Preparer

EXIT_BELOW = "exit_below"
_TEXTS_PER_TASK = 4


class OnnxNetwork:
    """`topics` gives the network a second input; `head` turns its output into the logits."""

    def __init__(
        self,
        network: Path,
        tokenizer: Path,
        *,
        steps: Sequence[str],
        max_tokens: int,
        topics: Topics | None = None,
        head: Callable[[np.ndarray], NDArray[np.float32]] | None = None,
    ) -> None:
        # ONNX Runtime reports usage over the network unless this is set before it is imported.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every length of text.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            network,
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # Four times slower than what it fuses.
        )
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._prepare = Preparer(steps)
        self._max_tokens, self._topics, self._head = max_tokens, topics, head
        self._inputs = [node.name for node in self._session.get_inputs()]

    def _run(self, ids: list[int], others: dict[str, np.ndarray]) -> NDArray[np.float32]:
        given = {"ids": np.array([ids], dtype=np.int64), **others}
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        return self._head(output) if self._head else output

    def _text_logits(self, text: str, exit_below: Sequence[float]) -> NDArray[np.float32]:
        ids = self._tokenizer.encode(text).ids
        others = {EXIT_BELOW: np.array(exit_below, np.float32)}
        if self._topics:
            others["topics"] = self._topics(text)[None]
        if len(ids) <= self._max_tokens:
            return self._run(ids, others)
        # A window of emoji or rare letters can outgrow the encoder; none of it may go unread.
        first, *body, last = ids
        size = self._max_tokens - 2
        starts = range(0, len(body) - size // 4, size - size // 4)
        parts = ([first, *body[start : start + size], last] for start in starts)
        return np.max([self._run(part, others) for part in parts], axis=0)

    def logits(
        self, prepared: Sequence[str], threads: int, exit_below: ArrayLike = (-np.inf,)
    ) -> NDArray[np.float32]:
        """A row of logits for each of one or more texts.

        A network with an early exit takes it when its first logits there are all under
        `exit_below`, which is one row of limits, or a row for each text.
        """
        limits = np.broadcast_to(exit_below, (len(prepared), np.shape(exit_below)[-1]))
        calls = list(zip(prepared, map(tuple, limits.tolist()), strict=True))
        # Long ones first, so that the threads end together.
        distinct = sorted(set(calls), key=lambda call: len(call[0]), reverse=True)
        tasks = [
            distinct[start : start + _TEXTS_PER_TASK]
            for start in range(0, len(distinct), _TEXTS_PER_TASK)
        ]

        def run(task: Sequence[tuple[str, Sequence[float]]]) -> list[NDArray[np.float32]]:
            texts, own_limits = zip(*task, strict=True)
            return list(map(self._text_logits, self._prepare(texts), own_limits))

        if threads == 1 or len(tasks) == 1:
            rows = run(distinct)
        else:
            # A pool that outlived the call would not survive a fork.
            with ThreadPoolExecutor(threads) as pool:
                rows = [row for done in pool.map(run, tasks) for row in done]
        by_call = dict(zip(distinct, rows, strict=True))
        return np.array([by_call[call] for call in calls])
