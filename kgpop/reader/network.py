"""The second look: a fine-tuned transformer reads a sentence once, and a small head scores each pair in it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from kgpop.models.device import Device, in_halves
from kgpop.models.transformer import prepare_for_tuning
from kgpop.reader.passages import Batch, Passages

_HIDDEN = 256
_CONTEXT = 64
_MAX_DISTANCE = 24
_CROSSED = 3  # none, one, or more


class Reader(nn.Module):
    def __init__(self, encoder: Any, *, cues: int, relations: int) -> None:
        super().__init__()
        self.encoder, width = prepare_for_tuning(encoder), encoder.config.hidden_size
        self._finish = _detach_last_step(encoder)
        self.cue = nn.Embedding(cues, encoder.get_input_embeddings().embedding_dim, padding_idx=0)
        self.head, self.tail = nn.Linear(width, 2 * _HIDDEN), nn.Linear(width, 2 * _HIDDEN)
        self.context = nn.Linear(width, _CONTEXT)
        self.between = nn.Linear(2 * _CONTEXT, _HIDDEN)
        self.distance = nn.Embedding(2 * _MAX_DISTANCE + 1, _HIDDEN)
        self.crossed = nn.Embedding(2 * _CROSSED**2, _HIDDEN)
        self.mix = nn.Linear(2 * _HIDDEN, _HIDDEN)
        self.output = nn.Linear(_HIDDEN, relations)
        with torch.no_grad():
            self.cue.weight *= 0.01
            self.distance.weight *= 0.1
            self.crossed.weight *= 0.3
            self.output.bias.fill_(-4.0)

    def forward(self, batch: Batch, device: Device) -> Tensor:
        """Each pair's log odds for each relation. [P, relations]."""
        ids, real, at, is_name, name_ids, name_real, cues, passage, slots, crossed = map(device.tensor, batch)
        table = self.encoder.get_input_embeddings()
        units = table(ids).flatten(0, 1)
        names = (table(name_ids) * name_real[..., None]).sum(1) / name_real.sum(1, keepdim=True)
        units = units.index_put((at,), torch.where(is_name[:, None], names, units[at]) + self.cue(cues).sum(1))
        with device.autocast():
            units = units.view(*ids.shape, -1).to(device.dtype)
            states = self.encoder(inputs_embeds=units, attention_mask=real).last_hidden_state
            context = F.relu(self.context(states))
            mentions = self._finish(states.flatten(0, 1)[at]).float()
        head, tail = torch.searchsorted(at, passage[:, None] * ids.shape[1] + slots).unbind(1)
        head_sum, head_product = F.embedding(head, self.head(mentions)).chunk(2, 1)
        tail_sum, tail_product = F.embedding(tail, self.tail(mentions)).chunk(2, 1)

        places = torch.arange(ids.shape[1], device=ids.device)
        inside = (places > slots.amin(1, keepdim=True)) & (places < slots.amax(1, keepdim=True))
        between = (context.index_select(0, passage) * inside[..., None]).amax(1).float()
        offset = slots[:, 1:] - slots[:, :1]
        joint = head_sum + tail_sum + self.between(torch.cat([between * (offset > 0), between * (offset < 0)], 1))
        joint = joint + self.distance(offset[:, 0].clamp(-_MAX_DISTANCE, _MAX_DISTANCE) + _MAX_DISTANCE)
        heads, tails = crossed.clamp(max=_CROSSED - 1).unbind(1)
        joint = joint + self.crossed((heads * _CROSSED + tails) * 2 + (offset[:, 0] > 0))
        hidden = F.gelu(self.mix(torch.cat([F.gelu(joint), head_product * tail_product], 1)))
        return self.output(hidden)

    @torch.inference_mode()
    def read(self, passages: Passages, device: Device) -> np.ndarray:
        """Each pair's probability for each relation."""
        self.eval().to(device.name)
        scores = np.empty((len(passages.passage), self.output.out_features), np.float32)

        def score(chosen: np.ndarray) -> None:
            batch, pairs = passages.batch(chosen)
            with device.frozen():
                scores[pairs] = self(batch, device).sigmoid().cpu().numpy()

        for chosen in passages.batches(np.arange(len(passages.widths)), device):
            in_halves(score, chosen)
        return scores


def bert_layers(encoder: Any) -> list[Any]:
    """The encoder's layers, or none if it is not built like BERT."""
    layers = getattr(getattr(encoder, "encoder", None), "layer", ())
    return [layer for layer in layers if hasattr(layer, "feed_forward_chunk")]


def _detach_last_step(encoder: Any) -> Callable[[Tensor], Tensor]:
    """Take the last feed-forward step out of the encoder and return it, since only the mentions need it."""
    for last in bert_layers(encoder)[-1:]:
        last.feed_forward_chunk = _unchanged
        return partial(type(last).feed_forward_chunk, last)
    return _unchanged


def _unchanged(states: Tensor) -> Tensor:
    return states
