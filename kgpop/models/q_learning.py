"""Train the selector against a fixed extractor, by epsilon-greedy Q-learning with replay."""

from collections import deque
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from kgpop.models.device import Device
from kgpop.models.instances import Bags
from kgpop.models.optimiser import optimise
from kgpop.models.ragged import padded
from kgpop.models.selector import Episodes, Selector, deal, label_lists

_DISCOUNT = 0.9
_BAGS_A_ROLLOUT = 128
_STEPS_A_ROLLOUT = 4
_ROLLOUTS_KEPT = 16
_REPLAY_BATCH = 256
_MAX_SENTENCES = 12


def train_selector(
    selector: Selector,
    bags: Bags,
    vectors: np.ndarray,
    probabilities: np.ndarray,
    *,
    steps: int,
    seed: int,
    device: Device,
) -> None:
    """Learn from the labelled bags that offer a choice. `vectors` and `probabilities` are those of their instances."""
    random, relations = np.random.default_rng(seed), label_lists(bags.labels)
    counts, sizes = bags.labels.sum(1), np.minimum(bags.sizes, _MAX_SENTENCES)
    eligible = np.flatnonzero((counts > 0) & (sizes > counts))
    if not len(eligible):
        return
    selector.to(device.name)
    memory: deque[list[Tensor]] = deque(maxlen=_ROLLOUTS_KEPT)
    replay: list[Tensor] = []

    def roll_out(explore: float) -> list[Tensor]:
        """States, actions, rewards, whether each was terminal, and the next states."""
        chosen = random.choice(eligible, _BAGS_A_ROLLOUT)
        rows, real = padded(bags.offsets[chosen], sizes[chosen])
        rows = np.take_along_axis(rows, np.argsort(random.random(rows.shape) + ~real, axis=1), 1)
        episodes = Episodes(*map(device.tensor, (vectors[rows], probabilities[rows], sizes[chosen], relations[chosen])))
        walked = list(selector.walk(episodes, deal(episodes), explore))
        parts = [
            [field[step.live] for field in (step.state, step.actions, step.reward, step.terminal, after.state)]
            for step, after in pairwise([*walked, walked[-1]])
        ]
        return [torch.cat(field) for field in zip(*parts, strict=True)]

    def loss(step: int, progress: float) -> Tensor:
        if step % _STEPS_A_ROLLOUT == 0:
            memory.append(roll_out(explore=max(0.1, 1 - 1.5 * progress)))
            replay[:] = [torch.cat(field) for field in zip(*memory, strict=True)]
        sample = device.tensor(random.integers(len(replay[0]), size=_REPLAY_BATCH))
        state, actions, reward, terminal, following = (field[sample] for field in replay)
        with torch.no_grad():
            target = reward + _DISCOUNT * selector(following).amax(2).mean(1) * ~terminal
        return (selector(state).gather(2, actions.long()[..., None])[..., 0] - target[:, None]).square().mean()

    optimise(selector, [{"params": selector.parameters(), "lr": 0.01}], range(steps), loss, name="train the selector")
