"""Dropout for a processor, where PyTorch's own random numbers can take a tenth of a step."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

_LEVELS = 2**16


class QuickDropout(TorchFunctionMode):
    """Within this, dropout draws sixteen bits a value. As a mode, it reaches into any encoder."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self._bits = np.random.PCG64(seed)

    def _dropout(
        self, input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False
    ) -> Tensor:
        if inplace or not (training and 0 < p < 1 and input.is_cpu):
            return nn.functional.dropout(input, p, training, inplace)
        count = input.numel()
        draws = self._bits.random_raw(-(-count // 4)).view(np.uint16)[:count]
        factors = (draws >= round(p * _LEVELS)) * np.float32(1 / (1 - p))
        return (input * torch.from_numpy(factors).view(input.shape)).to(input.dtype)

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        chosen = self._dropout if func is nn.functional.dropout else func
        return chosen(*args, **(kwargs or {}))
