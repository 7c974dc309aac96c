"""Write a trained network into a model folder as ONNX, and check that it still agrees."""

import logging
import os
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer

from hatesieve.errors import ModelError
from hatesieve.model.folder import NETWORK, TOKENIZER
from hatesieve.model.network import OnnxNetwork
from hatesieve.model.scorer import probabilities
from hatesieve.model.topics import Topics
from hatesieve.text.steps import Preparer
from hatesieve.training.batches import Examples
from hatesieve.training.engine import predict
from hatesieve.training.networks import Network

# A mean difference in probability from PyTorch. Past this, the export is wrong, not just rounded.
_FLOAT_TOLERANCE = 0.002


class _Unpadded(torch.nn.Module):
    """A network as the runtime calls it: one text a call, and so no mask."""

    def __init__(self, network: torch.nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: torch.Tensor, *topics: torch.Tensor) -> torch.Tensor:
        return self.network(ids, None, *topics)


def export_onnx(network: torch.nn.Module, path: Path, topics: Topics | None = None) -> None:
    inputs = {"ids": torch.ones((1, 8), dtype=torch.long)}
    if topics:
        inputs["topics"] = torch.from_numpy(topics("")[None])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The tracer warns of every Python condition in an encoder.
        torch.onnx.export(
            _Unpadded(network).eval(),
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=["logits"],
            dynamic_axes={"ids": {1: "tokens"}},
            opset_version=17,
            dynamo=False,
        )


def quantise(source: Path, target: Path) -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from onnxruntime.quantization import QuantType, quantize_dynamic

    logging.disable(logging.WARNING)  # The quantiser advises on the root logger.
    try:
        # Seven-bit weights cannot saturate on x86 processors without VNNI.
        quantize_dynamic(
            source, target, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True
        )
    finally:
        logging.disable(logging.NOTSET)


def export_network(
    network: Network,
    tokenizer: Tokenizer,
    folder: Path,
    *,
    prepared: Sequence[str],
    steps: Sequence[str],
    max_tokens: int,
    topics: Topics | None = None,
    int8_tolerance: float = 0.03,
) -> dict[str, float]:
    """Returns how far each export's probabilities are from PyTorch's on the `prepared` texts.

    The folder gets the int8 export, or the float32 one if int8 is further off than the tolerance.
    """
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    # Training cuts a long text short and the runtime does not, so only short ones can agree.
    texts = [text[:max_tokens] for text in Preparer(steps)(prepared)]
    texts = [t for t in texts if 0 < len(tokenizer.encode(t).ids) <= max_tokens] or ["text"]
    no_labels = np.empty((len(texts), 0), np.float32)
    examples = Examples.encode(texts, no_labels, tokenizer, max_tokens, topics)
    expected = probabilities(predict(network, examples, exact=True))

    def difference(path: Path) -> float:
        runtime = OnnxNetwork(
            path, folder / TOKENIZER, steps=(), max_tokens=max_tokens, topics=topics
        )
        found = probabilities(runtime.logits(texts, torch.get_num_threads()))
        return round(float(np.abs(found - expected).mean()), 6)

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        full_precision = Path(scratch, NETWORK)
        export_onnx(network, full_precision, topics)
        quantise(full_precision, folder / NETWORK)
        differences = {"float32": difference(full_precision), "int8": difference(folder / NETWORK)}
        if differences["float32"] > _FLOAT_TOLERANCE:
            raise ModelError(f"The export differs from the trained network by {differences}.")
        if differences["int8"] > int8_tolerance:
            full_precision.replace(folder / NETWORK)
    return differences
