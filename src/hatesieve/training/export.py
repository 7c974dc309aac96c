"""Write a trained network into a model folder as int8 ONNX, and check that it still agrees."""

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
from hatesieve.text.steps import Preparer
from hatesieve.training.batches import Examples
from hatesieve.training.engine import predict
from hatesieve.training.networks import Network

# Mean differences in probability from PyTorch. Past these, the export is wrong, not just rounded.
_FLOAT_TOLERANCE, _INT8_TOLERANCE = 0.002, 0.03


def export_onnx(network: torch.nn.Module, path: Path) -> None:
    """Export for one unpadded text a call, which is how the runtime reads."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The tracer warns of every Python condition in an encoder.
        torch.onnx.export(
            network.eval(),
            (torch.ones((1, 8), dtype=torch.long),),
            path,
            input_names=["ids"],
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
) -> dict[str, float]:
    """Returns how far each export's probabilities are from PyTorch's on the `prepared` texts."""
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    no_labels = np.empty((len(prepared), 0), np.float32)
    examples = Examples.encode(Preparer(steps)(prepared), no_labels, tokenizer, max_tokens)
    expected = probabilities(predict(network, examples))
    differences = {}
    with tempfile.TemporaryDirectory() as scratch:
        full_precision = Path(scratch, NETWORK)
        export_onnx(network, full_precision)
        quantise(full_precision, folder / NETWORK)
        exports = (
            ("float32", full_precision, _FLOAT_TOLERANCE),
            ("int8", folder / NETWORK, _INT8_TOLERANCE),
        )
        for name, path, tolerance in exports:
            runtime = OnnxNetwork(path, folder / TOKENIZER, steps=steps, max_tokens=max_tokens)
            found = probabilities(runtime.logits(prepared, torch.get_num_threads()))
            differences[name] = round(float(np.abs(found - expected).mean()), 6)
            if differences[name] > tolerance:
                raise ModelError(
                    f"The {name} export differs from the trained network by {differences[name]}."
                )
    return differences
