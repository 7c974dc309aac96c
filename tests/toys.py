"""A tiny encoder, and rows whose labels are told by single words."""

import random

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

WORDS = ["the", "cat", "dog", "runs", "sits", "sour", "loud"]
SIZES = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 32}


def save_encoder(folder, family="bert", layers=1):
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁unused", *(f"▁{word}" for word in WORDS)]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    tokenizer.add_special_tokens(pieces[:4])
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    config = AutoConfig.for_model(
        family, vocab_size=len(pieces), pad_token_id=1, num_hidden_layers=layers, **SIZES
    )
    AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)


def toy_table(count=300, seed=0):
    """`kind` has three classes and `verdict` two; `sour` is a yes only where `rude` is."""
    chance = random.Random(seed)
    kinds = chance.choices(["sour", "loud", ""], [1, 1, 2], k=count)
    texts = []
    for kind in kinds:
        words = [*chance.choices(WORDS[:5], k=chance.randint(3, 7)), kind]
        texts.append(" ".join(chance.sample(words, len(words))).strip())
    return {
        "text": texts,
        "kind": [kind.title() or "fine" for kind in kinds],
        "verdict": ["Remove" if kind == "sour" else "keep" for kind in kinds],
        "sour": [int(kind == "sour") for kind in kinds],
        "rude": ["yes" if kind else "no" for kind in kinds],
    }
