"""The fuser: a ridge logistic regression from a candidate's features to the chance that it is right.

All relations share one set of weights, and each may depart from it only as far as its own examples demand. So a
relation with few facts is calibrated by the others, and a KB with few facts keeps close to the text's own score.
"""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
from scipy import optimize, sparse, special

STATED = 0.5  # the score at which a sentence counts as stating a relation
_FILE = "fuser.json"
_SHARED_PENALTY, _OWN_PENALTY, _OWN_BIAS_PENALTY = 4.0, 20.0, 2.0
_ARRAYS = ("means", "scales", "weights", "clear")
_USUALLY_CLEAR = 0.8
_SHORTFALL_POWER = 0.6
_CROSS_FITS = 5


@dataclass(frozen=True)
class Fuser:
    features: list[str]
    means: np.ndarray
    scales: np.ndarray
    weights: np.ndarray  # [relations, features + 1], the bias last
    clear: np.ndarray  # [relations] the score that a clear statement of each gets

    @classmethod
    def fit(cls, judged: pa.Table, relations: int) -> Self:
        """Fit to rows of sql/judged.sql."""
        features = [name for name in judged.column_names if name.startswith("x_")]
        values = _matrix(judged, features)
        means, spreads = (values.mean(0), values.std(0)) if len(values) else np.zeros((2, len(features)))
        relation, right, score = (judged[name].to_numpy() for name in ("relation", "is_right", "score"))
        stated = (score[right & (relation == number) & (score > 0.3)] for number in range(relations))
        clear = np.array([np.quantile([*scores, _USUALLY_CLEAR], 0.75) for scores in stated])
        blank = cls(features, means, np.maximum(spreads, 0.5), np.zeros((relations, len(features) + 1)), clear)
        x = blank._design(judged)
        start, owner = judged["x_text"].to_numpy(), sparse.eye_array(relations, format="csc")[:, relation]
        penalties = np.full((relations + 1, x.shape[1]), _OWN_PENALTY)
        penalties[:, -1], penalties[-1] = _OWN_BIAS_PENALTY, _SHARED_PENALTY

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            w = flat.reshape(penalties.shape)
            logits = start + (x * (w[:-1] + w[-1])[relation]).sum(1)
            gradient = owner @ (x * (special.expit(logits) - right)[:, None])
            value = (np.logaddexp(0, logits) - right * logits).sum() + (penalties * w**2).sum() / 2
            return value, (np.vstack([gradient, gradient.sum(0)]) + penalties * w).ravel()

        w = optimize.minimize(loss, np.zeros(penalties.size), jac=True, method="L-BFGS-B").x.reshape(penalties.shape)
        return replace(blank, weights=w[:-1] + w[-1])

    def confidence(self, candidates: pa.Table | pa.RecordBatch) -> np.ndarray:
        """The chance of being right, less as far as the text falls short of a clear statement.

        The KB shows what is true, not what is stated, and types alone can guess much that is true. So features may
        lower a triple that the text states, but never lift one that it does not.
        """
        relation, score = candidates["relation"].to_numpy(), candidates["score"].to_numpy()
        shift = (self._design(candidates) * self.weights[relation]).sum(1)
        fused = special.expit(candidates["x_text"].to_numpy() + shift)
        fused *= np.minimum(1, score / self.clear[relation]) ** _SHORTFALL_POWER
        return np.where(score >= STATED, fused, np.minimum(fused, score)).round(4)

    def save(self, folder: Path) -> None:
        arrays = {name: getattr(self, name).tolist() for name in _ARRAYS}
        (folder / _FILE).write_text(json.dumps({"features": self.features} | arrays), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = json.loads((folder / _FILE).read_text("utf-8"))
        return cls(stored["features"], *(np.array(stored[name]) for name in _ARRAYS))

    def _design(self, candidates: pa.Table | pa.RecordBatch) -> np.ndarray:
        scaled = (_matrix(candidates, self.features) - self.means) / self.scales
        return np.hstack([scaled, np.ones((len(scaled), 1))])


def cross_fitted(judged: pa.Table, relations: int) -> np.ndarray:
    """Each row's confidence from a fuser that saw no row of its subject."""
    part = judged["subject"].combine_chunks().dictionary_encode().indices.to_numpy() % _CROSS_FITS
    confidences = np.zeros(len(judged))
    for held in (part == number for number in range(_CROSS_FITS)):
        confidences[held] = Fuser.fit(judged.filter(~held), relations).confidence(judged.filter(held))
    return confidences


def _matrix(candidates: pa.Table | pa.RecordBatch, features: list[str]) -> np.ndarray:
    return np.stack([candidates[name].to_numpy().astype(np.float64) for name in features], 1)
