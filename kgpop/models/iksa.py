"""IKSA, the iterative keyword semantic aggregator: Song and Yang (2024), equations 1 to 18.

Shapes: B instances, L tokens, d the token width (the paper's d_x).
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from kgpop.models.encoding import Batch, Encoding, NetworkConfig, TokenEncoder, trigrams


class Iksa(TokenEncoder):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config)
        d, r = config.width, config.relation_dim
        self.convolution = nn.Linear(3 * d, d) if config.convolution else None
        self.w_p = nn.Linear(2 * d + config.max_length, r, bias=False)
        self.relations = nn.Parameter(torch.randn(config.classes, r) / r**0.5)
        self.w_v1_token, self.w_v1_shared = nn.Linear(d, d, bias=False), nn.Linear(2 * d + r, d)
        self.w_v2 = nn.Linear(d, d)
        self.aggregations = nn.ModuleList(_Aggregation(config) for _ in range(config.rounds))
        self.interactions = nn.ModuleList(_WordInteraction(config) for _ in range(config.rounds - 1))
        self.w_r = nn.Linear(2 * d, config.sentence_dim)

    def forward(self, batch: Batch) -> Encoding:
        x = self.embed(batch)
        if self.convolution:
            x = (x + F.gelu(self.convolution(trigrams(x)))) * batch.real[..., None]
        entities = batch.span_means(x)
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

    def _relation_vector(self, x: Tensor, entities: Tensor) -> Tensor:
        """Eq. 1 to 7: the sentence's latent relation vector r [B, relation_dim]."""
        s = F.pad(x.mean(2), (0, self.config.max_length - x.shape[1]))
        context = torch.cat([entities[:, 1] - entities[:, 0], s], 1)[:, None].expand(-1, 2, -1)
        u = torch.tanh(self.w_p(torch.cat([entities, context], 2)))
        return (u @ self.relations.T).softmax(2).sum(1) @ self.relations


class _Aggregation(nn.Module):
    """Eq. 10 to 13 and 17: one query for each entity gathers the keywords."""

    def __init__(self, config: NetworkConfig) -> None:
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

    def __init__(self, config: NetworkConfig) -> None:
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
