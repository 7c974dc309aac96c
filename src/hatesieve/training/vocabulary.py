"""Shrink a multilingual encoder to the tokens that our languages use."""

import json
from collections.abc import Sequence

from tokenizers import Tokenizer
from torch import nn
from transformers import PreTrainedModel


def prune_vocabulary(
    encoder: PreTrainedModel, tokenizer: Tokenizer, texts: Sequence[str]
) -> Tokenizer:
    """Keep the tokens of `texts` and of their single characters, in a Unigram tokenizer.

    The encoder's embedding table is cut to match, and the texts tokenise exactly as before.
    """
    description = json.loads(tokenizer.to_str())
    pieces = description["model"]["vocab"]
    special = {token["id"] for token in description["added_tokens"]}
    characters = set("".join(texts)) | {"▁"}
    used = {
        token for encoding in tokenizer.encode_batch_fast(list(texts)) for token in encoding.ids
    }
    # Special tokens come first, so their ids survive; only the mask token, which is last, goes.
    leading = {token for token in special if token < len(special)}
    singles = {token for token, (piece, _) in enumerate(pieces) if piece in characters}
    kept = sorted(leading | singles | (used - special))
    description["model"]["vocab"] = [pieces[token] for token in kept]
    description["added_tokens"] = []  # Otherwise a text could spell out a special token.
    vectors = encoder.get_input_embeddings().weight.detach()[kept]
    encoder.set_input_embeddings(nn.Embedding.from_pretrained(vectors, freeze=False))
    encoder.config.vocab_size = len(kept)
    return Tokenizer.from_str(json.dumps(description))
