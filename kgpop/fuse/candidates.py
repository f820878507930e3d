"""From candidate triples to facts."""

from typing import Any

import numpy as np
import pyarrow as pa

from kgpop.bags.examples import MISFIT
from kgpop.bags.relations import Relation, attach_relations
from kgpop.fuse.checking import CERTAIN, CONFIRMED
from kgpop.fuse.fuser import STATED, Fuser
from kgpop.workspace.engine import Engine

_LOWEST_KEPT = 0.1
_CLOSED = 0.02  # a relation whose next value is less likely than this to be new, such as a country
_STRANGER = 0.5  # what remains of the confidence in a value for it that the KB lacks, which is mostly a misread name


def judge(db: Engine, relations: list[Relation], hidden_lots: list[int]) -> pa.Table:
    """Return the rows of sql/judged.sql for the engine's `candidates`."""
    _make_features(db, relations, hidden_lots)
    db.alias("features", "questions")
    db.create("labels")
    return db.table("judged")


def fuse(db: Engine, relations: list[Relation], fuser: Fuser | None) -> pa.RecordBatchReader:
    """Return the engine's `candidates` as rows of sql/features.sql, with a `confidence` in place of the features.

    The fuser has weights for the first relations. The others' scores are the checker's, and calibrated already.
    """
    _make_features(db, relations, [])
    features = db.scan("features")
    schema = pa.schema([*(f for f in features.schema if not f.name.startswith("x_")), ("confidence", pa.float64())])

    def fused(batch: pa.RecordBatch) -> pa.RecordBatch:
        confidence = batch["score"].to_numpy().astype(np.float64).round(4)
        if fuser:
            own = batch.filter(is_own := batch["relation"].to_numpy() < len(fuser.weights))
            confidence[is_own] = fuser.confidence(own) * np.where(own["is_stranger"], _STRANGER, 1)
        return (
            batch.append_column("confidence", pa.array(confidence))
            .select(schema.names)
            .filter(confidence >= _LOWEST_KEPT)
        )

    return pa.RecordBatchReader.from_batches(schema, map(fused, features))


def decide(db: Engine, relations: list[Relation], **wanted: Any) -> pa.RecordBatchReader:
    """Return the rows of sql/facts.sql for the engine's `fused` and `checks`."""
    attach_relations(db, relations)
    return db.stream("facts", confirmed=CONFIRMED, certain=CERTAIN, **wanted)


def _make_features(db: Engine, relations: list[Relation], hidden_lots: list[int]) -> None:
    attach_relations(db, relations)
    db.create("type_fits", hidden_lots=hidden_lots)
    db.create("features", stated=STATED, misfit=MISFIT, closed=_CLOSED, hidden_lots=hidden_lots)
