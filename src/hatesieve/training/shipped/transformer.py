"""Train the shipped transformer: the lower layers of a multilingual MiniLM, on the mix."""

from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

import torch
from tokenizers import Tokenizer

from hatesieve.text.lexicon import words
from hatesieve.text.steps import Preparer
from hatesieve.training.batches import Examples
from hatesieve.training.engine import Progress, Settings, train
from hatesieve.training.networks import MultiLabelNetwork, Network, load_encoder
from hatesieve.training.shipped.samples import MINOR_SCORES, TARGETS, Sample, label_array
from hatesieve.training.vocabulary import prune_vocabulary

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYERS, EXIT_LAYER = 8, 3
NETWORK_STEPS = ("spelling", "emoji", "squeeze")
MAX_TOKENS = 128
# By pass, in order. `mix.toml` gives each pass's rows.
PASSES = {
    "broad": Settings(epochs=1, learning_rate=1.2e-4, checks_per_epoch=8),
    "taught": Settings(epochs=1, learning_rate=1e-4, warmup_share=0.03),
    "focused": Settings(epochs=1, learning_rate=8e-5, warmup_share=0.03),
}
_LOSS_WEIGHTS = (1.0, 0.6, *[0.3] * len(MINOR_SCORES), *[0.15] * len(TARGETS))
_VALIDATION_ROWS = 2500
_prepare = Preparer(NETWORK_STEPS)


def _examples(samples: Sequence[Sample], tokenizer: Tokenizer) -> Examples:
    texts = _prepare([sample.text for sample in samples])
    return Examples.encode(texts, label_array(samples), tokenizer, MAX_TOKENS)


def untrained_transformer(mix: Sequence[Sample]) -> tuple[MultiLabelNetwork, Tokenizer]:
    torch.manual_seed(0)
    # Most rows are seen once, so dropout would only cost time.
    encoder, tokenizer = load_encoder(
        ENCODER, num_hidden_layers=LAYERS, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
    )
    tokenizer = prune_vocabulary(encoder, tokenizer, [*_prepare([s.text for s in mix]), *words()])
    return MultiLabelNetwork(encoder, loss_weights=_LOSS_WEIGHTS), tokenizer


def train_pass(
    network: Network,
    tokenizer: Tokenizer,
    name: str,
    mix: Sequence[Sample],
    validation: Sequence[Sample],
    *,
    work: Path,
    report: Callable[[Progress], None],
) -> None:
    # Validation follows the mix, so that the large everyday corpora do not decide when to stop.
    by_corpus: dict[str, list[Sample]] = {}
    for sample in validation:
        by_corpus.setdefault(sample.corpus, []).append(sample)
    random = Random(0)
    names = random.sample([s.corpus for s in mix if s.corpus in by_corpus], _VALIDATION_ROWS)
    watched = [random.choice(by_corpus[name]) for name in names]
    train(
        network,
        _examples(mix, tokenizer),
        _examples(watched, tokenizer),
        PASSES[name],
        checkpoint=work / f"{name}.pt",
        report=report,
    )
