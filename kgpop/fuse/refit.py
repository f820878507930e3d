"""Fit the confidence to the verdicts, on top of a model that stays as it is."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
lazy from scipy import optimize
lazy from scipy.special import expit, log_expit, logit

# The spread of each kind of weight before any verdict, in log odds.
_SPREADS = frozendict(all=0.5, slope=0.3, relation=0.75, subject=0.4, object=0.4, picked=4.0)
_SURE = 0.995
_CENTRE = 1.5  # log odds


def fit(examples: list[dict[str, Any]]) -> dict[str, float]:
    """A logistic regression on rows of sql/refit_examples.sql, with the model's log odds as its offset.

    People who pick what to judge mostly pick errors. Such sampling biases only the intercept (Prentice and Pyke,
    1979), so their verdicts get an intercept of their own, which is then left out.
    """
    if not examples:
        return {}
    odds = _odds(np.array([row["confidence"] for row in examples]))
    rows = [
        _features(row["relation"], row["subject_kind"], row["object_kind"], own) | {"picked": not row["asked"]}
        for row, own in zip(examples, odds, strict=True)
    ]
    names = sorted({name for row in rows for name in row})
    spreads = np.array([_SPREADS[name.partition(" ")[0]] for name in names])
    x = np.array([[row.get(name, 0.0) for name in names] for row in rows]) * spreads
    sign = np.array([1 if row["is_accepted"] else -1 for row in examples])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins = sign * (odds + x @ weights)
        return weights @ weights / 2 - log_expit(margins).sum(), weights - (sign * expit(-margins)) @ x

    fitted = optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x * spreads
    return {name: weight for name, weight in zip(names, fitted.round(3).tolist(), strict=True) if name != "picked"}


def refitted(fused: pa.RecordBatchReader, weights: Mapping[str, float]) -> pa.RecordBatchReader:
    def batches() -> Iterator[pa.RecordBatch]:
        for batch in fused:
            odds = _odds(batch["confidence"].to_numpy())
            kinds = (batch[side].field("kind").to_pylist() for side in ("subject_name", "object_name"))
            shifts = [
                sum(weights.get(name, 0.0) * value for name, value in _features(*row).items())
                for row in zip(batch["relation"].to_pylist(), *kinds, odds.tolist(), strict=True)
            ]
            column = batch.schema.get_field_index("confidence")
            yield batch.set_column(column, "confidence", pa.array(expit(odds + shifts).round(4)))

    return pa.RecordBatchReader.from_batches(fused.schema, batches()) if weights else fused


def _odds(confidences: np.ndarray) -> np.ndarray:
    return np.asarray(logit(confidences.clip(1 - _SURE, _SURE)))


def _features(relation: int, subject_kind: str, object_kind: str, odds: float) -> dict[str, float]:
    marks = ("all", f"relation {relation}", f"subject {relation} {subject_kind}", f"object {relation} {object_kind}")
    return dict.fromkeys(marks, 1.0) | {"slope": odds - _CENTRE}
