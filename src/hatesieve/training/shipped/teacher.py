"""The English teacher: RoBERTa, fine-tuned on our mix, labels rows for the small model to learn."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from random import Random
from typing import Any

import torch

from hatesieve.detector import allowed_cores
from hatesieve.model.folder import NETWORK, TOKENIZER
from hatesieve.model.network import OnnxNetwork
from hatesieve.model.scorer import probabilities
from hatesieve.text.steps import Preparer
from hatesieve.training.batches import Examples
from hatesieve.training.engine import Progress, Settings, train
from hatesieve.training.export import export_network
from hatesieve.training.networks import MultiLabelNetwork, load_encoder
from hatesieve.training.shipped.edits import Editor
from hatesieve.training.shipped.groups import GROUPS
from hatesieve.training.shipped.mix import PLANS, draw_mix
from hatesieve.training.shipped.samples import (
    EDITED,
    Sample,
    label_array,
    target_labels,
    without_test_texts,
)
from hatesieve.training.shipped.stored_scores import read_scores, write_scores

TEACHER = "FacebookAI/roberta-base"
SCORES_FILE = Path(__file__).with_name("teacher_scores.npz")
_SETTINGS = Settings(epochs=1, learning_rate=5e-5, tokens_per_batch=640, checks_per_epoch=3)
_NAMES = ("hate", "offensive")
_FROZEN_LAYERS, _MAX_TOKENS, _VALIDATION_ROWS = 4, 96, 400
_STUDENT_SHARE = 0.3
_PLAN = PLANS["lessons"]


def _teacher_input(texts: Sequence[str]) -> list[str]:
    """RoBERTa's tokens hold the space before a word, so the first word needs one too."""
    return [f" {text}" for text in Preparer(["emoji", "squeeze"])(texts)]


def lessons(training: Sequence[Sample]) -> list[Sample]:
    """The rows for the teacher to label: some of each corpus, and edited sentences."""
    random = Random(_PLAN["seed"])
    rows = []
    for name, (count, _) in _PLAN["corpora"].items():
        pool = [s for s in training if s.corpus == name and len(s.text) <= _PLAN["longest"]]
        # What names no group and is not called hate is seldom in doubt.
        doubtful = [s for s in pool if s.is_hate or GROUPS["en"].targets_in(s.text)]
        rows += random.sample(doubtful, min(count, len(doubtful)))
    editor = Editor(training, random)
    edits = (getattr(editor, kind)() for kind, n in _PLAN["edits"].items() for _ in range(n))
    known = {sample.text for sample in training}
    return rows + [Sample(t, EDITED, "en", {}) for t in dict.fromkeys(edits) if t not in known]


def train_teacher(
    training: Sequence[Sample],
    validation: Sequence[Sample],
    work: Path,
    report: Callable[[Progress], None],
) -> OnnxNetwork:
    torch.manual_seed(_SETTINGS.seed)
    encoder, tokenizer = load_encoder(
        TEACHER, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
    )
    encoder.embeddings.requires_grad_(False)
    encoder.encoder.layer[:_FROZEN_LAYERS].requires_grad_(False)
    network = MultiLabelNetwork(encoder, loss_weights=(1.0, 0.3))
    short = [s for s in validation if s.corpus == "dynahate" and len(s.text) <= 120]
    watched = Random(0).sample(short, _VALIDATION_ROWS)
    mix, checks = (
        Examples.encode(
            _teacher_input([s.text for s in rows]), label_array(rows)[:, :2], tokenizer, _MAX_TOKENS
        )
        for rows in (draw_mix(training, "teacher"), watched)
    )
    train(network, mix, checks, _SETTINGS, checkpoint=work / "checkpoint.pt", report=report)

    sample = _teacher_input([s.text for s in watched[:100]])
    # RoBERTa loses more to int8 than the small model does, but labels twice as fast.
    reading: dict[str, Any] = {"steps": (), "max_tokens": _MAX_TOKENS}
    export_network(network, tokenizer, work, prepared=sample, int8_tolerance=0.05, **reading)
    return OnnxNetwork(work / NETWORK, work / TOKENIZER, **reading)


def store_scores(training: Sequence[Sample], teacher: OnnxNetwork, student: OnnxNetwork) -> None:
    """The student has a say on the edited sentences: together they rank better than either."""
    rows = lessons(training)
    texts, edited = [row.text for row in rows], [row.corpus == EDITED for row in rows]
    logits = teacher.logits(_teacher_input(texts), allowed_cores())
    own = student.logits(list(compress(texts, edited)), allowed_cores())[:, : len(_NAMES)]
    logits[edited] += _STUDENT_SHARE * (own - logits[edited])
    write_scores(SCORES_FILE, texts, probabilities(logits))


def _relabelled(sample: Sample, scores: dict[str, float]) -> Sample:
    """The teacher's `hate`, weighed with the corpus's own as far as that fits our definition."""
    trust = _PLAN["corpora"][sample.corpus][1] if "hate" in sample.labels else 0.0
    hate = trust * sample.labels.get("hate", 0.0) + (1 - trust) * scores["hate"]
    named = GROUPS["en"].targets_in(sample.text)
    targets = target_labels(named) if hate >= 0.5 and len(named) == 1 else {}
    # A corpus of hate calls its hate offensive; that goes when the hate does.
    own = {} if sample.is_hate else sample.labels
    offensive = max(hate, own.get("offensive", scores["offensive"]))
    labels = targets | sample.labels | {"hate": hate, "offensive": offensive}
    return replace(sample, labels=labels, taught=True)


def with_lessons(training: Sequence[Sample]) -> list[Sample]:
    """The training rows, relabelled where the teacher read them, and the edited sentences."""
    rows = lessons(training)
    found = read_scores(SCORES_FILE, [row.text for row in rows], _NAMES)
    taught = {
        (row.corpus, row.text): _relabelled(row, scores)
        for row, scores in zip(rows, found, strict=True)
        if scores
    }
    return [taught.pop((s.corpus, s.text), s) for s in training] + without_test_texts(
        list(taught.values())
    )
