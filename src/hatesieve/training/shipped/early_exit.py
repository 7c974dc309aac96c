"""A second head on a lower layer, so that plainly harmless text can leave the transformer there."""

from copy import deepcopy
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor

from hatesieve.model.network import EXIT_BELOW
from hatesieve.training.networks import MultiLabelNetwork, Network, mean_of_tokens

_EARLY_LOSS_WEIGHT = 0.25


class EarlyExitNetwork(Network):
    """Gives the whole network's logits, and after them those of the early head."""

    def __init__(self, whole: MultiLabelNetwork, layer: int) -> None:
        super().__init__()
        self.whole, self.early_head, self._layer = whole, deepcopy(whole.head), layer

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        layers = self.whole.encoder(
            input_ids=ids, attention_mask=mask, output_hidden_states=True
        ).hidden_states
        final = self.whole.head(mean_of_tokens(layers[-1], mask))
        return torch.cat([final, self.early_head(mean_of_tokens(layers[self._layer], mask))], dim=1)

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        final, early = logits.chunk(2, dim=1)
        # The early head stands in for the final one, so it learns that one's scores.
        imitation = self.whole.loss(early, final.detach().sigmoid())
        return self.whole.loss(final, labels) + _EARLY_LOSS_WEIGHT * imitation


def _sources(graph: onnx.GraphProto, value: str) -> set[str]:
    """The value, and all that it is computed from."""
    needed = {value}
    for node in reversed(graph.node):
        if needed.intersection(node.output):
            needed.update(node.input, node.output)
    return needed


def _branch(name: str, nodes: list[NodeProto], weights: list[TensorProto]) -> onnx.GraphProto:
    result = helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, None)
    return helper.make_graph(nodes, name, [], [result], weights)


def add_exit(path: Path) -> None:
    """Rewrite an exported `EarlyExitNetwork` to give one set of logits.

    They are the early head's if its first ones are all below the new input, and then the upper
    layers do not run.
    """
    model = onnx.load(path)
    graph = model.graph
    *nodes, joining = graph.node
    final, early = joining.input
    early_part = _sources(graph, early)
    means = (node for node in nodes if node.op_type == "ReduceMean")
    mean, early_mean = sorted(means, key=lambda node: node.output[0] in early_part)
    embedding = mean.output[0]
    upper_part = _sources(graph, embedding) - early_part
    lower, upper = ([n for n in nodes if n.output[0] in part] for part in (early_part, upper_part))
    head = [node for node in nodes if node.output[0] not in early_part | upper_part]
    mean.output[0] = "upper_mean"
    unused = helper.make_node("Identity", early_mean.output, ["early_mean"])
    deciding = [
        helper.make_node("Shape", [EXIT_BELOW], ["limit_count"]),
        helper.make_node("Slice", [early, "first_column", "limit_count", "columns"], ["watched"]),
        helper.make_node("Sub", ["watched", EXIT_BELOW], ["excesses"]),
        helper.make_node("ReduceMax", ["excesses"], ["excess"], keepdims=0),
        helper.make_node("Less", ["excess", "no_excess"], ["leaves"]),
        helper.make_node(
            "If",
            ["leaves"],
            [embedding],
            then_branch=_branch("exit", [unused], []),
            else_branch=_branch(
                "upper", upper, [w for w in graph.initializer if w.name in upper_part]
            ),
        ),
    ]
    constants = {
        "first_column": np.array([0]),
        "columns": np.array([1]),
        "no_excess": np.array(0, np.float32),
    }
    model.graph.CopyFrom(
        helper.make_graph(
            [
                *lower,
                *deciding,
                *head,
                helper.make_node("Where", ["leaves", early, final], ["logits"]),
            ],
            graph.name,
            [
                *graph.input,
                helper.make_tensor_value_info(EXIT_BELOW, TensorProto.FLOAT, ["limits"]),
            ],
            [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, "outputs"])],
            [w for w in graph.initializer if w.name not in upper_part]
            + [numpy_helper.from_array(value, name) for name, value in constants.items()],
        )
    )
    onnx.save(model, path)
