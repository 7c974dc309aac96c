"""Draw the rows that the transformer trains on, in the proportions of `mix.toml`."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import cycle, islice
from random import Random
from tomllib import loads

import numpy as np

from hatesieve.corpora import EVERYDAY
from hatesieve.detector import allowed_cores
from hatesieve.model.network import OnnxNetwork
from hatesieve.model.scorer import probabilities
from hatesieve.training.shipped.derived import Deriver, disguised
from hatesieve.training.shipped.samples import Sample, normalised, without_test_texts

PLANS = loads((files(__package__) / "mix.toml").read_text("utf-8"))
_DISGUISED_SHARE_OF_REPEATS = 0.3


def _drawn(
    pool: list[Sample], count: int, derivers: dict[str, Deriver], random: Random
) -> Iterator[Sample]:
    random.shuffle(pool)
    # The rows that a teacher scored carry more labels, so they go first.
    pool.sort(key=lambda sample: not sample.taught)
    for index, sample in enumerate(islice(cycle(pool), count)):
        repeat, deriver = index >= len(pool), derivers[sample.language]
        if repeat and deriver.can_swap(sample):
            yield deriver.with_other_group(sample)
        elif repeat and random.random() < _DISGUISED_SHARE_OF_REPEATS:
            yield disguised(sample, random)
        else:
            yield sample


def _hardest(rows: list[Sample], count: int, student: OnnxNetwork) -> list[Sample]:
    """Reading a row costs an eighth of learning from it, and most harmless rows teach nothing."""
    texts = [row.text for row in normalised(rows)]
    hate = probabilities(student.logits(texts, allowed_cores()))[:, 0]
    errors = np.abs(hate - [row.labels["hate"] for row in rows])
    return [rows[at] for at in np.argsort(-errors, kind="stable")[:count]]


def draw_mix(
    samples: Sequence[Sample], name: str, student: OnnxNetwork | None = None
) -> list[Sample]:
    """The rows of the pass that has this name. A `student` chooses the plan's hardest rows."""
    plan = PLANS[name]
    random = Random(plan["seed"])
    derivers = {language: Deriver(samples, language, random) for language in EVERYDAY}
    samples = [sample for sample in samples if len(sample.text) <= plan["longest"]]
    mix: list[Sample] = []
    for corpus, counts in plan["corpora"].items():
        for hate, count in zip((True, False), counts, strict=True):
            pool = [s for s in samples if s.corpus == corpus and s.is_hate is hate]
            mix += _drawn(pool, count, derivers, random)
    for kind, counts in plan["derived"].items():
        for deriver, count in zip(derivers.values(), counts, strict=True):
            mix += [getattr(deriver, kind)() for _ in range(count)]
    if student:
        for kind, (read, kept) in plan["hardest"].items():
            mix += _hardest([getattr(derivers["en"], kind)() for _ in range(read)], kept, student)
    # Harmless rows are disguised as often as hateful ones, or disguise itself would mean hate.
    mix = [disguised(s, random) if random.random() < plan["disguised"] else s for s in mix]
    return without_test_texts(normalised(mix))
