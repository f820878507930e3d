"""The checker's deputy: the first layers of a small entailment model, under a head that learns the checker's answers.

The small model's own head will not do, since it refuses most true claims of some wordings.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from scipy import optimize, special, stats
from torch import Tensor

from kgpop.check.claims import Question
from kgpop.check.entailment import prepare, read_all
from kgpop.models.device import Device
from kgpop.progress import logger
from kgpop.reader.pretrained import exact_name, load_pretrained

type Answers = dict[Question, float]
_FILE = "deputy.json"
_LAYERS = 8  # of the default's 12; with 7 it agrees with the checker far less
_PENALTY = 700.0
_FOLDS = 5
_ENOUGH = 100  # answers of the rarer kind, yes or no
_LOWEST_AUC = 0.8


@dataclass(frozen=True)
class Deputy:
    model: str
    stands_for: str  # a key of the checker, and of the claims that it answered
    weights: list[float]
    bias: float

    @classmethod
    def fit(cls, model: str, stands_for: str, answers: Answers, device: Device) -> tuple[Self | None, Answers]:
        """Learn the checker's answers. Return the deputy, and what it answers to each question without having seen it.

        If those are too few or too poor, there is no deputy, and the answers remain the checker's.
        """
        wanted = np.array(list(answers.values()))
        is_yes = wanted >= 0.5
        if min(is_yes.sum(), (~is_yes).sum()) < _ENOUGH:
            return None, answers
        features, odds = _features(list(answers), model, device), np.empty(len(wanted))
        for held in (np.arange(len(wanted)) % _FOLDS == fold for fold in range(_FOLDS)):
            weights, bias = _regress(features[~held], wanted[~held])
            odds[held] = features[held] @ weights + bias
        auc = stats.mannwhitneyu(odds[is_yes], odds[~is_yes]).statistic / is_yes.sum() / (~is_yes).sum()
        logger.info(
            f"The deputy's AUC on {len(wanted):,} of the checker's answers is {auc:.2f}; it needs {_LOWEST_AUC}."
        )
        if auc < _LOWEST_AUC:
            return None, answers
        weights, bias = _regress(features, wanted)
        return cls(exact_name(model), stands_for, weights.tolist(), bias), dict(
            zip(answers, special.expit(odds), strict=True)
        )

    def entailments(self, questions: Sequence[Question], device: Device) -> np.ndarray:
        if not questions:
            return np.empty(0, np.float32)
        return special.expit(_features(questions, self.model, device) @ self.weights + self.bias)

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(asdict(self)), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        return cls(**json.loads((folder / _FILE).read_text("utf-8"))) if (folder / _FILE).is_file() else None


def _features(questions: Sequence[Question], name: str, device: Device) -> np.ndarray:
    """The mean, the highest and the lowest of each state over a claim's tokens."""
    model, tokenizer = _load(name, device)

    def pooled(batch: Any, is_claim: Tensor) -> Tensor:
        states, outside = model(**batch).last_hidden_state.float(), ~is_claim[..., None]
        mean = states.masked_fill(outside, 0).sum(1) / is_claim.sum(1, keepdim=True)
        highest, lowest = (
            states.masked_fill(outside, -torch.inf).amax(1),
            states.masked_fill(outside, torch.inf).amin(1),
        )
        return torch.cat([mean, highest, lowest], 1)

    return read_all(questions, tokenizer, pooled, device)


@lru_cache(maxsize=1)
def _load(name: str, device: Device) -> tuple[Any, Any]:
    model, tokenizer = load_pretrained("deputy", name, "AutoModel", _LAYERS)
    return prepare(model, device), tokenizer


def _regress(features: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, float]:
    """Ridge logistic regression on standardised features. The weights returned are for the raw ones."""
    means, scales = features.mean(0), features.std(0) + 1e-6
    x = ((features - means) / scales).astype(np.float64)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        odds = x @ (weights := flat[:-1]) + flat[-1]
        errors = special.expit(odds) - wanted
        value = (np.logaddexp(0, odds) - wanted * odds).sum() + _PENALTY * weights @ weights / 2
        return value, np.append(errors @ x + _PENALTY * weights, errors.sum())

    flat = optimize.minimize(loss, np.zeros(x.shape[1] + 1), jac=True, method="L-BFGS-B").x
    return flat[:-1] / scales, float(flat[-1] - flat[:-1] / scales @ means)
