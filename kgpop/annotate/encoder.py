"""The encoder of spaCy's usual NER model, which takes most of its time, run by PyTorch with the same weights."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from torch import Tensor
from torch.nn import functional as F

from kgpop.models.device import Device

WORD_ATTRIBUTES = frozenset({"ORTH", "NORM", "LOWER", "PREFIX", "SUFFIX", "SHAPE", "IS_SPACE"})
_ROWS = 512  # every product has one shape, so that a token's result does not depend on the batch that it is in


def is_usual(config: Mapping[str, Any]) -> bool:
    """Whether a NER model embeds each word by itself, and then mixes it with its neighbours by Maxout layers."""
    embed, encode = (config.get("tok2vec", {}).get(part, {}) for part in ("embed", "encode"))
    return (
        (embed.get("@architectures"), encode.get("@architectures"))
        == ("spacy.MultiHashEmbed.v2", "spacy.MaxoutWindowEncoder.v2")
        and WORD_ATTRIBUTES.issuperset(embed["attrs"])
        and encode["window_size"] == 1
        and config.get("use_upper", False)
    )


class Encoder:
    def __init__(self, model: Any, device: Device) -> None:
        network, _, projection = model.get_ref("tok2vec").layers
        self._embed, encode = network.layers
        self._device = device
        self._projection = _parameters(projection, "Wb")
        maxouts, norms = ([at for at in encode.walk(order="dfs_pre") if at.name == n] for n in ("maxout", "layernorm"))
        self._layers = [
            (
                [p.transpose(0, 1).flatten(0, 1).to(device.dtype) for p in _parameters(maxout, "Wb")],
                _parameters(norm, "Gb"),
            )
            for maxout, norm in zip(maxouts, norms, strict=True)
        ]

    @torch.inference_mode()
    def __call__(self, docs: Sequence[Doc]) -> np.ndarray:
        """A vector for each token of the documents."""
        table, words = self._distinct_words(docs)
        reach, lengths = len(self._layers), [len(doc) for doc in docs]
        # As in spaCy, rows of zeros keep each document out of the next one's reach.
        places = np.arange(len(words)) + reach * np.repeat(np.arange(len(docs)), lengths)
        rows = np.zeros(places[-1] + _ROWS + 2 * reach, np.int64)
        rows[places + reach] = words + 1
        table, spaced = F.pad(table, (0, 0, 1, 0)), torch.from_numpy(rows)
        parts = [self._mix(table[spaced[at : at + _ROWS + 2 * reach]]) for at in range(0, places[-1] + 1, _ROWS)]
        return torch.cat(parts).numpy()[places]

    def _distinct_words(self, docs: Sequence[Doc]) -> tuple[Tensor, np.ndarray]:
        """Each distinct word's embedding, and each token's row in them."""
        spellings, norms = np.concatenate([doc.to_array(["ORTH", "NORM"]) for doc in docs]).T
        _, first, words = np.unique(spellings * 31 + norms, return_index=True, return_inverse=True)
        distinct = Doc(docs[0].vocab, spellings[first].tolist()).from_array(["NORM"], norms[first, None])
        return torch.from_numpy(self._embed.predict([distinct])[0]), words

    def _mix(self, x: Tensor) -> Tensor:
        """Each layer gives a row less at either end."""
        width = x.shape[1]
        for maxout, (gain, bias) in self._layers:
            trigrams = x.to(self._device.dtype).as_strided((len(x) - 2, 3 * width), (width, 1))
            with self._device.frozen():
                pieces = F.linear(trigrams.contiguous(), *maxout)
            best = pieces.unflatten(1, (-1, width)).amax(1)
            x = x[1:-1] + F.layer_norm(best.float(), (width,), gain, bias, eps=1e-8)
        return F.linear(x, *self._projection)


def _parameters(layer: Any, names: str) -> list[Tensor]:
    return [torch.tensor(layer.get_param(name)) for name in names]
