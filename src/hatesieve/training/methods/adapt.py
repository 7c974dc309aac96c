"""A new head on the shipped model: linear in its embedding of a text, and in the text's n-grams.

The shipped network and sieve keep their weights, with the new outputs before their own.
"""

import shutil
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from hatesieve.detector import allowed_cores
from hatesieve.model.folder import NETWORK, SIEVE, TOKENIZER, ModelFolder
from hatesieve.model.network import OnnxNetwork
from hatesieve.training.job import Fitted, Job
from hatesieve.training.linear import Linear, NgramModel, fit_linear, out_of_fold_logits, regression
from hatesieve.training.sieve import stored_head, write_sieve
from hatesieve.training.task import Rows

_STRENGTHS = (0.003, 0.03, 0.3)
_TEXTS_PER_STEP, _EMBEDDING_SHARE = 100, 0.6


def _without_exit(base: ModelFolder) -> tuple[onnx.ModelProto, str]:
    """The shipped network, made to run its upper layers for every text; and its embedding's name.

    Its own logits stay as they were, since the early ones still replace them.
    """
    model = onnx.load(base.file(NETWORK))
    (fork,) = (node for node in model.graph.node if node.op_type == "If")
    fork.input[0] = "never"
    model.graph.initializer.append(numpy_helper.from_array(np.array(False), "never"))
    return model, fork.output[0]


def _save_with_output(model: onnx.ModelProto, name: str, path: Path) -> None:
    del model.graph.output[:]
    model.graph.output.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))
    onnx.save(model, path)


def _embeddings(job: Job, base: ModelFolder, rows: Rows) -> np.ndarray:
    path = job.folder / NETWORK
    _save_with_output(*_without_exit(base), path)
    runtime = OnnxNetwork(
        path, base.file(TOKENIZER), steps=job.network_steps, max_tokens=base.manifest.max_tokens
    )
    parts = []
    for start in range(0, len(rows), _TEXTS_PER_STEP):
        job.progress(_EMBEDDING_SHARE * start / len(rows))
        parts.append(runtime.logits(rows.texts[start : start + _TEXTS_PER_STEP], allowed_cores()))
    return np.vstack(parts)


def _fit_head(job: Job, rows: Rows, embeddings: np.ndarray) -> tuple[Linear, np.ndarray, float]:
    """The head, its out-of-fold logits, and the strength that those favoured."""
    mean, spread = embeddings.mean(axis=0), embeddings.std(axis=0) + 1e-3
    features, known = (embeddings - mean) / spread, ~np.isnan(rows.labels)
    trials = {s: out_of_fold_logits(job.task, features, rows, regression(s)) for s in _STRENGTHS}
    strength = min(
        trials,
        key=lambda s: (np.logaddexp(0, trials[s]) - rows.labels * trials[s])[known].mean(),
    )
    weights, bias = fit_linear(job.task, features, rows.labels, regression(strength))
    return (weights / spread, bias - weights @ (mean / spread)), trials[strength], strength


def _write_network(base: ModelFolder, head: Linear, path: Path) -> None:
    model, embedding = _without_exit(base)
    constants: dict[str, np.ndarray] = {
        "own_weights": head[0].T.astype(np.float32),
        "own_bias": head[1].astype(np.float32),
        "base_columns": np.arange(len(base.manifest.scores), dtype=np.int64),
    }
    model.graph.initializer.extend(numpy_helper.from_array(v, n) for n, v in constants.items())
    model.graph.node.extend(
        [
            helper.make_node("Gemm", [embedding, "own_weights", "own_bias"], ["own"]),
            helper.make_node("Gather", ["logits", "base_columns"], ["base"], axis=1),
            helper.make_node("Concat", ["own", "base"], ["all_logits"], axis=1),
        ]
    )
    _save_with_output(model, "all_logits", path)


def fit(job: Job) -> Fitted:
    base, rows = ModelFolder(), job.training + job.validation
    head, head_logits, strength = _fit_head(job, rows, _embeddings(job, base, rows))
    _write_network(base, head, job.folder / NETWORK)
    shutil.copyfile(base.file(TOKENIZER), job.folder / TOKENIZER)
    job.progress(0.75)

    ngrams = NgramModel(job.task, rows)
    own = stored_head(ngrams.weights, ngrams.bias)
    with np.load(base.file(SIEVE)) as shipped:
        both = {part: np.concatenate([own[part], shipped[f"scores_{part}"]]) for part in own}
    write_sieve(job.folder / SIEVE, scores=both)
    details = {
        "encoder": base.manifest.name,
        "parameters": int(np.count_nonzero(head[0]) + np.count_nonzero(ngrams.weights)),
        "choices": {"inverse regularisation": strength},
    }
    return Fitted(
        logits={"network": head_logits, "sieve": ngrams.out_of_fold_logits()},
        labels=rows.labels,
        details=details,
        max_tokens=base.manifest.max_tokens,
        base=base.manifest,
    )
