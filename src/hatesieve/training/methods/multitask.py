"""Alshahrani and Aksoy's network: recurrent layers on an encoder, then a branch for each label."""

import numpy as np
import torch
from sklearn.metrics import average_precision_score
from torch import Tensor, nn
from transformers import PreTrainedModel

from hatesieve.text.steps import Preparer
from hatesieve.training.batches import Examples
from hatesieve.training.job import Fitted, Job
from hatesieve.training.methods.layers import Classifier, Objective, Recurrent, max_of_tokens
from hatesieve.training.methods.tuning import job_encoder, tune
from hatesieve.training.networks import standardise_outputs
from hatesieve.training.splitting import sampled
from hatesieve.training.task import Task

# For the paper's encoders, which are 768 wide. Narrower ones get narrower layers.
_WIDTHS, _PAPER_ENCODER_WIDTH = (512, 256, 128), 768
_SAMPLE_ROWS, _SAMPLE_TOKENS = 64, 48


class _Branch(nn.Module):
    """Perhaps one more recurrent layer; then pool, dense, ReLU, dropout, and the logits."""

    def __init__(self, kind: str | None, *, input_width: int, width: int, outputs: int) -> None:
        super().__init__()
        self.recurrent = None
        if kind:
            self.recurrent = Recurrent(kind, input_width=input_width, hidden_width=width)
            input_width = self.recurrent.width
        self.dense = nn.Sequential(
            nn.Linear(input_width, width), nn.ReLU(), nn.Dropout(0.5), nn.Linear(width, outputs)
        )

    def forward(self, tokens: Tensor, mask: Tensor | None) -> Tensor:
        if self.recurrent:
            tokens = self.recurrent(tokens, mask)
        return self.dense(max_of_tokens(tokens, mask))


class MultitaskNetwork(Classifier):
    """Two shared recurrent layers. The commonest label reads them directly, as `offensive` does in
    the paper; each rarer one has a third of its own, as `hate` does. One label has one branch."""

    def __init__(
        self, encoder: PreTrainedModel, objective: Objective, task: Task, *, kind: str
    ) -> None:
        super().__init__(encoder, objective)
        scale = min(1, self.width / _PAPER_ENCODER_WIDTH)
        first, second, third = (max(32, round(width * scale)) for width in _WIDTHS)
        self.first = Recurrent(kind, input_width=self.width, hidden_width=first)
        self.second = Recurrent(kind, input_width=self.first.width, hidden_width=second)
        self.dropout = nn.Dropout(0.2)
        count = len(task.outputs)
        branches = [(kind, count)] if task.exclusive else [(kind, 1)] * (count - 1) + [("", 1)]
        self.branches = nn.ModuleList(
            _Branch(own, input_width=self.second.width, width=third, outputs=outputs)
            for own, outputs in branches
        )

    def forward(self, ids: Tensor, mask: Tensor | None) -> Tensor:
        tokens = self.tokens(ids, mask)
        for layer in (self.first, self.second):
            tokens = self.dropout(layer(tokens, mask))
        return torch.cat([branch(tokens, mask) for branch in self.branches], dim=1)

    def merit(self, logits: Tensor, labels: Tensor) -> float:
        """Average precision: the weighted loss rises with confidence, even as ranking improves."""
        scores = logits.log_softmax(dim=1) if self.objective.exclusive else logits
        precisions = [
            average_precision_score(truth[~np.isnan(truth)], own[~np.isnan(truth)])
            for truth, own in zip(labels.T.cpu().numpy(), scores.T.cpu().numpy(), strict=True)
            if (truth == 1).any()
        ]
        return float(np.mean(precisions or [0]))


def fit(job: Job) -> Fitted:
    encoder, tokenizer = job_encoder(job)
    rows = sampled(job.training, _SAMPLE_ROWS)
    texts = Preparer(job.network_steps)(rows.texts)
    sample = Examples.encode(texts, rows.labels, tokenizer, _SAMPLE_TOKENS)
    standardise_outputs(encoder, *sample.inputs(range(len(sample)), encoder.device))
    objective = Objective(job.task, job.training.labels, balance=1.0)
    network = MultitaskNetwork(encoder, objective, job.task, kind=job.options.chosen_variant)
    return tune(job, network, tokenizer).fitted(network)
