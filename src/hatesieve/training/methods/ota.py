"""RoBERTa-OTA: an encoder with one more attention layer, beside a graph of the classes."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from hatesieve.evaluation.classes import class_figures
from hatesieve.training.job import Fitted, Job
from hatesieve.training.methods.layers import Classifier, Objective
from hatesieve.training.methods.ontology import Graph, read_ontology
from hatesieve.training.methods.tuning import job_encoder, tune
from hatesieve.training.networks import mean_of_tokens

_GRAPH_WIDTHS = (64, 64, 32)
_LABEL_SMOOTHING = 0.1


class Attention(nn.Module):
    """softmax(Q Kᵀ / √d) V with one head: (batch, queries, ·) over (batch, keys, d) to d wide."""

    def __init__(self, *, query_width: int, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(query_width, width)
        self.key, self.value = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, queries: Tensor, keys: Tensor, mask: Tensor | None = None) -> Tensor:
        fits = self.query(queries) @ self.key(keys).transpose(-1, -2) * self.key.in_features**-0.5
        if mask is not None:
            fits = fits.masked_fill(mask[:, None, :] == 0, -torch.inf)
        return fits.softmax(dim=-1) @ self.value(keys)


class OntologyNetwork(nn.Module):
    """Three graph convolutions, H' = D^-½ (A + I) D^-½ H W, to (nodes, 32).

    On a complete graph one convolution makes all nodes equal; `residual` adds H back to stop that.
    """

    features: Tensor
    adjacency: Tensor

    def __init__(self, graph: Graph, *, residual: bool) -> None:
        super().__init__()
        loops = torch.eye(len(graph.edges))
        edges = torch.tensor(graph.edges, dtype=torch.float32) + loops
        scale = edges.sum(dim=1).rsqrt()
        self.register_buffer("adjacency", scale[:, None] * edges * scale + residual * loops)
        self.register_buffer("features", torch.tensor(graph.features, dtype=torch.float32))
        widths = (self.features.shape[1], *_GRAPH_WIDTHS)
        self.convolutions = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))
        hidden = (nn.Sequential(nn.ReLU(), nn.LayerNorm(w), nn.Dropout(0.1)) for w in widths[1:-1])
        self.afterwards = nn.ModuleList([*hidden, nn.Identity()])

    def forward(self) -> Tensor:
        nodes = self.features
        for convolution, after in zip(self.convolutions, self.afterwards, strict=True):
            nodes = after(convolution(self.adjacency @ nodes))
        return nodes


class BatchRenorm(nn.BatchNorm1d):
    """Batch norm whose output follows its running statistics in training too (Ioffe 2017).

    Our batches hold texts of one length, and length goes with class, so their own would mislead.
    """

    def forward(self, input: Tensor) -> Tensor:
        mean, variance = self.running_mean, self.running_var
        assert mean is not None
        assert variance is not None
        rows = input.float()
        if self.training and len(rows) > 1:
            own_variance, own_mean = torch.var_mean(rows, dim=0, correction=0)
            spread = (own_variance + self.eps).sqrt()
            # The same values, but gradients pass through the batch's statistics as in batch norm.
            rows = (rows - own_mean) / spread * spread.detach() + own_mean.detach()
            with torch.no_grad():
                mean.lerp_(own_mean, 0.1)
                variance.lerp_((rows - mean).square().mean(dim=0), 0.1)
        return (rows - mean) * (variance + self.eps).rsqrt() * self.weight + self.bias


class OtaNetwork(Classifier):
    """Each variant adds to the last: baseline, attention, and then the graph.

    As `published`, the graph's nodes are averaged, which cannot depend on the text. As `attended`,
    the text attends over them.
    """

    def __init__(
        self, encoder: PreTrainedModel, objective: Objective, graph: Graph, *, variant: str
    ) -> None:
        super().__init__(encoder, objective)
        self.attention = self.ontology = self.node_attention = None
        joined = self.width
        if variant != "baseline":
            self.attention = Attention(query_width=self.width, width=self.width)
        if variant in ("published", "attended"):
            self.ontology = OntologyNetwork(graph, residual=variant == "attended")
            joined += _GRAPH_WIDTHS[-1]
        if variant == "attended":
            self.node_attention = Attention(query_width=self.width, width=_GRAPH_WIDTHS[-1])
        first, second = max(joined // 2, 32), max(joined // 4, 32)
        self.head = nn.Sequential(
            nn.Dropout(0.3), nn.Linear(joined, first), BatchRenorm(first), nn.GELU(),
            nn.Dropout(0.2), nn.Linear(first, second), nn.LayerNorm(second), nn.GELU(),
            nn.Dropout(0.1), nn.Linear(second, len(graph.edges)),
        )  # fmt: skip

    def forward(self, ids: Tensor, mask: Tensor | None) -> Tensor:
        tokens = self.tokens(ids, mask)
        if self.attention:
            tokens = self.attention(tokens, tokens, mask)
        text = mean_of_tokens(tokens, mask)
        if self.ontology is None:
            return self.head(text)
        nodes = self.ontology()
        pooled = (
            self.node_attention(text, nodes)
            if self.node_attention
            else nodes.mean(dim=0).expand(text.shape[0], -1)
        )
        return self.head(torch.cat([text, pooled], dim=1))

    def merit(self, logits: Tensor, labels: Tensor) -> float | None:
        """The paper stops on F1."""
        if not self.objective.exclusive:
            return None
        chosen = nn.functional.one_hot(logits.argmax(dim=1), logits.shape[1])
        figures = class_figures(labels.cpu().numpy(), chosen.cpu().numpy(), (), exclusive=True)
        return float(figures["macro_f1"])


def fit(job: Job) -> Fitted:
    graph = read_ontology(job.options.ontology, job.task.outputs)
    if graph.unknown and job.options.chosen_variant in ("published", "attended"):
        job.say(f"The ontology lacks {', '.join(graph.unknown)}: each gets a default node.")
    encoder, tokenizer = job_encoder(job)
    objective = Objective(job.task, job.training.labels, smoothing=_LABEL_SMOOTHING)
    network = OtaNetwork(encoder, objective, graph, variant=job.options.chosen_variant)
    return tune(job, network, tokenizer, head_rate=3e-4).fitted(network)
