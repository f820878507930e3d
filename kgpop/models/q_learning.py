"""Train the selector against a fixed extractor, by epsilon-greedy Q-learning with replay, and in turns with it."""

from collections import deque
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from kgpop.models.device import Device
from kgpop.models.extractor import Extractor
from kgpop.models.instances import Bags
from kgpop.models.optimiser import Optimiser
from kgpop.models.ragged import padded
from kgpop.models.selector import Episodes, Selector, deal, label_lists

_DISCOUNT = 0.9
_BAGS_A_ROLLOUT = 128
_STEPS_A_ROLLOUT = 4
_ROLLOUTS_KEPT = 16
_REPLAY_BATCH = 256
_MAX_SENTENCES = 12
_STEPS_A_TURN = 600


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

    def loss(step: np.ndarray, progress: float) -> Tensor:
        if step[0] % _STEPS_A_ROLLOUT == 0:
            memory.append(roll_out(explore=max(0.1, 1 - 1.5 * progress)))
            replay[:] = [torch.cat(field) for field in zip(*memory, strict=True)]
        sample = device.tensor(random.integers(len(replay[0]), size=_REPLAY_BATCH))
        state, actions, reward, terminal, following = (field[sample] for field in replay)
        with torch.no_grad():
            target = reward + _DISCOUNT * selector(following).amax(2).mean(1) * ~terminal
        return (selector(state).gather(2, actions.long()[..., None])[..., 0] - target[:, None]).square().mean()

    optimiser = Optimiser(selector, [{"params": selector.parameters(), "lr": 0.01}])
    optimiser.run(list(np.arange(steps)[:, None]), loss, name="train the selector")


def select_sentences(
    extractor: Extractor,
    selector: Selector,
    bags: Bags,
    drawn: Bags,
    words: np.ndarray,
    random: np.random.Generator,
    device: Device,
) -> Bags:
    """One turn of the joint training: train the selector, and return one sentence for each fact of `bags`.

    The sentences of the NA bags in `drawn` come with them. Each sentence is a bag of its own.
    """
    true = bags.shuffled(random).take(np.flatnonzero(bags.labels.any(1)))
    encoded, relations = extractor.encode_all(true.instances, words, device), label_lists(true.labels)
    train_selector(selector, true, *encoded, steps=_STEPS_A_TURN, seed=int(random.integers(2**31)), device=device)
    picked = true.instances.take(selector.pick(*encoded, true.offsets, relations, device)[relations >= 0])
    others = drawn.take(np.flatnonzero(~drawn.labels.any(1))).apart()
    labels = np.vstack([np.eye(true.labels.shape[1], dtype=bool)[relations[relations >= 0]], others.labels])
    denials = np.vstack([true.denials[np.nonzero(relations >= 0)[0]], others.denials])
    return Bags(picked.joined(others.instances), np.arange(len(labels) + 1), labels, denials)
