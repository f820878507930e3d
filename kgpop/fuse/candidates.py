"""From scored instances to candidate triples, and from those to facts."""

import pyarrow as pa

from kgpop.bags.examples import MISFIT
from kgpop.bags.relations import Relation, attach_relations
from kgpop.extract.networks import Networks
from kgpop.fuse.fuser import STATED, Fuser
from kgpop.fuse.pooling import POOLED, pool
from kgpop.models.device import Device
from kgpop.models.mlnrnn import MAX_BAG
from kgpop.workspace.engine import Engine

_LOWEST_KEPT = 0.1
_CONFIDENCES = pa.schema([POOLED.field("bag"), POOLED.field("relation"), ("confidence", pa.float64())])


def score_bags(db: Engine, networks: Networks, device: Device, *, version: str = "") -> pa.RecordBatchReader:
    """Return the rows of sql/candidates.sql for the engine's `instances`.

    Bags that are unchanged in its `before`, which has those rows from the same `version` of the networks, keep them.
    """
    db.create("bag_digests", networks=version)
    db.create("members", cap=MAX_BAG)
    db.create("support", stated=STATED)
    db.attach(pooled=pa.Table.from_batches([pool(bags, networks, device) for bags in db.stream("bags")], POOLED))
    return db.stream("candidates", stated=STATED)


def judge(db: Engine, relations: list[Relation], hidden_lots: list[int]) -> pa.Table:
    """Return the rows of sql/judged.sql for the engine's `candidates`."""
    _make_features(db, relations, hidden_lots)
    db.alias("features", "questions")
    db.create("labels")
    return db.table("judged")


def decide(
    db: Engine, relations: list[Relation], fuser: Fuser, *, predicates: list[str], min_confidence: float
) -> pa.RecordBatchReader:
    """Return the rows of sql/facts.sql for the engine's `candidates`."""
    _make_features(db, relations, [])
    batches = []
    for features in db.scan("features"):
        confidence = fuser.confidence(features)
        batch = pa.record_batch([features["bag"], features["relation"], confidence], schema=_CONFIDENCES)
        batches.append(batch.filter(confidence >= _LOWEST_KEPT))
    db.attach(confidences=pa.Table.from_batches(batches, _CONFIDENCES))
    return db.stream("facts", predicates=predicates, min_confidence=min_confidence)


def _make_features(db: Engine, relations: list[Relation], hidden_lots: list[int]) -> None:
    attach_relations(db, relations, hidden_lots)
    db.create("features", stated=STATED, misfit=MISFIT, hidden_lots=hidden_lots)
