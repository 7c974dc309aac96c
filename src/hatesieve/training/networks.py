"""Load any Hugging Face encoder, and put a head with several independent scores on it."""

from collections.abc import Sequence
from contextlib import ExitStack

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer, PreTrainedModel
from transformers import logging as transformers_logging

from hatesieve.errors import InputError, ModelError

# About that of BERT's outputs, for which the papers' heads were made.
_USUAL_SPREAD = 0.5


def load_encoder(name: str, **config: float) -> tuple[PreTrainedModel, Tokenizer]:
    """An encoder by hub name or folder; `config` overrides its configuration."""
    # Transformers would otherwise draw a bar, and list each layer that it left out or made anew.
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        # Eager attention is the faster one for short texts on a processor, and it exports cleanly.
        encoder = AutoModel.from_pretrained(
            name, attn_implementation="eager", dtype=torch.float32, **config
        )
        tokenizer: Tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer
    except (OSError, ValueError, AttributeError) as error:
        cause = str(error).partition("\n")[0]
        raise ModelError(
            f"Cannot load the encoder {name}. Name one that the hub or a folder has. {cause}"
        ) from error
    if encoder.config.is_encoder_decoder:
        encoder = encoder.get_encoder()
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return encoder, tokenizer


def freeze_lower_layers(encoder: PreTrainedModel, count: int) -> None:
    """Train only the layers above the lowest `count`, below which no gradient is then computed."""
    depth = encoder.config.num_hidden_layers
    stacks = [m for m in encoder.modules() if isinstance(m, nn.ModuleList) and len(m) == depth]
    if not stacks:
        raise InputError(f"{encoder.name_or_path} has no separate layers for --frozen-layers.")
    if count >= depth:
        raise InputError(
            f"{encoder.name_or_path} has {depth} layers. Freeze fewer, or use --freeze-encoder."
        )
    encoder.requires_grad_(False)
    stacks[0][count:].requires_grad_(True)


@torch.no_grad()
def standardise_outputs(encoder: PreTrainedModel, ids: Tensor, mask: Tensor) -> None:
    """Rescale the encoder's last layer norm, so that on these tokens every dimension varies alike.

    XLM-R's vary by 0.07 beside one that stays near 18, which a new layer would take as its bias.
    An encoder stays as it is unless it ends in a layer norm of its own that is being trained.
    """
    if not any(weight.requires_grad for weight in encoder.parameters()):
        return
    calls: list[tuple[nn.LayerNorm, Tensor]] = []
    with ExitStack() as hooks:
        for norm in encoder.modules():
            if isinstance(norm, nn.LayerNorm):
                hook = norm.register_forward_hook(lambda own, _, out: calls.append((own, out)))
                hooks.enter_context(hook)
        tokens = encoder.eval()(input_ids=ids, attention_mask=mask).last_hidden_state
    if not calls:
        return
    last, output = calls.pop()
    shared = any(norm is last for norm, _ in calls)
    if shared or last.bias is None or not (last.bias.requires_grad and output.equal(tokens)):
        return
    spread, mean = torch.std_mean(tokens[mask == 1], dim=0)
    scale = _USUAL_SPREAD / spread.clamp(min=0.01)
    last.weight.mul_(scale)
    last.bias.sub_(mean).mul_(scale)


class Network(nn.Module):
    """What the engine trains: (batch, tokens) ids and mask in, (batch, outputs) logits out."""

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        """The loss summed over the rows. A NaN label must add nothing."""
        raise NotImplementedError

    def validation_loss(self, logits: Tensor, labels: Tensor) -> float:
        """The engine keeps the weights for which this is lowest."""
        return self.loss(logits, labels).item() / len(labels)


def mean_of_tokens(tokens: Tensor, mask: Tensor | None) -> Tensor:
    """(batch, tokens, width) to (batch, width). Without a mask, there is no padding."""
    if mask is None:
        return tokens.mean(dim=1)
    return (tokens * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


class MultiLabelNetwork(Network):
    """The mean of an encoder's token vectors, then a linear layer with a sigmoid an output."""

    loss_weights: Tensor

    def __init__(self, encoder: PreTrainedModel, *, loss_weights: Sequence[float]) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = nn.Linear(encoder.config.hidden_size, len(loss_weights))
        self.register_buffer("loss_weights", torch.tensor(loss_weights), persistent=False)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        tokens = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        return self.head(mean_of_tokens(tokens, mask))

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        weights = self.loss_weights * ~labels.isnan()
        return nn.functional.binary_cross_entropy_with_logits(
            logits, labels.nan_to_num(), weight=weights, reduction="sum"
        )
