"""Word pieces, and word vectors that are means of them, so that no word is unknown."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from safetensors.torch import load, save
from tokenizers import Tokenizer
from torch.nn import functional as F

from kgpop.models.ragged import offsets_of, ranges

_MAX_PIECES = 6  # of one word


class Pieces(NamedTuple):
    ids: np.ndarray  # word after word; each has at least one
    offsets: np.ndarray  # [words + 1]


@dataclass(frozen=True)
class Vocabulary:
    tokenizer: Tokenizer
    mask_id: int
    table: torch.Tensor  # [pieces, width - 1]

    @classmethod
    def reduced(cls, tokenizer: Tokenizer, mask_id: int, embeddings: torch.Tensor, width: int) -> Self:
        """Keep the principal components of a transformer's piece embeddings."""
        centred = embeddings.detach() - embeddings.detach().mean(0)
        axes = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)[:, : width - 1]
        table = centred @ axes
        return cls(tokenizer, mask_id, (F.pad(table, (0, width - 1 - table.shape[1])) / table.std()).half())

    @classmethod
    def load(cls, folder: Path, mask_id: int) -> Self:
        tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
        return cls(tokenizer, mask_id, load((folder / "pieces.safetensors").read_bytes())["table"])

    def save(self, folder: Path) -> None:
        (folder / "tokenizer.json").write_bytes(self.tokenizer.to_str().encode())
        (folder / "pieces.safetensors").write_bytes(save({"table": self.table.contiguous()}))

    @property
    def edges(self) -> list[int]:
        """The pieces that open and close a text, such as [CLS] and [SEP]."""
        ids = self.tokenizer.encode("").ids or [self.mask_id]
        return [ids[0], ids[-1]]

    def pieces(self, words: list[str]) -> Pieces:
        encoding = self.tokenizer.encode([f" {word}" for word in words], is_pretokenized=True, add_special_tokens=False)
        ids, owners = np.array([encoding.ids, encoding.word_ids], np.int64)
        sizes = np.bincount(owners, minlength=len(words))
        starts, kept = offsets_of(sizes)[:-1], sizes.clip(1, _MAX_PIECES)
        starts[sizes == 0] = len(ids)
        return Pieces(np.append(ids, self.mask_id)[ranges(starts, kept)], offsets_of(kept))

    def vectors(self, words: list[str], pieces: Pieces | None = None) -> np.ndarray:
        """[words, width]. The last column marks a capital, which the pieces may have lost."""
        pieces = pieces or self.pieces(words)
        means = F.embedding_bag(torch.tensor(pieces.ids), self.table.float(), torch.tensor(pieces.offsets[:-1]))
        capitals = np.array([2.0 * word[:1].isupper() for word in words], np.float32)
        return np.hstack([means.numpy(), capitals[:, None]])
