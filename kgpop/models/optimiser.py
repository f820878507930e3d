"""The training loop that every network shares."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from kgpop.progress import track

T = TypeVar("T")
_WARM_UP = 0.06


def optimise(
    network: nn.Module,
    groups: Iterable[dict[str, Any]],
    batches: Sequence[T],
    loss: Callable[[T, float], Tensor],
    *,
    name: str,
) -> None:
    """Take one AdamW step on `loss(batch, progress)` for each batch. Each group's rate warms up, then falls to 0."""
    optimiser = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    total = len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (_WARM_UP * total + 1), 1 - step / total)
    )
    network.train()
    for step, batch in enumerate(track(batches, name, unit="batches")):
        optimiser.zero_grad()
        loss(batch, step / total).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimiser.step()
        schedule.step()
    network.eval()
