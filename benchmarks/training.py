"""`engine`: our loop beside a plain one. `adapt`: its time. `methods`: all on one corpus."""

import csv
import json
import sys
import tempfile
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from measuring import hatesieve, save, seconds, seconds_and_megabytes

from hatesieve.corpora import corpus
from hatesieve.papers.ota import STEPS, sosnet
from hatesieve.text.steps import Preparer
from hatesieve.training import train
from hatesieve.training.batches import Examples
from hatesieve.training.engine import Settings
from hatesieve.training.engine import train as run_engine
from hatesieve.training.methods.layers import Objective
from hatesieve.training.methods.ontology import read_ontology
from hatesieve.training.methods.ota import OtaNetwork
from hatesieve.training.networks import load_encoder
from hatesieve.training.options import METHODS
from hatesieve.training.splitting import sampled

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
ROWS, PLAIN_ROWS, BATCH, TOKENS = 1600, 320, 16, 128


def engine(work: Path) -> dict[str, Any]:
    """Paper 1's text preparation, network and batch size, in rows a second."""
    task, rows = sosnet()
    rows = sampled(rows, ROWS)
    encoder, tokenizer = load_encoder(SMALL)
    graph, objective = read_ontology(None, task.outputs), Objective(task, rows.labels)
    network = OtaNetwork(encoder, objective, graph, variant="published")
    examples = Examples.encode(Preparer(STEPS)(rows.texts), rows.labels, tokenizer, TOKENS)

    def plain_loop() -> None:
        optimiser = torch.optim.AdamW(network.train().parameters(), 1e-5, weight_decay=1e-5)
        for start in range(0, PLAIN_ROWS, BATCH):
            own = list(range(start, start + BATCH))
            ids, mask = (
                torch.nn.functional.pad(part, (0, TOKENS - part.shape[1]))
                for part in examples.inputs(own, torch.device("cpu"))
            )
            network.loss(network(ids, mask), torch.from_numpy(rows.labels[own])).backward()
            optimiser.step()
            optimiser.zero_grad()

    plain = PLAIN_ROWS / seconds(plain_loop)
    settings = Settings(epochs=1, tokens_per_batch=BATCH * TOKENS, most_rows_per_batch=BATCH)
    few = Examples(examples.token_ids[:BATCH], rows.labels[:BATCH])

    def ours(checkpoint: str) -> dict[str, float]:
        rate = ROWS / seconds(
            lambda: run_engine(network, examples, few, settings, checkpoint=work / checkpoint)
        )
        return {"rows a second": round(rate, 1), "ratio": round(rate / plain, 2)}

    results = {"plain": round(plain, 1), "engine": ours("default.pt")}
    with patch("hatesieve.training.engine._has_bfloat16", return_value=False):
        return results | {"engine in float32": ours("float32.pt")}


def adapt(work: Path) -> dict[str, Any]:
    """The whole command on SOSNet's rows, start-up included."""
    task, rows = sosnet()
    results = {}
    for count in (800, 5000):
        own, table, folder = sampled(rows, count), work / f"{count}.csv", work / str(count)
        kinds = (task.outputs[at] for at in own.labels.argmax(axis=1))
        with table.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("text", "kind"), *zip(own.texts, kinds, strict=True)])
        taken, megabytes = seconds_and_megabytes(
            hatesieve("train", table, "--label", "kind", "-o", folder)
        )
        result = json.loads((folder / "manifest.json").read_bytes())["training"]
        results[count] = {"seconds": round(taken, 1), "megabytes": megabytes, **scores(result)}
    return results


def scores(result: dict[str, Any]) -> dict[str, Any]:
    return {key: result[key]["macro_f1"] for key in ("figures", "baseline")} | {
        "difference": result["difference"]
    }


def methods(work: Path, count: int = 3000) -> dict[str, Any]:
    """Two epochs on some of HatEval's training rows, which the shipped model never saw."""
    rows = corpus("hateval").read("train")[::3][:count]
    data = {"text": [row.text for row in rows], "hate": [row.labels["hate"] for row in rows]}
    results = {}
    for name, method in METHODS.items():
        choices = {"encoder": SMALL, "epochs": 2} if method.encoder else {}
        result = train(data, work / name, label="hate", method=name, **choices)
        results[name] = {
            "seconds": result["seconds"],
            "test rows": result["test_rows"],
            **scores(result),
        }
    return results


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        part = {"engine": engine, "adapt": adapt, "methods": methods}[sys.argv[1]]
        save(f"training_{sys.argv[1]}", part(Path(scratch)))
