"""Narrow the encoder to the attention heads and feed-forward neurons that the user's sentences need."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from kgpop.errors import InputError
from kgpop.models.device import Device
from kgpop.reader.network import Reader, bert_layers
from kgpop.reader.passages import Passages

_PASSAGES = 2500


@torch.no_grad()
def prune(reader: Reader, passages: Passages, device: Device, *, heads: int, neurons: int) -> None:
    """Keep the heads and neurons that best predict each step's output on some passages, and refit them to it.

    A count of 0 keeps all. The steps go in turn, so that each is fitted to what the pruned ones before it give.
    """
    if not (layers := bert_layers(reader.to(device.name).encoder)):
        raise InputError("Only an encoder like BERT can be pruned. Set encoder_heads and encoder_neurons to 0.")
    drawn = np.unique(np.linspace(0, len(passages.widths) - 1, _PASSAGES).astype(int))

    def given_to(second: nn.Linear) -> Iterator[Tensor]:
        seen: list[Tensor] = []
        with second.register_forward_pre_hook(lambda _, given: seen.append(given[0])):
            for rows in passages.batches(drawn, device):
                reader(batch := passages.batch(rows)[0], Device(device.name))
                values = seen.pop()
                yield values[device.tensor(batch.real)] if values.dim() == 3 else values  # else the mentions alone

    for layer in layers:
        for (firsts, second, size), count in zip(_steps(layer), (heads, neurons), strict=True):
            if not 0 < count * size < second.in_features:
                continue
            values = torch.cat(list(given_to(second)))
            means, covariance, weights = values.mean(0), values.T.cov().double(), second.weight.double()
            kept = _most_telling(covariance, weights, count, size)
            refitted = torch.linalg.solve(covariance[kept][:, kept], covariance[kept] @ weights.T).T.float()
            _set(second, refitted, second(means) - refitted @ means[kept])
            for first in firsts:
                _set(first, first.weight[kept], first.bias[kept])


def fit_to(reader: Reader, weights: dict[str, Tensor]) -> Reader:
    """Narrow a new reader to the shapes of its stored weights."""
    for name, module in reader.named_modules():
        if isinstance(module, nn.Linear) and module.weight.shape != weights[f"{name}.weight"].shape:
            _set(module, weights[f"{name}.weight"], weights[f"{name}.bias"])
    return reader


def _steps(layer: Any) -> Iterator[tuple[list[nn.Linear], nn.Linear, int]]:
    """For attention and then for feeding forward: what widens, what narrows again, and the size of a part between."""
    attention = layer.attention.self
    yield [attention.query, attention.key, attention.value], layer.attention.output.dense, attention.attention_head_size
    yield [layer.intermediate.dense], layer.output.dense, 1


def _most_telling(covariance: Tensor, weights: Tensor, count: int, size: int) -> list[int]:
    """Choose parts of `size` inputs one by one, each explaining the most of the output that is still unexplained."""
    left, with_output, kept = covariance.clone(), covariance @ weights.T, []
    floor = 1e-6 * covariance.diagonal().mean()
    for _ in range(count):
        gains = with_output.square().sum(1) / (left.diagonal() + floor)
        start = size * int(gains.view(-1, size).sum(1).argmax())
        for best in range(start, start + size):
            kept.append(best)
            share = left[best] / left[best, best]
            with_output.addr_(share, with_output[best].clone(), alpha=-1)
            left.addr_(share, left[best].clone(), alpha=-1)
    return sorted(kept)


def _set(layer: nn.Linear, weight: Tensor, bias: Tensor) -> None:
    layer.weight, layer.bias = nn.Parameter(weight.contiguous()), nn.Parameter(bias)
    layer.out_features, layer.in_features = weight.shape
