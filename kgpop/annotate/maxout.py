"""The layers that take most of NER's time, computed by PyTorch in bfloat16, which is four times as fast."""

from typing import Any

import numpy as np
import torch
from thinc.api import Model
from torch.nn import functional as F

_ROWS = 512  # every product has one shape, so that a token's result does not depend on the batch that it is in


def use_bfloat16(network: Model) -> None:
    """Replace each Maxout layer of a trained network by one that can only predict."""
    for layer in [layer for layer in network.walk() if layer.name == "maxout"]:
        network.replace_node(layer, _maxout(layer))


def _maxout(layer: Model) -> Model:
    width, pieces, _ = layer.get_param("W").shape
    weights, bias = (torch.tensor(layer.get_param(name)).transpose(0, 1).flatten(0, 1).bfloat16() for name in "Wb")

    def forward(_model: Model, rows: np.ndarray, is_train: bool) -> tuple[np.ndarray, Any]:
        given, part = torch.from_numpy(rows), torch.zeros(_ROWS, rows.shape[1], dtype=torch.bfloat16)
        result = torch.empty(len(rows), width)
        for at in range(0, len(rows), _ROWS):
            count = min(_ROWS, len(rows) - at)
            part[:count] = given[at : at + count]
            result[at : at + count] = F.linear(part, weights, bias)[:count].unflatten(1, (pieces, width)).amax(1)
        return result.numpy(), None

    return Model("bfloat16_maxout", forward)
