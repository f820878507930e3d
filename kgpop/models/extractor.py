"""The extractor: an encoder reads each instance, a bag method pools them, and a classifier names the relation.

With IKSA and MOMIL it is MLNRNN.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from kgpop.models import momil
from kgpop.models.cnn import Cnn
from kgpop.models.device import Device, in_halves
from kgpop.models.encoding import Batch, NetworkConfig
from kgpop.models.iksa import Iksa
from kgpop.models.instances import Instances, Windows
from kgpop.models.ragged import equal_sized, padded

MAX_BAG = 64  # MOMIL is quadratic in a bag's size, so only a bag's first instances are pooled
ENTITY_DIM = 16  # the selector's summary of x_h and x_t
_BATCH_TOKENS = 4096
_BATCH_COMPARISONS = 1 << 16
_PAD_TO = 4


@dataclass(frozen=True)
class Encoded:
    """Some instances, encoded."""

    rows: np.ndarray
    vectors: np.ndarray  # [n, sentence_dim + ENTITY_DIM]
    probabilities: np.ndarray  # [n, classes]
    keywords: np.ndarray  # [n, L]: the positions of the tokens above the mean weight, outside the spans; else -1


class Extractor(nn.Module):
    def __init__(self, config: NetworkConfig, transformer: nn.Module | None = None) -> None:
        super().__init__()
        self.config = config
        self.encoder = transformer or (Iksa if config.encoder == "iksa" else Cnn)(config)
        self.classifier = nn.Linear(config.sentence_dim, config.classes)

    def classify(self, vectors: Tensor) -> Tensor:
        """Eq. 22, 23: class probabilities, with NA last."""
        return self.classifier(torch.tanh(vectors[..., : self.config.sentence_dim])).softmax(-1)

    def weigh(self, members: Tensor, real: Tensor, classes: Tensor, *, hardest_na: bool = False) -> Tensor:
        """Each instance's share in its bag's vector for each of the bag's classes. [G, K, d], [G, S] -> [G, S, K].

        ATT is the selective attention of Lin et al. (2016), and ONE takes the likeliest instance (Zeng et al., 2015).
        """
        if self.config.bag_method == "att":
            affinity = self.classifier.weight[classes] @ torch.tanh(members).transpose(1, 2)
            return affinity.masked_fill(~real[:, None], -torch.inf).softmax(2)
        with torch.no_grad():
            probabilities = self.classify(members)
        is_momil = self.config.bag_method == "momil"
        seeds = momil.seeds(probabilities, real, classes, hardest_na=hardest_na and is_momil)
        if not is_momil:
            return F.one_hot(seeds, real.shape[1]).float()
        return momil.instance_weights(members, momil.true_instances(probabilities, real, seeds, self.config.threshold))

    def windows(self, instances: Instances) -> Windows:
        return instances.windows(limit=self.config.max_length, margin=self.config.margin)

    def batch(self, instances: Instances, windows: Windows, words: Tensor, device: Device) -> Batch:
        """Look up the windows' tokens in `words`, a table of word vectors that is on the device."""
        positions, real = windows.positions(self._padded_length(windows.length.max()))
        first, last = (instances.spans[:, None, :, edge] for edge in (0, 1))
        at = positions[..., None]
        distances = np.minimum(at - first, 0) + np.maximum(at - last + 1, 0)
        tokens = instances.tokens[instances.offsets[instances.sentence][:, None] + positions]
        vectors = F.embedding(device.tensor(tokens), words)
        return Batch(vectors, *map(device.tensor, (distances, real, instances.cues)))

    @torch.inference_mode()
    def encode(self, instances: Instances, words: np.ndarray, device: Device) -> Iterator[Encoded]:
        """Encode instances in batches of one padded length, so that no result depends on its batch."""
        self.eval().to(device.name)
        table = device.tensor(words).to(device.dtype)
        windows = self.windows(instances)

        def read(rows: np.ndarray) -> Encoded:
            cut = windows.take(rows)
            batch = self.batch(instances.take(rows), cut, table, device)
            with device.autocast():
                encoding = self.encoder(batch)
            entities = F.adaptive_avg_pool1d(encoding.entities, ENTITY_DIM // 2).flatten(1)
            is_keyword = (encoding.weights * batch.real.sum(1, keepdim=True) > 1) & (batch.distances != 0).all(2)
            return Encoded(
                rows,
                torch.cat([encoding.sentence, entities], 1).cpu().numpy(),
                self.classify(encoding.sentence).cpu().numpy(),
                np.where(is_keyword.cpu().numpy(), cut.positions(is_keyword.shape[1])[0], -1),
            )

        for rows in equal_sized(self._padded_length(windows.length), device.batch(_BATCH_TOKENS)):
            yield from in_halves(read, rows)

    def encode_all(self, instances: Instances, words: np.ndarray, device: Device) -> tuple[np.ndarray, np.ndarray]:
        """Return every instance's vector and class probabilities."""
        vectors = np.empty((len(instances), self.config.sentence_dim + ENTITY_DIM), np.float32)
        probabilities = np.empty((len(instances), self.config.classes), np.float32)
        for encoded in self.encode(instances, words, device):
            vectors[encoded.rows], probabilities[encoded.rows] = encoded.vectors, encoded.probabilities
        return vectors, probabilities

    @torch.inference_mode()
    def score_bags(self, vectors: np.ndarray, offsets: np.ndarray, device: Device) -> np.ndarray:
        """Return each bag's probability for each relation [bags, relations]. One bag can have several."""
        self.eval().to(device.name)
        sizes, relations = np.minimum(np.diff(offsets), MAX_BAG), self.config.classes - 1
        scores = np.empty((len(sizes), relations), np.float32)
        classes = torch.arange(relations, device=device.name)

        def score(bags: np.ndarray) -> None:
            rows, real = padded(offsets[bags], sizes[bags])
            members = device.tensor(vectors[rows, : self.config.sentence_dim]).float()
            if rows.shape[1] == 1:
                scores[bags] = self.classify(members)[:, 0, :relations].cpu().numpy()
            else:
                pooled = self.weigh(members, device.tensor(real), classes.expand(len(bags), -1)) @ members
                scores[bags] = self.classify(pooled).diagonal(dim1=1, dim2=2).cpu().numpy()

        for bags in equal_sized(sizes, _BATCH_COMPARISONS, sizes * np.maximum(sizes, relations // 4)):
            in_halves(score, bags)
        return scores

    def _padded_length(self, length: np.ndarray) -> Any:
        return np.minimum(-(-length // _PAD_TO) * _PAD_TO, self.config.max_length)
