"""Run the entailment model."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
import torch

from kgpop.check.claims import Question
from kgpop.errors import InputError
from kgpop.models.device import Device, in_halves
from kgpop.models.ragged import equal_sized
from kgpop.progress import track
from kgpop.reader.pretrained import load_pretrained

_MAX_TOKENS = 160
_PAD_TO = 4
_BATCH_TOKENS = 1024
_FARTHEST = 48  # tokens; see _shorten_distances


def entailments(questions: Sequence[Question], checker: str, device: Device) -> np.ndarray:
    """The probability that each premise entails its claim. A batch has one padded length, so none depends on it."""
    distinct = {one: number for number, one in enumerate(dict.fromkeys(questions))}
    if not distinct:
        return np.empty(0, np.float32)
    model, tokenizer, label = _load(checker, device)
    encoded = tokenizer(*map(list, zip(*distinct, strict=True)), truncation=True, max_length=_MAX_TOKENS)
    widths = np.array([-(-len(ids) // _PAD_TO) * _PAD_TO for ids in encoded["input_ids"]])
    scores = np.empty(len(distinct), np.float32)

    @torch.inference_mode()
    def read(rows: np.ndarray) -> None:
        some = {name: [column[row] for row in rows] for name, column in encoded.items()}
        batch = tokenizer.pad(some, padding="max_length", max_length=int(widths[rows[0]]), return_tensors="pt")
        with device.frozen(spread=True):
            scores[rows] = model(**batch.to(device.name)).logits.float().softmax(1)[:, label].cpu().numpy()

    batches = list(equal_sized(widths, device.batch(_BATCH_TOKENS)))
    for _ in track(device.map(partial(in_halves, read), batches), "check", unit="batches", total=len(batches)):
        pass
    return scores[[distinct[one] for one in questions]]


@lru_cache(maxsize=1)
def _load(name: str, device: Device) -> tuple[Any, Any, int]:
    model, tokenizer = load_pretrained("checker or teacher", name, "AutoModelForSequenceClassification")
    labels = {label.lower(): int(number) for number, label in model.config.id2label.items()}
    if "entailment" not in labels:
        raise InputError(f"The model {name!r} has no label 'entailment'. Name one that was trained for NLI.")
    if getattr(model.config, "position_buckets", 0) >= 2 * _FARTHEST:
        _shorten_distances(model.base_model.encoder)
        model.base_model.encoder.layer[-1].attention.register_forward_hook(_first_token_only)
    return model.to(device.name, device.dtype).eval(), tokenizer, labels["entailment"]


def _shorten_distances(encoder: Any) -> None:
    """DeBERTa compares each token with 512 distances, which takes half of its time. A sentence needs far fewer."""
    table = encoder.rel_embeddings.weight
    table.data = table.data[len(table) // 2 - _FARTHEST : len(table) // 2 + _FARTHEST]
    for layer in encoder.layer:
        layer.attention.self.pos_ebd_size = _FARTHEST


def _first_token_only(_module: Any, _given: Any, output: tuple[Any, ...]) -> tuple[Any, ...]:
    """The classifier reads only the first token, so the last layer need not finish the others."""
    return (output[0][:, :1], *output[1:])
