"""The n-gram baseline: a sieve alone. It needs no encoder, and scores as fast as fast mode."""

import numpy as np

from hatesieve.model.folder import SIEVE
from hatesieve.training.job import Fitted, Job
from hatesieve.training.linear import NgramModel
from hatesieve.training.sieve import stored_head, write_sieve


def fit(job: Job) -> Fitted:
    job.progress(0.0)
    rows = job.training + job.validation
    model = NgramModel(job.task, rows)
    job.progress(0.3)
    write_sieve(job.folder / SIEVE, scores=stored_head(model.weights, model.bias))
    return Fitted(
        logits={"sieve": model.out_of_fold_logits()},
        labels=rows.labels,
        details={"parameters": int(np.count_nonzero(model.weights))},
    )
