"""The RL sentence selector of Qu et al. (2019): for each relation of a bag, it picks the sentence that best states it.

Shapes: G bags, E episodes (one for each of a bag's relations), K sentences, C classes.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from kgpop.models.device import Device
from kgpop.models.extractor import ENTITY_DIM, MAX_BAG
from kgpop.models.ragged import equal_sized, padded

_BATCH_SENTENCES = 1 << 15


class Episodes(NamedTuple):
    vectors: Tensor  # [G, K, sentence_dim + ENTITY_DIM]
    probabilities: Tensor  # [G, K, C]
    sizes: Tensor  # [G] the number of real sentences
    relations: Tensor  # [G, E], padded with -1


class Step(NamedTuple):
    """One step of every episode. Each field starts with [G, E]."""

    live: Tensor
    state: Tensor
    actions: Tensor  # U (take the current sentence) and P (stop)
    reward: Tensor
    terminal: Tensor


def reward(previous: Tensor, current: Tensor, relation: Tensor, update: Tensor, terminal: Tensor) -> Tensor:
    """The seven cases, from the extractor's distributions [..., C] for the chosen sentence and the current one."""

    def own(probabilities: Tensor) -> Tensor:
        return probabilities.gather(-1, relation[..., None])[..., 0]

    gain = own(current) - own(previous)
    passing = torch.where(update, gain, -gain * (current.argmax(-1) == relation))
    kept = torch.where(update[..., None], current, previous)
    final = own(kept) - kept.amax(-1) * (kept.argmax(-1) != relation)
    return torch.where(terminal, final, passing)


def deal(episodes: Episodes) -> Tensor:
    """Give a bag's first sentences to its relations, the highest confidence first. [G, E].

    Where the sentences run out, the remaining relations share the ones that suit them best.
    """
    relations, (bags, count) = episodes.relations, episodes.relations.shape
    dealt = torch.minimum((relations >= 0).sum(1), episodes.sizes)
    first = episodes.probabilities[:, :count].transpose(1, 2)
    scores = first.gather(1, relations.clamp(min=0)[..., None].expand(-1, -1, first.shape[2]))
    sentences, slots = (torch.arange(n, device=relations.device) for n in (first.shape[2], count))
    scores = scores.masked_fill((relations < 0)[..., None] | (sentences >= dealt[:, None, None]), -1)
    chosen = scores.argmax(2)
    for _ in range(count):
        score, best = scores.view(bags, -1).max(1, keepdim=True)
        taker, taken = slots == best // len(sentences), best % len(sentences)
        chosen = torch.where(taker & (score >= 0), taken, chosen)
        scores = scores.masked_fill(taker[..., None] | (sentences == taken)[:, None], -1)
    return chosen


class Selector(nn.Module):
    """The Q-network: a shared trunk, and a linear head for each part of the action."""

    def __init__(self, sentence_dim: int, classes: int, hidden: int = 64) -> None:
        super().__init__()
        self.sentence_dim, self.classes = sentence_dim, classes
        self.trunk = nn.Linear(ENTITY_DIM + 2 * sentence_dim + 3 * classes, hidden)
        self.confidences = nn.Linear(3, hidden, bias=False)
        self.heads = nn.Linear(hidden, 4)

    def forward(self, state: Tensor) -> Tensor:
        """Q(St, U) and Q(St, P), for each of their two values. [..., 2, 2]."""
        hidden = 0.1 * self.trunk(state[..., :-3]) + self.confidences(state[..., -3:])
        return self.heads(F.relu(hidden)).unflatten(-1, (2, 2))

    def walk(self, episodes: Episodes, chosen: Tensor, explore: float = 0.0) -> Iterator[Step]:
        """Walk each bag's remaining sentences, changing `chosen` [G, E] in place. No two episodes take one sentence."""
        relations, live = episodes.relations.clamp(min=0), episodes.relations >= 0
        bags, count = torch.arange(len(chosen), device=chosen.device)[:, None], chosen.shape[1]
        position = live.sum(1, keepdim=True)
        live = live & (position < episodes.sizes[:, None])
        while live.any():
            current = position.clamp(max=episodes.vectors.shape[1] - 1).expand(-1, count)
            before, now = episodes.probabilities[bags, chosen], episodes.probabilities[bags, current]
            state = self._state(episodes.vectors[bags, chosen], before, episodes.vectors[bags, current], now, relations)
            with torch.no_grad():
                q = self(state)
            actions = q.argmax(3).bool()
            if explore:
                actions ^= torch.rand(actions.shape, device=q.device) < explore / 2
            wants = actions[..., 0] & live
            winner = q[..., 0, 1].masked_fill(~wants, -torch.inf).argmax(1)
            update = wants & F.one_hot(winner, count).bool()
            terminal = actions[..., 1] | (position + 1 >= episodes.sizes[:, None])
            taken = torch.stack([update, actions[..., 1]], 2)
            yield Step(live, state, taken, reward(before, now, relations, update, terminal), terminal)
            chosen.copy_(torch.where(update, current, chosen))
            live, position = live & ~terminal, position + 1

    @torch.inference_mode()
    def pick(
        self, vectors: np.ndarray, probabilities: np.ndarray, offsets: np.ndarray, relations: np.ndarray, device: Device
    ) -> np.ndarray:
        """Return the row that each episode ends with. `relations` [bags, E] is padded with -1."""
        self.to(device.name)
        sizes, picks = np.minimum(np.diff(offsets), MAX_BAG), np.empty(relations.shape, np.int64)
        for bags in equal_sized(sizes, _BATCH_SENTENCES):
            rows, _ = padded(offsets[bags], sizes[bags])
            episodes = Episodes(*map(device.tensor, (vectors[rows], probabilities[rows], sizes[bags], relations[bags])))
            chosen = deal(episodes)
            for _ in self.walk(episodes, chosen):
                pass
            picks[bags] = offsets[bags, None] + chosen.cpu().numpy()
        return picks

    def _state(self, previous: Tensor, before: Tensor, current: Tensor, now: Tensor, relations: Tensor) -> Tensor:
        """St = [e1; e2; S_pre; p(r|S_pre); S_cur; p(r|S_cur)], then the episode's relation and its two confidences."""
        own = F.one_hot(relations, self.classes).float()
        was, is_now = (before * own).sum(2, keepdim=True), (now * own).sum(2, keepdim=True)
        width = self.sentence_dim
        sentences = [torch.tanh(previous[..., :width]), before, torch.tanh(current[..., :width]), now]
        return torch.cat([current[..., width:], *sentences, own, was, is_now, 4 * (is_now - was)], 2)


def label_lists(labels: np.ndarray) -> np.ndarray:
    """Turn a bool matrix [bags, relations] into each bag's relations, padded with -1."""
    order = np.argsort(~labels, axis=1, kind="stable")[:, : labels.sum(1).max(initial=1)]
    return np.where(np.take_along_axis(labels, order, 1), order, -1)
