"""Bose and Su's detector: features from a two-class network, then a one-class SVM on them."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import torch
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import OneClassSVM
from torch import Tensor, nn
from transformers import PreTrainedModel

from hatesieve.model.folder import SVM
from hatesieve.model.svm import OneClassSvm
from hatesieve.training.job import Fitted, Job
from hatesieve.training.methods.layers import Classifier, Objective, Recurrent, max_of_tokens
from hatesieve.training.methods.tuning import job_encoder, tune
from hatesieve.training.splitting import sampled
from hatesieve.training.task import Rows

NUS = (0.01, 0.02, 0.03, 0.04, 0.05)
# Times scikit-learn's kernel width, which is often too narrow for features that lie along a line.
_KERNEL_WIDTHS = (1, 4, 0.5)
_OTHERS_SHARE, _MOST_ROUNDS = 0.05, 10
# An SVM's time grows with the square of its rows.
_MOST_SVM_ROWS = 10_000
_RECURRENT_WIDTH, _FILTERS, _FILTER_SIZE, _FEATURES = 256, 100, 4, 128


class _Convolution(nn.Module):
    """After Zhang, Robinson and Tepper 2018: 100 filters over four tokens, pooled by four."""

    def __init__(self, input_width: int) -> None:
        super().__init__()
        self.filters = nn.Conv1d(input_width, _FILTERS, _FILTER_SIZE)

    def forward(self, tokens: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor | None]:
        def zero_padded(columns: Tensor) -> Tensor:
            columns = columns if mask is None else columns * mask[:, None, :]
            return nn.functional.pad(columns, (0, _FILTER_SIZE - 1))

        found = self.filters(zero_padded(tokens.transpose(1, 2))).relu()
        pooled = nn.functional.max_pool1d(zero_padded(found), _FILTER_SIZE).transpose(1, 2)
        return pooled, None if mask is None else mask[:, ::_FILTER_SIZE]


class Extractor(Classifier):
    """A bilstm, lstm, cnn or pooled classifier. The layer before `output` gives the features."""

    def __init__(self, encoder: PreTrainedModel, objective: Objective, *, kind: str) -> None:
        super().__init__(encoder, objective)
        self.convolution = self.recurrent = None
        if kind == "cnn":
            self.convolution = _Convolution(self.width)
            self.recurrent = Recurrent("gru", input_width=_FILTERS, hidden_width=_FILTERS)
        elif kind != "pooled":
            self.recurrent = Recurrent(kind, input_width=self.width, hidden_width=_RECURRENT_WIDTH)
        # For the first token this is BERT's pooler, which some encoders lack.
        pooler = getattr(getattr(encoder, "pooler", None), "dense", None)
        self.dense = nn.Linear(
            self.recurrent.width if self.recurrent else self.width,
            _FEATURES if self.recurrent else self.width,
        )
        if pooler and not self.recurrent:
            self.dense.load_state_dict(pooler.state_dict())
        self.output: nn.Module = nn.Linear(self.dense.out_features, 2)

    def forward(self, ids: Tensor, mask: Tensor | None) -> Tensor:
        tokens = self.tokens(ids, mask)
        if self.convolution:
            tokens, mask = self.convolution(tokens, mask)
        text = max_of_tokens(self.recurrent(tokens, mask), mask) if self.recurrent else tokens[:, 0]
        return self.output(torch.tanh(self.dense(text)))


def relabelled_fits(features: np.ndarray, nu: float, width: float = 1) -> Iterator[OneClassSvm]:
    """SVMs, each without the rows that the last left outside, until it leaves none or a cap."""
    gamma = 1 / max(features.shape[1] * float(features.var()) * width**2, 1e-9)
    for _ in range(_MOST_ROUNDS):
        svm = OneClassSVM(nu=nu, gamma=gamma, tol=1e-5).fit(features)
        vectors, weights = svm.support_vectors_.astype(np.float32), svm.dual_coef_[0]
        yield OneClassSvm(vectors, weights, float(svm.intercept_[0]), gamma)
        inside = svm.decision_function(features) >= 0
        if inside.all() or inside.sum() < 2:
            return
        features = features[inside]


def _f1(svm: OneClassSvm, features: np.ndarray, truth: np.ndarray) -> float:
    inside = rbf_kernel(features, svm.vectors, gamma=svm.gamma) @ svm.weights + svm.bias >= 0
    return 2 * (inside & truth).sum() / max(inside.sum() + truth.sum(), 1)


def _svm_rows(job: Job) -> Rows:
    rows, options = job.training, job.options
    positives = sampled(rows.take(rows.labels[:, 0] == 1), _MOST_SVM_ROWS, options.seed)
    others = 0 if options.positives_only else len(positives) * _OTHERS_SHARE / (1 - _OTHERS_SHARE)
    return positives + sampled(rows.take(rows.labels[:, 0] == 0), round(others), options.seed)


def fit(job: Job) -> Fitted:
    options, validation = job.options, job.validation
    encoder, tokenizer = job_encoder(job)
    objective = Objective(job.task, job.training.labels)
    network = Extractor(encoder, objective, kind=options.chosen_variant)
    tuned = tune(job, network, tokenizer)
    if options.two_class:
        return tuned.fitted(network)

    # The SVM is fitted on the exported network's features, which are those that it will be given.
    network.output = nn.Identity()
    features_of = tuned.export(network)
    inside, checked = features_of(_svm_rows(job)), features_of(validation)
    trials = [
        (_f1(svm, checked, validation.labels[:, 0] == 1), -rounds, nu, width, svm)
        for width, nu in product(_KERNEL_WIDTHS, [options.nu] if options.nu else NUS)
        for rounds, svm in enumerate(relabelled_fits(inside, nu, width))
    ]
    _, rounds, nu, width, svm = max(trials, key=lambda trial: trial[:2])
    svm.save(job.folder / SVM)
    tuned.details["choices"] |= {
        "nu": nu,
        "kernel width": width,
        "relabelling rounds": -rounds,
        "SVM rows": len(inside),
    }
    return Fitted(
        logits={"network": np.array([svm(row) for row in checked])},
        labels=validation.labels,
        details=tuned.details,
        max_tokens=tuned.max_tokens,
        has_boundary=True,
    )
