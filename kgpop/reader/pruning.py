"""Narrow the encoder's feed-forward layers, which are two thirds of its cost, to what the user's sentences need."""

import numpy as np
import torch
from torch import Tensor, nn

from kgpop.errors import InputError
from kgpop.models.device import Device
from kgpop.models.ragged import equal_sized
from kgpop.reader.network import Reader, bert_layers
from kgpop.reader.passages import Passages

_PASSAGES = 2500
_BATCH_UNITS = 2048


@torch.no_grad()
def prune(reader: Reader, passages: Passages, neurons: int, device: Device) -> None:
    """Keep in each layer the neurons that best predict its output on some of the passages, and refit them to it."""
    if not (layers := bert_layers(reader.to(device.name).encoder)):
        raise InputError("Only an encoder that is built like BERT can be pruned. Set encoder_neurons to 0.")
    if neurons >= reader.encoder.config.intermediate_size:
        return
    drawn = np.unique(np.linspace(0, len(passages.widths) - 1, _PASSAGES).astype(int))
    seen: list[Tensor] = []
    for layer in layers:  # in turn, so that each is fitted to what the pruned ones before it give
        first, second, activations = layer.intermediate.dense, layer.output.dense, []
        with second.register_forward_pre_hook(lambda _, given: seen.append(given[0])):
            for rows in equal_sized(passages.widths[drawn], _BATCH_UNITS):
                batch = passages.batch(drawn[rows])[0]
                reader(batch, Device(device.name))
                is_last = layer is layers[-1]  # which is given only the mentions
                activations.append(seen.pop() if is_last else seen.pop()[device.tensor(batch.real)])
        values = torch.cat(activations)
        means, covariance, weights = values.mean(0), values.T.cov().double(), second.weight.double()
        kept = _most_telling(covariance, weights, neurons)
        refitted = torch.linalg.solve(covariance[kept][:, kept], covariance[kept] @ weights.T).T.float()
        _set(second, refitted, second(means) - refitted @ means[kept])
        _set(first, first.weight[kept], first.bias[kept])
    reader.encoder.config.intermediate_size = neurons


def _most_telling(covariance: Tensor, weights: Tensor, count: int) -> list[int]:
    """Choose neurons one by one, each explaining the most of the output that those before it leave unexplained."""
    left, with_output, kept = covariance.clone(), covariance @ weights.T, []
    floor = 1e-6 * covariance.diagonal().mean()
    for _ in range(count):
        kept.append(best := int((with_output.square().sum(1) / (left.diagonal() + floor)).argmax()))
        share = left[best] / left[best, best]
        with_output.addr_(share, with_output[best].clone(), alpha=-1)
        left.addr_(share, left[best].clone(), alpha=-1)
    return sorted(kept)


def _set(layer: nn.Linear, weight: Tensor, bias: Tensor) -> None:
    layer.weight, layer.bias = nn.Parameter(weight.contiguous()), nn.Parameter(bias)
    layer.out_features, layer.in_features = weight.shape
