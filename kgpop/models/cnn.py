"""The baseline encoders: CNN (Zeng et al., 2014) and PCNN (Zeng et al., 2015)."""

import torch
from torch import nn

from kgpop.models.encoding import Batch, Encoding, NetworkConfig, TokenEncoder, trigrams


class Cnn(TokenEncoder):
    """A convolution and its maximum: over the sentence, or for PCNN over each of the pieces that the entities cut."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__(config)
        self.pieces = 3 if config.encoder == "pcnn" else 1
        self.convolution = nn.Linear(3 * config.width, config.sentence_dim // self.pieces)

    def forward(self, batch: Batch) -> Encoding:
        x = self.embed(batch)
        features = self.convolution(trigrams(x)).relu()
        piece = (batch.distances > 0).sum(2) * (self.pieces > 1)
        maxima = [(features * (batch.real & (piece == n))[..., None]).max(1).values for n in range(self.pieces)]
        return Encoding(self.dropout(torch.cat(maxima, 1)).float(), batch.span_means(x).float(), 0.0 * batch.real)
