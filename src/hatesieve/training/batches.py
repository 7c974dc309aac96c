"""Tokenised examples, and batches of similar length so that little time goes to padding."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch import Tensor

from hatesieve.model.topics import Topics

_ROWS_PER_POOL = 4096


@dataclass(frozen=True)
class Examples:
    """Token ids, and a (rows, outputs) array of labels in which NaN means "not labelled".

    `topics` is a further input for each row, for a network that takes one.
    """

    token_ids: Sequence[Sequence[int]]
    labels: NDArray[np.float32]
    topics: NDArray[np.float32] | None = None

    @classmethod
    def encode(
        cls,
        texts: Sequence[str],
        labels: NDArray[np.float32],
        tokenizer: Tokenizer,
        max_tokens: int,
        topics: Topics | None = None,
    ) -> "Examples":
        rows = (encoding.ids for encoding in tokenizer.encode_batch_fast(list(texts)))
        return cls(
            [ids[: max_tokens - 1] + ids[-1:] if len(ids) > max_tokens else ids for ids in rows],
            labels,
            np.array([topics(text) for text in texts]) if topics else None,
        )

    def __len__(self) -> int:
        return len(self.token_ids)

    def fingerprint(self) -> str:
        topics = b"" if self.topics is None else self.topics.round(4).tobytes()
        return sha256(repr(self.token_ids).encode() + self.labels.tobytes() + topics).hexdigest()

    def batches(
        self, tokens_per_batch: int, random: np.random.Generator, most_rows: int | None = None
    ) -> list[list[int]]:
        """Every row once, in shuffled batches that hold at most `tokens_per_batch` with padding."""
        order = random.permutation(len(self)).tolist()
        batches: list[list[int]] = []
        for start in range(0, len(order), _ROWS_PER_POOL):
            batches.append([])
            pool = order[start : start + _ROWS_PER_POOL]
            for row in sorted(pool, key=lambda row: len(self.token_ids[row])):
                padded_size = (len(batches[-1]) + 1) * len(self.token_ids[row])
                if batches[-1] and (
                    padded_size > tokens_per_batch or len(batches[-1]) == most_rows
                ):
                    batches.append([])
                batches[-1].append(row)
        return [batches[index] for index in random.permutation(len(batches))]

    def inputs(self, rows: Sequence[int], device: torch.device) -> list[Tensor]:
        """Padded ids, their mask, and the topics if there are any."""
        sequences = [torch.tensor(self.token_ids[row], dtype=torch.long) for row in rows]
        ids = torch.nn.utils.rnn.pad_sequence(sequences, batch_first=True)
        mask = torch.arange(ids.shape[1]) < torch.tensor([len(s) for s in sequences])[:, None]
        topics = [] if self.topics is None else [torch.from_numpy(self.topics[rows])]
        return [tensor.to(device) for tensor in (ids, mask.long(), *topics)]
