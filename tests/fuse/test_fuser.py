import numpy as np
import pyarrow as pa
import pytest
from scipy.special import expit, logit

from kgpop.fuse.fuser import STATED, Fuser


def candidates(count, seed):
    """The text overrates relation 1, and a good fit of types matters."""
    random = np.random.default_rng(seed)
    score, fit, relation = random.uniform(0.1, 0.99, count), random.normal(size=count), random.integers(2, size=count)
    truth = expit(logit(score) + 2 * fit - 2 * relation)
    columns = {"score": score, "x_text": logit(score), "x_fit": fit, "relation": relation}
    return pa.table(columns | {"is_right": random.random(count) < truth}), truth


def test_confidence_in_a_clear_statement_is_the_chance_of_being_right(tmp_path):
    Fuser.fit(candidates(20_000, 0)[0], 2).save(tmp_path)
    unseen, truth = candidates(2000, 1)
    stated = unseen["score"].to_numpy() >= 0.92
    assert np.abs(Fuser.load(tmp_path).confidence(unseen) - truth)[stated].mean() < 0.02


def test_features_never_lift_what_the_text_does_not_state():
    unseen, _ = candidates(2000, 1)
    score, confidence = unseen["score"].to_numpy(), Fuser.fit(candidates(5000, 0)[0], 2).confidence(unseen)
    assert (confidence[score < STATED] <= score[score < STATED] + 1e-4).all()


def test_a_relation_without_examples_is_calibrated_by_the_others():
    fuser = Fuser.fit(candidates(5000, 0)[0], 3)
    rows = pa.table({"score": [0.9, 0.9], "x_text": [logit(0.9)] * 2, "x_fit": [-2.0, 2.0], "relation": [2, 2]})
    poor, good = fuser.confidence(rows)
    assert poor < 0.3 < 0.9 < good


def test_without_examples_a_clear_statement_keeps_its_score_and_a_weak_one_loses_some():
    rows = pa.table({"score": [0.9, 0.6], "x_text": logit([0.9, 0.6]), "x_fit": [1.0, 1.0], "relation": [0, 0]})
    clear, weak = Fuser.fit(candidates(10, 0)[0].slice(0, 0), 2).confidence(rows)
    assert clear == pytest.approx(0.9) and 0.4 < weak < 0.6
