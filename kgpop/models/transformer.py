"""A pretrained transformer as a sentence encoder. A word is one unit, the mean of its pieces, as for the others."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from kgpop.models.encoding import Batch, Encoding, NetworkConfig


def prepare_for_tuning(pretrained: Any) -> Any:
    """Freeze the piece embeddings, and leave out what is slow on a CPU."""
    pretrained.get_input_embeddings().requires_grad_(False)
    pretrained.set_attn_implementation("eager")  # the fused kernel is several times slower for short sentences
    for module in pretrained.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0.0  # drawing the masks would double the time
    return pretrained


class Transformer(nn.Module):
    edges: Tensor

    def __init__(self, config: NetworkConfig, pretrained: Any, edges: list[int]) -> None:
        """`edges` are the ids of the pieces that open and close a text, such as [CLS] and [SEP]."""
        super().__init__()
        self.pretrained, width = prepare_for_tuning(pretrained), pretrained.get_input_embeddings().embedding_dim
        self.register_buffer("edges", torch.tensor(edges))
        self.marks = nn.Linear(3, width, bias=False)  # for a capital, the head and the tail
        self.cue = nn.Embedding(config.cues, width, padding_idx=0)
        self.output = nn.Linear(3 * pretrained.config.hidden_size, config.sentence_dim)
        with torch.no_grad():
            self.marks.weight *= 0.05
            self.cue.weight *= 0.005

    def forward(self, batch: Batch) -> Encoding:
        inside = batch.inside.to(batch.words.dtype)
        marks = self.marks(torch.cat([batch.words[..., -1:] / 4, inside], 2))
        units = F.pad(batch.words[..., :-1] + marks + inside @ self.cue(batch.cues).sum(2), (0, 0, 1, 1))
        places, end = torch.arange(units.shape[1], device=units.device), batch.real.sum(1, keepdim=True) + 1
        opening, closing = self.pretrained.get_input_embeddings()(self.edges)
        units = torch.where((places == 0)[:, None], opening, torch.where((places == end)[..., None], closing, units))
        states = self.pretrained(inputs_embeds=units.to(marks.dtype), attention_mask=places <= end).last_hidden_state
        entities = batch.span_means(states[:, 1:-1])
        sentence = self.output(torch.cat([states[:, 0], entities.flatten(1)], 1))
        return Encoding(sentence.float(), entities.float(), 0.0 * batch.real)
