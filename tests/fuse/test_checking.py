import numpy as np
import pyarrow as pa
import pytest

from kgpop.bags.relations import Relation
from kgpop.fuse.checking import sure_audited


@pytest.mark.parametrize(
    ("answers", "facts", "sure"),
    [
        ([1] * 50 + [0] * 10, 30, 0.951),
        ([1] * 30 + [0] + [1] * 30, 30, 0.94),
        ([1] * 10, 30, 2),
        ([1, 1, 1, 0] * 20, 30, 2),
        ([], 30, 2),
        ([], 5000, 0.8),
    ],
)
def test_the_checker_is_spared_only_the_scores_at_which_it_confirmed_many(answers, facts, sure):
    checks = pa.table({"relation": np.zeros(len(answers), int), "entailment": np.array(answers, float)})
    relation = Relation("urn:r", "r", facts, [], [])
    assert sure_audited([relation], 1 - np.arange(len(answers)) / 1000, checks) == pytest.approx([sure])
