"""From scored instances to candidate triples, and from those to facts. The engine has the KB and `instances`."""

import pyarrow as pa

from kgpop.bags.examples import MISFIT
from kgpop.bags.relations import attach_relations
from kgpop.extract.networks import Networks
from kgpop.fuse.fuser import STATED, Fuser
from kgpop.fuse.pooling import POOLED, pool
from kgpop.models.device import Device
from kgpop.models.mlnrnn import MAX_BAG
from kgpop.workspace.engine import Engine

_LOWEST_KEPT = 0.1
_CONFIDENCES = pa.schema([POOLED.field("bag"), POOLED.field("relation"), ("confidence", pa.float64())])


def judge(db: Engine, networks: Networks, hidden_lots: list[int], device: Device) -> pa.Table:
    """Return the rows of sql/judged.sql."""
    _make_features(db, networks, hidden_lots, device)
    db.alias("features", "questions")
    db.create("labels")
    return db.table("judged")


def decide(
    db: Engine, networks: Networks, *, predicates: list[str], min_confidence: float, device: Device
) -> pa.RecordBatchReader:
    """Return the rows of sql/facts.sql."""
    _make_features(db, networks, [], device)
    fuser, batches = Fuser.load(networks.folder), []
    for features in db.scan("features"):
        confidence = fuser.confidence(features)
        batch = pa.record_batch([features["bag"], features["relation"], confidence], schema=_CONFIDENCES)
        batches.append(batch.filter(confidence >= _LOWEST_KEPT))
    db.attach(confidences=pa.Table.from_batches(batches, _CONFIDENCES))
    return db.stream("facts", predicates=predicates, min_confidence=min_confidence)


def _make_features(db: Engine, networks: Networks, hidden_lots: list[int], device: Device) -> None:
    attach_relations(db, networks.relations, hidden_lots)
    db.create("members", cap=MAX_BAG)
    db.create("support", stated=STATED)
    db.attach(pooled=pa.Table.from_batches([pool(bags, networks, device) for bags in db.stream("bags")], POOLED))
    db.create("features", stated=STATED, misfit=MISFIT, hidden_lots=hidden_lots)
