import numpy as np
import pyarrow as pa
import pytest

from kgpop.fuse import refit


def examples(relation, confidence, accepted, rejected, asked=True):
    row = {"relation": relation, "subject_kind": "person", "object_kind": "place", "confidence": confidence}
    return [row | {"is_accepted": n < accepted, "asked": asked} for n in range(accepted + rejected)]


def confidences(verdicts, confidence=0.9):
    """Of a candidate of each of three relations."""
    names = {"subject_name": [{"kind": "person"}] * 3, "object_name": [{"kind": "place"}] * 3}
    fused = pa.table({"relation": range(3), "confidence": [confidence] * 3} | names)
    return refit.refitted(fused.to_reader(), refit.fit(verdicts)).read_all()["confidence"].to_pylist()


def test_many_verdicts_bring_each_relation_to_its_precision():
    found = confidences(examples(0, 0.9, 120, 80) + examples(1, 0.9, 196, 4))
    assert found[:2] == pytest.approx([0.6, 0.98], abs=0.02) and 0.8 < found[2] < 0.95


def test_a_few_verdicts_move_it_little_and_none_not_at_all():
    assert confidences([]) == [0.9] * 3 and 0.8 < confidences(examples(0, 0.9, 1, 1))[0] < 0.9


def test_somebody_who_only_picks_out_errors_does_not_empty_the_graph():
    assert min(confidences(examples(0, 0.9, 0, 100, asked=False))) > 0.8 > confidences(examples(0, 0.9, 0, 5))[0]


def test_picked_verdicts_still_tell_one_relation_from_another():
    found = confidences(examples(0, 0.9, 10, 30, asked=False) + examples(1, 0.9, 38, 2, asked=False))
    assert np.argsort(found).tolist() == [0, 2, 1] and found[0] < 0.8
