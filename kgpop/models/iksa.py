"""IKSA, the iterative keyword semantic aggregator: Song and Yang (2024), equations 1 to 18.

Shapes: B instances, L tokens, d the token width (the paper's d_x).
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F


@dataclass(frozen=True)
class IksaConfig:
    classes: int  # the relations and NA
    cues: int
    input_dim: int = 128
    word_dim: int = 86
    position_dim: int = 5
    relation_dim: int = 64
    sentence_dim: int = 64
    rounds: int = 2
    heads: int = 4
    dropout: float = 0.1
    max_length: int = 64
    margin: int = 8  # tokens read outside the two entities

    @property
    def width(self) -> int:
        return self.word_dim + 2 * self.position_dim


class Batch(NamedTuple):
    words: Tensor  # [B, L, input_dim]
    distances: Tensor  # [B, L, 2] from the nearer edge of the head and of the tail; 0 inside it
    real: Tensor  # [B, L] false for padding
    cues: Tensor  # [B, 2, CUES]


class Encoding(NamedTuple):
    sentence: Tensor  # [B, sentence_dim], S_r
    entities: Tensor  # [B, 2, d], x_h and x_t
    weights: Tensor  # [B, L], each token's weight in the last round; they sum to 1


class Iksa(nn.Module):
    def __init__(self, config: IksaConfig) -> None:
        super().__init__()
        self.config = config
        d, r = config.width, config.relation_dim
        self.word = nn.Linear(config.input_dim, config.word_dim)
        self.cue = nn.Embedding(config.cues, config.word_dim, padding_idx=0)
        self.position = nn.Embedding(2 * config.max_length + 1, config.position_dim)
        self.convolution = nn.Linear(3 * d, d)
        self.w_p = nn.Linear(2 * d + config.max_length, r, bias=False)
        self.relations = nn.Parameter(torch.randn(config.classes, r) / r**0.5)
        self.w_v1_token, self.w_v1_shared = nn.Linear(d, d, bias=False), nn.Linear(2 * d + r, d)
        self.w_v2 = nn.Linear(d, d)
        self.aggregations = nn.ModuleList(_Aggregation(config) for _ in range(config.rounds))
        self.interactions = nn.ModuleList(_WordInteraction(config) for _ in range(config.rounds - 1))
        self.w_r = nn.Linear(2 * d, config.sentence_dim)
        self.dropout = nn.Dropout(config.dropout)
        with torch.no_grad():
            self.cue.weight *= 0.2

    def forward(self, batch: Batch) -> Encoding:
        x, entities = self._embed(batch)
        r = self._relation_vector(x, entities)
        shared = self.w_v1_shared(torch.cat([entities.flatten(1), r], 1))
        h = torch.sigmoid(self.w_v2(F.gelu(self.w_v1_token(x) + shared[:, None]))) * x  # eq. 8, 9
        q = entities
        for number, aggregate in enumerate(self.aggregations):
            if number:
                h = self.interactions[number - 1](h, batch.real)
            q, attention = aggregate(q, r, h, batch.real, residual=number > 0)
        sentence = self.w_r(self.dropout(q.flatten(1)))  # eq. 18
        return Encoding(sentence.float(), entities.float(), attention.float().mean(1))

    def _embed(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The input matrix X [B, L, d], zero at padding, and its means over the two spans [B, 2, d]."""
        limit, words = self.config.max_length, self.word(batch.words)
        real = batch.real[..., None].to(words.dtype)
        inside = (batch.distances == 0) * real
        words = words + inside @ self.cue(batch.cues).sum(2).to(words.dtype)
        positions = self.position(batch.distances.clamp(-limit, limit) + limit).flatten(2).to(words.dtype)
        x = torch.cat([words, positions], 2) * real
        wide = F.pad(x, (0, 0, 1, 1))
        x = (x + F.gelu(self.convolution(torch.cat([wide[:, :-2], x, wide[:, 2:]], 2)))) * real
        return x, (inside / inside.sum(1, keepdim=True)).transpose(1, 2) @ x

    def _relation_vector(self, x: Tensor, entities: Tensor) -> Tensor:
        """Eq. 1 to 7: the sentence's latent relation vector r [B, relation_dim]."""
        s = F.pad(x.mean(2), (0, self.config.max_length - x.shape[1]))
        context = torch.cat([entities[:, 1] - entities[:, 0], s], 1)[:, None].expand(-1, 2, -1)
        u = torch.tanh(self.w_p(torch.cat([entities, context], 2)))
        return (u @ self.relations.T).softmax(2).sum(1) @ self.relations


class _Aggregation(nn.Module):
    """Eq. 10 to 13 and 17: one query for each entity gathers the keywords."""

    def __init__(self, config: IksaConfig) -> None:
        super().__init__()
        d = config.width
        self.query = nn.Linear(d + config.relation_dim, d)
        self.feed_forward = nn.Sequential(nn.Linear(d, d), nn.ReLU(), nn.Linear(d, d))
        self.norm = nn.LayerNorm(d)

    def forward(self, q: Tensor, r: Tensor, h: Tensor, real: Tensor, *, residual: bool) -> tuple[Tensor, Tensor]:
        query = self.query(torch.cat([q, r[:, None].expand(-1, 2, -1)], 2))
        relevance = query @ h.transpose(1, 2) / h.shape[2] ** 0.5
        attention = relevance.masked_fill(~real[:, None], -torch.inf).softmax(2)
        gathered = self.feed_forward(attention @ h)
        return self.norm(q + gathered if residual else gathered), attention


class _WordInteraction(nn.Module):
    """Eq. 14 to 16: multi-head self-attention, with a residual and a layer norm."""

    def __init__(self, config: IksaConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.w_qkv, self.w_o = nn.Linear(config.width, 3 * config.width), nn.Linear(config.width, config.width)
        self.norm = nn.LayerNorm(config.width)

    def forward(self, h: Tensor, real: Tensor) -> Tensor:
        q, k, v = self.w_qkv(h).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        # Written out, since PyTorch's fused kernel is several times slower on a CPU for such short sequences.
        padding = torch.where(real, 0.0, -torch.inf).to(q.dtype)[:, None, None]
        mixed = ((q / q.shape[3] ** 0.5) @ k.transpose(2, 3) + padding).softmax(3) @ v
        return self.norm(h + self.w_o(mixed.transpose(1, 2).flatten(2)))
