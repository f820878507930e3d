"""Linear layers in 8-bit integers, for processors without bfloat16. Wide ones run almost twice as fast as in fp32."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

_NARROWEST = 256  # below this, rounding the input costs more than the product saves
_LARGEST_WEIGHT = 80  # AVX2 sums two products in 16 bits, which 127 would overflow
_ZERO = 128
_HADAMARD = reduce(torch.kron, [torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / 2**0.5] * 6)
_packed = WeakIdKeyDictionary()


class Int8(TorchFunctionMode):
    """Within this context, wide linear layers are rounded. Their weights must never change.

    Each row of the input has its own scale, so no result depends on its batch. A network with a few huge activations
    needs `spread`, which rotates each 64 inputs and their weights alike, so that those few do not set the scale.
    """

    def __init__(self, *, spread: bool = False) -> None:
        super().__init__()
        self._spread = spread

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is F.linear and not kwargs and min(args[1].shape) >= _NARROWEST:
            return self._linear(*args)
        return func(*args, **kwargs or {})

    def _linear(self, given: Tensor, weights: Tensor, bias: Tensor | None = None) -> Tensor:
        if weights not in _packed:
            _packed[weights] = _pack(self._rows(weights))
        rows = self._rows(given)
        scales = _largest(rows) / (_ZERO - 1)
        rounded = torch.addcmul(torch.tensor(_ZERO + 0.5), rows, 1 / scales).to(torch.uint8)
        sums = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, _ZERO, *_packed[weights], None, 1.0, 0, torch.float32, "none", [], ""
        )
        result = sums.mul_(scales) if bias is None else torch.addcmul(bias, sums, scales, out=sums)
        return result.view(*given.shape[:-1], -1)

    def _rows(self, matrix: Tensor) -> Tensor:
        width = matrix.shape[-1]
        if self._spread and width % len(_HADAMARD) == 0:
            matrix = matrix.reshape(-1, len(_HADAMARD)) @ _HADAMARD
        return matrix.reshape(-1, width)


def _pack(weights: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    scales = _largest(weights) / _LARGEST_WEIGHT
    packed = torch.ops.onednn.qlinear_prepack((weights / scales).round().to(torch.int8), None)
    return packed, scales.flatten(), torch.zeros(len(weights), dtype=torch.int64)


def _largest(rows: Tensor) -> Tensor:
    return torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp(min=1e-9)
