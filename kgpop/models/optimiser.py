"""The training loop that every network shares."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from kgpop.progress import track

type Loss = Callable[[np.ndarray, float], Tensor]  # of a batch, and of how far training has come, from 0 to 1
_WARM_UP = 0.06


class Optimiser:
    """AdamW whose rates warm up and then fall to 0, or else plain Adam at constant rates."""

    def __init__(self, network: nn.Module, groups: Iterable[dict[str, Any]], *, scheduled: bool = True) -> None:
        self._network, self._scheduled = network, scheduled
        self._adam = torch.optim.AdamW(groups, weight_decay=0.01 * scheduled, fused=True)
        self._rates = [group["lr"] for group in self._adam.param_groups]
        self._parts = 1  # into which a batch has to be cut to fit the device

    def run(self, batches: Sequence[np.ndarray], loss: Loss, *, name: str, span: tuple[float, float] = (0, 1)) -> None:
        """Take one step for each batch. Together they are the `span` of the whole training."""
        self._network.train()
        stride = (span[1] - span[0]) / max(1, len(batches))
        for step, batch in enumerate(track(batches, name, unit="batches")):
            progress = span[0] + step * stride
            for group, rate in zip(self._adam.param_groups, self._rates, strict=True):
                group["lr"] = rate * min((progress + stride) / _WARM_UP, 1 - progress) if self._scheduled else rate
            self._accumulate(batch, loss, progress)
            nn.utils.clip_grad_norm_(self._network.parameters(), 1.0, foreach=True)
            self._adam.step()
        self._network.eval()

    def state(self) -> dict[str, Tensor]:
        moments = self._adam.state_dict()["state"]
        return {f"{number}.{name}": value for number, own in moments.items() for name, value in own.items()}

    def restore(self, state: dict[str, Tensor]) -> None:
        moments: dict[int, dict[str, Tensor]] = {}
        for path, value in state.items():
            number, name = path.split(".")
            moments.setdefault(int(number), {})[name] = value
        self._adam.load_state_dict(self._adam.state_dict() | {"state": moments})

    def _accumulate(self, batch: np.ndarray, loss: Loss, progress: float) -> None:
        while True:
            self._adam.zero_grad()
            try:
                for part in np.array_split(batch, min(self._parts, len(batch))):
                    (loss(part, progress) * (len(part) / len(batch))).backward()
                return
            except torch.OutOfMemoryError:
                if self._parts >= len(batch):
                    raise
                self._parts *= 2
