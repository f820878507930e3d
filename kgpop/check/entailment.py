"""Run the entailment model."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from kgpop.check.claims import Question
from kgpop.errors import InputError
from kgpop.models.device import Device, in_halves
from kgpop.models.ragged import equal_sized, offsets_of
from kgpop.progress import track
from kgpop.reader.pretrained import load_pretrained

_MAX_TOKENS = 160
_PAD_TO = 4
_BATCH_TOKENS = 1024
_FARTHEST = 48  # tokens; see _shorten_distances


def entailment_odds(questions: Sequence[Question], checker: str, device: Device) -> np.ndarray:
    """The log odds that each premise entails its claim."""
    if not questions:
        return np.empty(0, np.float32)
    model, tokenizer, label = _load_checker(checker, device)
    others = [number for number in range(model.config.num_labels) if number != label]

    def odds(batch: Any, _: Tensor) -> Tensor:
        logits = model(**batch).logits.float()
        return logits[:, label] - logits[:, others].logsumexp(1)

    return read_all(questions, tokenizer, odds, device)


@torch.inference_mode()
def word_vectors(words: list[str], checker: str, device: Device) -> np.ndarray:
    """A unit vector for each word, from the checker's embeddings of its pieces."""
    model, tokenizer, _ = _load_checker(checker, device)
    table = model.get_input_embeddings().weight
    pieces = [ids or [0] for ids in tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]]
    offsets = offsets_of(np.array(list(map(len, pieces))))[:-1]
    rows = table[device.tensor(np.concatenate(pieces))].float() - _mean_embedding(checker, device)
    means = F.embedding_bag(torch.arange(len(rows), device=device.name), rows, device.tensor(offsets))
    return F.normalize(means, dim=1).cpu().numpy()


@lru_cache(maxsize=2)
def _mean_embedding(checker: str, device: Device) -> Tensor:
    return _load_checker(checker, device)[0].get_input_embeddings().weight.mean(0, dtype=torch.float32)


def read_all(
    questions: Sequence[Question], tokenizer: Any, network: Callable[[Any, Tensor], Tensor], device: Device
) -> np.ndarray:
    """A row for each question, from a network that is given a batch and the mask of its claims' tokens.

    A batch has one padded length, so no row depends on it.
    """
    distinct = {one: number for number, one in enumerate(dict.fromkeys(questions))}
    encoded = tokenizer(*map(list, zip(*distinct, strict=True)), truncation=True, max_length=_MAX_TOKENS)
    widths = np.array([-(-len(ids) // _PAD_TO) * _PAD_TO for ids in encoded["input_ids"]])
    results: dict[int, np.ndarray] = {}

    @torch.inference_mode()
    def read(rows: np.ndarray) -> None:
        some, width = {name: [column[row] for row in rows] for name, column in encoded.items()}, int(widths[rows[0]])
        batch = tokenizer.pad(some, padding="max_length", max_length=width, padding_side="right", return_tensors="pt")
        starts = torch.tensor([encoded.sequence_ids(row).index(1) for row in rows])
        is_claim = (torch.arange(width) >= starts[:, None]) & batch["attention_mask"].bool()
        with device.frozen(spread=True):
            results.update(
                zip(rows, network(batch.to(device.name), is_claim.to(device.name)).cpu().numpy(), strict=True)
            )

    batches = list(equal_sized(widths, device.batch(_BATCH_TOKENS)))
    for _ in track(device.map(partial(in_halves, read), batches), "check", unit="batches", total=len(batches)):
        pass
    return np.stack([results[distinct[one]] for one in questions])


def prepare(model: Any, device: Device) -> Any:
    """Put a loaded model on the device, ready for short texts."""
    if _is_deberta(model):
        _shorten_distances(model.base_model.encoder)
    return model.to(device.name, device.dtype).eval()


@lru_cache(maxsize=2)
def _load_checker(name: str, device: Device) -> tuple[Any, Any, int]:
    model, tokenizer = load_pretrained("checker", name, "AutoModelForSequenceClassification")
    labels = {label.lower(): int(number) for number, label in model.config.id2label.items()}
    if "entailment" not in labels:
        raise InputError(f"The checker {name!r} has no label 'entailment'. Name a model that was trained for NLI.")
    if _is_deberta(model):
        model.base_model.encoder.layer[-1].attention.register_forward_hook(_first_token_only)
    return prepare(model, device), tokenizer, labels["entailment"]


def _is_deberta(model: Any) -> bool:
    return bool(getattr(model.config, "position_buckets", 0) >= 2 * _FARTHEST)


def _shorten_distances(encoder: Any) -> None:
    """DeBERTa compares each token with 512 distances, which takes half of its time. A sentence needs far fewer."""
    table = encoder.rel_embeddings.weight
    table.data = table.data[len(table) // 2 - _FARTHEST : len(table) // 2 + _FARTHEST]
    for layer in encoder.layer:
        layer.attention.self.pos_ebd_size = _FARTHEST


def _first_token_only(_module: Any, _given: Any, output: tuple[Any, ...]) -> tuple[Any, ...]:
    """The classifier reads only the first token, so the last layer need not finish the others."""
    return (output[0][:, :1], *output[1:])
