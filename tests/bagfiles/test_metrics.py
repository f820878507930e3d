import numpy as np
import pytest

from kgpop.bagfiles.metrics import measure


def test_the_metrics_equal_those_worked_out_by_hand():
    """The ranking is right, wrong, right, wrong, wrong, right."""
    scores, labels = np.array([[0.9, 0.8], [0.7, 0.3], [0.2, 0.1]]), np.array([[1, 0], [1, 0], [0, 1]], bool)
    result = measure(scores, labels, ["a", "b"], at=(2, 3, 300))
    assert result.metrics == pytest.approx(
        {
            "auc": (1 / 2 + 2 / 3) / 2 / 3 + (2 / 5 + 1 / 2) / 2 / 3,
            "max_f1": 2 / 3,
            "macro_f1": (1 + 0) / 2,
            "p@2": 1 / 2,
            "p@3": 2 / 3,
            "p@300": 1 / 2,
            "mean_p": (1 / 2 + 2 / 3 + 1 / 2) / 3,
            "threshold": 0.7,
        }
    )
    assert [(row["facts"], row["precision"], row["recall"]) for row in result.relations] == [(2, 1, 1), (1, 0, 0)]
