"""The plain baseline: an encoder, the mean of its tokens, and one linear layer."""

from torch import Tensor, nn
from transformers import PreTrainedModel

from hatesieve.training.job import Fitted, Job
from hatesieve.training.methods.layers import Classifier, Objective
from hatesieve.training.methods.tuning import job_encoder, tune
from hatesieve.training.networks import mean_of_tokens


class PlainNetwork(Classifier):
    def __init__(self, encoder: PreTrainedModel, objective: Objective, *, outputs: int) -> None:
        super().__init__(encoder, objective)
        self.head = nn.Linear(self.width, outputs)

    def forward(self, ids: Tensor, mask: Tensor | None) -> Tensor:
        return self.head(mean_of_tokens(self.tokens(ids, mask), mask))


def fit(job: Job) -> Fitted:
    encoder, tokenizer = job_encoder(job)
    objective = Objective(job.task, job.training.labels, balance=0.5)
    network = PlainNetwork(encoder, objective, outputs=len(job.task.outputs))
    return tune(job, network, tokenizer).fitted(network)
