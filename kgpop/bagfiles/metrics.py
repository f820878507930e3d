"""Held-out metrics as OpenNRE defines them, so that figures compare."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
lazy from matplotlib.figure import Figure


@dataclass(frozen=True)
class Evaluation:
    metrics: dict[str, float]  # auc, max_f1, macro_f1, p@N for each N, mean_p, and the threshold of the best F1
    relations: list[dict[str, Any]]  # the facts and AUC of each, and its precision, recall and F1 at that threshold
    precision: np.ndarray  # after each prediction, the surest first
    recall: np.ndarray

    def plot(self, path: Path) -> None:
        """Draw precision against recall, in the format that the file's name gives."""
        figure = Figure(figsize=(5, 4), layout="constrained")
        axes = figure.subplots()
        axes.plot(self.recall, self.precision)
        axes.set(
            xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02), title=f"AUC {self.metrics['auc']:.3f}"
        )
        axes.grid(alpha=0.3)
        figure.savefig(path, dpi=120)


def curve(scores: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Precision and recall down the ranking of every (pair, relation) but NA."""
    right = labels.ravel()[np.argsort(-scores.ravel(), kind="stable")].cumsum()
    return right / np.arange(1, len(right) + 1), right / max(1, labels.sum())


def auc(scores: np.ndarray, labels: np.ndarray) -> float:
    return float(np.trapezoid(*curve(scores, labels)))


def measure(scores: np.ndarray, labels: np.ndarray, relations: list[str], at: Sequence[int]) -> Evaluation:
    """Judge scores [bags, relations]. With fewer than N predictions, P@N is the precision of them all."""
    precision, recall = curve(scores, labels)
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-20)
    threshold = np.sort(scores, None)[::-1][f1.argmax()]
    facts, predicted, right = (marks.sum(0) for marks in (labels, scores >= threshold, labels & (scores >= threshold)))
    table = [
        {
            "relation": name,
            "facts": int(facts[n]),
            "auc": auc(scores[:, n], labels[:, n]),
            "precision": float(right[n] / max(1, predicted[n])),
            "recall": float(right[n] / max(1, facts[n])),
            "f1": float(2 * right[n] / max(1, predicted[n] + facts[n])),
        }
        for n, name in enumerate(relations)
    ]
    tops = {f"p@{n}": precision[min(n, len(precision)) - 1] for n in at}
    metrics = {
        "auc": auc(scores, labels),
        "max_f1": f1.max(),
        "macro_f1": np.mean([row["f1"] for row in table]),
        **tops,
        "mean_p": np.mean(list(tops.values())),
        "threshold": threshold,
    }
    return Evaluation({name: float(value) for name, value in metrics.items()}, table, precision, recall)
