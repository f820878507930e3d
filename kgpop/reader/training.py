"""Fine-tune the reader on sentences whose labels the RL selector and the checker have cleaned."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from kgpop.models.device import Device
from kgpop.models.instances import veil
from kgpop.models.optimiser import Optimiser
from kgpop.models.ragged import shuffled_batches
from kgpop.reader.lessons import Lessons
from kgpop.reader.network import Reader
from kgpop.reader.passages import Batch, Passages

_ENCODER_RATE, _HEAD_RATE = 2e-4, 1.5e-3
_NAME_MASKING, _VEILING = 0.5, 0.35
_WORDLESS = 0.04  # the share of passages that lose their wording, and with it their facts
_RARE = 0.1  # a relation with fewer examples than this share of the commonest's is read twice an epoch


def train_reader(
    reader: Reader,
    passages: Passages,
    lessons: Lessons,
    *,
    mask_id: int,
    epochs: int,
    batch_size: int,
    seed: int,
    device: Device,
) -> None:
    random = np.random.default_rng(seed)
    reader.to(device.name)
    stated = lessons.targets & (lessons.weights > 0)
    counts = stated.sum(0)
    is_rare = (stated & (counts < _RARE * counts.max())).any(1)
    drawn = np.concatenate([np.arange(len(passages.widths)), np.unique(passages.passage[is_rare])])
    batches = [drawn[at] for _ in range(epochs) for at in shuffled_batches(passages.widths[drawn], batch_size, random)]

    def loss(chosen: np.ndarray, _: float) -> Tensor:
        batch, pairs = passages.batch(chosen)
        wordless = random.random(len(chosen)) < _WORDLESS
        logits = reader(_disguised(batch, wordless, mask_id, random), device)
        # Where a sentence mentions an entity twice, it is enough that one of the pairs states the fact.
        first, group = np.unique_all(lessons.bags[pairs] * len(chosen) + batch.passage)[1:3]
        best = logits.new_zeros(len(first), logits.shape[1]).scatter_reduce(
            0, device.tensor(group)[:, None].expand_as(logits), logits, "amax", include_self=False
        )
        targets, blank = np.zeros(best.shape, bool), wordless[batch.passage[first], None]
        weights = np.zeros(best.shape, np.float32) + blank
        np.logical_or.at(targets, group, stated[pairs])
        np.maximum.at(weights, group, lessons.weights[pairs])
        weights *= lessons.shares[pairs[first], None]
        wanted = device.tensor(targets & ~blank).to(torch.float32)
        return F.binary_cross_entropy_with_logits(best, wanted, device.tensor(weights), reduction="sum") / len(chosen)

    own = [parameter for name, parameter in reader.named_parameters() if not name.startswith("encoder.")]
    tuned = [parameter for parameter in reader.encoder.parameters() if parameter.requires_grad]
    groups = [{"params": tuned, "lr": _ENCODER_RATE}, {"params": own, "lr": _HEAD_RATE}]
    Optimiser(reader, groups).run(batches, loss, name="train the reader")


def _disguised(batch: Batch, wordless: np.ndarray, mask_id: int, random: np.random.Generator) -> Batch:
    """Hide names and KB types at random, and fill the `wordless` passages with one piece or with stray ones."""
    is_wording = np.roll(batch.real, -1, 1) & batch.real & wordless[:, None]
    is_wording[:, [0, -1]] = False
    is_wording.flat[batch.at] = False
    stray = random.choice(batch.ids[batch.real], batch.ids.shape)
    filler = np.where(random.random((len(wordless), 1)) < 0.5, stray, stray[:, :1])
    masked, veiled = (random.random(len(batch.at)) < rate for rate in (_NAME_MASKING, _VEILING))
    return batch._replace(
        ids=np.where(is_wording, filler, batch.ids),
        name_ids=np.where(masked[:, None], mask_id, batch.name_ids),
        cues=veil(batch.cues, veiled),
    )
