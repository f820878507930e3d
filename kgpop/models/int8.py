"""Linear layers in 8-bit integers, for processors without bfloat16. Wide ones run almost twice as fast as in fp32."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

_NARROWEST = 128  # below this, rounding costs more precision than the product saves time
_LARGEST_WEIGHT = 64  # AVX2 sums two products in 16 bits, which more would overflow
_TRAILER = 8  # the bytes after a rounded row, which hold its step and its lowest value
_HADAMARD = reduce(torch.kron, [torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / 2**0.5] * 5)
_packed = WeakIdKeyDictionary()


class Int8(TorchFunctionMode):
    """Within this context, wide linear layers are rounded. Their weights and inputs must not be changed in place.

    Each row of the input has its own scale, so no result depends on its batch. A network with a few huge activations
    needs `spread`, which rotates each 32 inputs and their weights alike, so that those few do not set the scale.
    """

    def __init__(self, *, spread: bool = False) -> None:
        super().__init__()
        self._spread = spread
        self._last: tuple[Tensor, Tensor] | None = None  # queries, keys and values are made from one input

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is F.linear and not kwargs and min(args[1].shape) >= _NARROWEST:
            return self._linear(*args)
        return func(*args, **kwargs or {})

    def _linear(self, given: Tensor, weights: Tensor, bias: Tensor | None = None) -> Tensor:
        if weights not in _packed:
            _packed[weights] = _pack(self._rows(weights), bias)
        if self._last is None or self._last[0] is not given:
            self._last = given, torch.ops.quantized.embedding_bag_byte_prepack(self._rows(given))
        rounded, (*packed, totals, bias) = self._last[1], _packed[weights]
        step, lowest = rounded[:, -_TRAILER:].contiguous().view(torch.float32).split(1, 1)
        sums = torch.ops.onednn.qlinear_pointwise(rounded, 1.0, 0, *packed, None, 1.0, 0, torch.float32, "none", [], "")
        return torch.addcmul(bias, sums, step, out=sums).addcmul_(lowest, totals).view(*given.shape[:-1], -1)

    def _rows(self, matrix: Tensor) -> Tensor:
        width = matrix.shape[-1]
        if self._spread and width % len(_HADAMARD) == 0:
            matrix = F.linear(matrix.reshape(-1, len(_HADAMARD)), _HADAMARD)  # it is symmetric; `@` is far slower
        return matrix.reshape(-1, width).contiguous()


def _pack(weights: Tensor, bias: Tensor | None) -> tuple[Tensor, ...]:
    """The rounded weights, with zeros for an input's trailer; their scales, zero points and totals; and the bias."""
    scales = weights.abs().amax(1).clamp(min=1e-9) / _LARGEST_WEIGHT
    rounded = (weights / scales[:, None]).round()
    packed = torch.ops.onednn.qlinear_prepack(F.pad(rounded, (0, _TRAILER)).to(torch.int8), None)
    zeros = torch.zeros_like(scales)
    return packed, scales, zeros.long(), rounded.sum(1) * scales, zeros if bias is None else bias
