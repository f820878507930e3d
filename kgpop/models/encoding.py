"""What every sentence encoder takes and gives. Shapes: B instances, L tokens, d the token width."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

Encoder = Literal["iksa", "cnn", "pcnn", "transformer"]
BagMethod = Literal["momil", "att", "one", "none", "rl"]


@dataclass(frozen=True)
class NetworkConfig:
    classes: int  # the relations and NA
    cues: int
    encoder: Encoder = "iksa"
    bag_method: BagMethod = "momil"
    threshold: float = 0.018  # of MOMIL's Algorithm 1
    input_dim: int = 128
    word_dim: int = 86  # the word vectors are projected to this, unless they have it
    position_dim: int = 5
    sentence_dim: int = 64
    dropout: float = 0.1
    max_length: int = 64
    margin: int = 6  # tokens read outside the two entities
    relation_dim: int = 64  # this and the rest are IKSA's
    rounds: int = 2
    heads: int = 1
    convolution: bool = True

    @property
    def width(self) -> int:
        return self.word_dim + 2 * self.position_dim


class Batch(NamedTuple):
    words: Tensor  # [B, L, input_dim]
    distances: Tensor  # [B, L, 2] from the nearer edge of the head and of the tail; 0 inside it
    real: Tensor  # [B, L] false for padding
    cues: Tensor  # [B, 2, CUES]

    @property
    def inside(self) -> Tensor:
        """[B, L, 2]: which tokens are the head's, and which the tail's."""
        return (self.distances == 0) & self.real[..., None]

    def span_means(self, states: Tensor) -> Tensor:
        """[B, L, d] -> [B, 2, d]."""
        inside = self.inside.to(states.dtype)
        return (inside / inside.sum(1, keepdim=True)).transpose(1, 2) @ states


class Encoding(NamedTuple):
    sentence: Tensor  # [B, sentence_dim], S_r
    entities: Tensor  # [B, 2, d], x_h and x_t
    weights: Tensor  # [B, L], each token's weight; they sum to 1, or are 0 if the encoder has none


class TokenEncoder(nn.Module):
    """An encoder whose input is each word's vector, with its entity's cues, and its distances from the entities."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        is_projected = config.input_dim != config.word_dim
        self.word = nn.Linear(config.input_dim, config.word_dim) if is_projected else nn.Identity()
        self.cue = nn.Embedding(config.cues, config.word_dim, padding_idx=0)
        self.position = nn.Embedding(2 * config.max_length + 1, config.position_dim)
        self.dropout = nn.Dropout(config.dropout)
        with torch.no_grad():
            self.cue.weight *= 0.1

    def embed(self, batch: Batch) -> Tensor:
        """The input matrix X [B, L, d], zero at padding."""
        limit, words = self.config.max_length, self.word(batch.words)
        words = words + batch.inside.to(words.dtype) @ self.cue(batch.cues).sum(2).to(words.dtype)
        positions = self.position(batch.distances.clamp(-limit, limit) + limit).flatten(2).to(words.dtype)
        return torch.cat([words, positions], 2) * batch.real[..., None]


def trigrams(x: Tensor) -> Tensor:
    """Each token beside its two neighbours [B, L, 3d]. A linear layer on these is a convolution, and a faster one."""
    wide = nn.functional.pad(x, (0, 0, 1, 1))
    return torch.cat([wide[:, :-2], x, wide[:, 2:]], 2)
