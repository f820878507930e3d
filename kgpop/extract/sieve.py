"""The sieve: a tiny network that learns from the others which pairs they find nothing in, and spares them those."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from kgpop.bags.sentences import Sentences
from kgpop.models.optimiser import Optimiser

_WORD_DIM, _HIDDEN = 40, 96
_AROUND = np.array([1, 2, 3])  # words on either side of a mention
_BETWEEN = np.arange(16)  # words before the later mention
_MENTIONS_APART, _TOKENS_APART = 8, 32
_EPOCHS, _BATCH, _RATE = 2, 512, 0.005
_HELD_BACK = 5  # one sentence in this many sets the bar
_KEPT = 0.985  # of the pairs that state something


@dataclass(frozen=True)
class Glances:
    """What the sieve sees of some pairs [P, 2] of the sentences' mentions. `words` are their word vectors."""

    sentences: Sentences
    pairs: np.ndarray
    words: Tensor

    @classmethod
    def of(cls, sentences: Sentences, pairs: np.ndarray, vectors: np.ndarray) -> Glances:
        """Keep each vector's leading components and its mark for a capital, and add a last row for no word."""
        short = np.hstack([vectors[:, : _WORD_DIM - 1], vectors[:, -1:]])
        return cls(sentences, pairs, F.pad(torch.from_numpy(short), (0, 0, 0, 1)))

    def batch(self, rows: np.ndarray) -> tuple[Tensor, ...]:
        sentences, pairs, nothing = self.sentences, self.pairs[rows], len(self.words) - 1
        home = sentences.sentence_of(pairs[:, :1])
        start, end = sentences.offsets[home], sentences.offsets[home + 1]
        first, last = (sentences.spans[pairs, edge] + start for edge in (0, 1))

        def words_at(places: np.ndarray, lowest: np.ndarray, beyond: np.ndarray) -> Tensor:
            is_inside = (places >= lowest) & (places < beyond)
            return torch.from_numpy(np.where(is_inside, sentences.tokens[places * is_inside], nothing))

        near = np.concatenate([first[..., None] - _AROUND, last[..., None] - 1 + np.append(0, _AROUND)], 2)
        around = F.embedding(words_at(near.reshape(len(pairs), -1), start, end), self.words).flatten(1)
        later, earlier = first.max(1, keepdims=True), last.min(1, keepdims=True)
        between = F.embedding_bag(words_at(later - 1 - _BETWEEN, earlier, later), self.words, padding_idx=nothing)
        apart = np.clip(pairs[:, 1] - pairs[:, 0], -_MENTIONS_APART, _MENTIONS_APART) + _MENTIONS_APART
        gap = np.clip(first[:, 1] - first[:, 0], -_TOKENS_APART, _TOKENS_APART) + _TOKENS_APART
        numbers = (sentences.cues[pairs[:, 0]], sentences.cues[pairs[:, 1]], apart[:, None], gap[:, None])
        return torch.cat([around, between], 1), *map(torch.from_numpy, numbers)


class Sieve(nn.Module):
    bar: Tensor  # the log odds that a pair needs

    def __init__(self, cues: int) -> None:
        super().__init__()
        self.words = nn.Linear(_WORD_DIM * (4 * len(_AROUND) + 3), _HIDDEN)
        sizes = (cues, cues, 2 * _MENTIONS_APART + 1, 2 * _TOKENS_APART + 1)
        self.tables = nn.ModuleList(nn.EmbeddingBag(size, _HIDDEN, mode="sum") for size in sizes)
        self.output = nn.Sequential(nn.ReLU(), nn.Linear(_HIDDEN, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1))
        self.register_buffer("bar", torch.tensor(0.0))
        for weights in self.tables.parameters():
            nn.init.normal_(weights, std=0.1)

    def forward(self, words: Tensor, *numbers: Tensor) -> Tensor:
        looked_up = (table(own) for table, own in zip(self.tables, numbers, strict=True))
        return self.output(sum(looked_up, self.words(words / 4)))[:, 0]

    @torch.inference_mode()
    def odds(self, glances: Glances, rows: np.ndarray) -> np.ndarray:
        """The log odds that each of the pairs in `rows` states something."""
        batches = np.split(rows, range(4 * _BATCH, len(rows), 4 * _BATCH))
        return torch.cat([self(*glances.batch(batch)) for batch in batches]).numpy()


def train_sieve(sieve: Sieve, glances: Glances, relations: np.ndarray, seed: int) -> None:
    """`relations` has the relation that each pair states, or -1. A rare one counts for more, lest it be lost."""
    random, is_stated = np.random.default_rng(seed), relations >= 0
    counts = np.bincount(relations[is_stated])
    weights = np.where(is_stated, np.sqrt(counts.max() / counts.clip(1))[relations], 1).astype(np.float32)
    is_held = glances.sentences.sentence_of(glances.pairs[:, 0]) % _HELD_BACK == 0
    taught, held = np.flatnonzero(~is_held), np.flatnonzero(is_held & is_stated)

    def loss(rows: np.ndarray, _: float) -> Tensor:
        wanted, weight = torch.from_numpy(is_stated[rows]).float(), torch.from_numpy(weights[rows])
        return F.binary_cross_entropy_with_logits(sieve(*glances.batch(rows)), wanted, weight)

    epochs = (np.array_split(random.permutation(taught), -(-len(taught) // _BATCH)) for _ in range(_EPOCHS))
    optimiser = Optimiser(sieve, [{"params": sieve.parameters(), "lr": _RATE}])
    optimiser.run([batch for epoch in epochs for batch in epoch], loss, name="train the sieve")
    bar = np.quantile(sieve.odds(glances, held), 1 - _KEPT, weights=weights[held], method="inverted_cdf")
    sieve.bar.fill_(float(bar))
