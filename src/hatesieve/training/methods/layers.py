"""The parts that several methods' networks share. A mask of None means that there is no padding."""

from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import PreTrainedModel

from hatesieve.training.networks import Network
from hatesieve.training.task import Labels, Task


class Objective(nn.Module):
    """Cross-entropy over classes, or over each yes-or-no output.

    A row weighs its class's rarity to the power `balance`; at 1, all classes count alike.
    """

    class_weights: Tensor

    def __init__(
        self, task: Task, labels: Labels, *, balance: float = 0.0, smoothing: float = 0.0
    ) -> None:
        super().__init__()
        self.exclusive, self._smoothing = task.exclusive, smoothing
        shares = torch.from_numpy(labels).nanmean(dim=0).clamp(1e-3, 1 - 1e-3)
        shares = shares if task.exclusive else torch.stack([shares, 1 - shares])
        weights = shares**-balance
        self.register_buffer("class_weights", weights / (weights * shares).sum(0), persistent=False)

    def forward(self, logits: Tensor, labels: Tensor) -> Tensor:
        if self.exclusive:
            losses = nn.functional.cross_entropy(
                logits, labels, reduction="none", label_smoothing=self._smoothing
            )
            return losses @ (labels @ self.class_weights)
        of_yes, of_no = self.class_weights
        weights = torch.where(labels == 1, of_yes, of_no) * ~labels.isnan()
        return nn.functional.binary_cross_entropy_with_logits(
            logits, labels.nan_to_num(), weight=weights, reduction="sum"
        )


class Classifier(Network):
    """A network on an encoder, whose tokens are `width` wide."""

    def __init__(self, encoder: PreTrainedModel, objective: Objective) -> None:
        super().__init__()
        self.encoder, self.objective = encoder, objective
        self.width: int = encoder.config.hidden_size

    def tokens(self, ids: Tensor, mask: Tensor | None) -> Tensor:
        return self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        return self.objective(logits, labels)

    def merit(self, logits: Tensor, labels: Tensor) -> float | None:
        """A figure from 0 to 1 that picks the epoch, if the loss should only break its ties."""
        return None

    def validation_loss(self, logits: Tensor, labels: Tensor) -> float:
        loss, merit = super().validation_loss(logits, labels), self.merit(logits, labels)
        return loss if merit is None else 1 - merit + loss / 1000


class Recurrent(nn.Module):
    """One gru, lstm, bigru or bilstm layer that never reads padding; `width` is its output's."""

    def __init__(self, kind: str, *, input_width: int, hidden_width: int) -> None:
        super().__init__()
        cell, both_ways = nn.GRU if kind.endswith("gru") else nn.LSTM, kind.startswith("bi")
        self.cell = cell(input_width, hidden_width, batch_first=True, bidirectional=both_ways)
        self.width = hidden_width * (1 + both_ways)

    def forward(self, tokens: Tensor, mask: Tensor | None) -> Tensor:
        if mask is None:
            return self.cell(tokens)[0]
        lengths = mask.sum(dim=1).cpu()
        packed = pack_padded_sequence(tokens.float(), lengths, True, enforce_sorted=False)
        # Errors would add up in a rounded state. Only a processor's GRU keeps its state exact.
        safe = tokens.is_cpu and isinstance(self.cell, nn.GRU)
        with nullcontext() if safe else torch.autocast(tokens.device.type, enabled=False):
            return pad_packed_sequence(self.cell(packed)[0], True, total_length=mask.shape[1])[0]


def max_of_tokens(tokens: Tensor, mask: Tensor | None) -> Tensor:
    if mask is not None:
        tokens = tokens.masked_fill(mask[..., None] == 0, -torch.inf)
    return tokens.max(dim=1).values
