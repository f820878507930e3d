"""Choose the relations to learn, and the subjects to set aside for calibration."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from kgpop.errors import InputError
from kgpop.files import open_text
from kgpop.workspace.engine import Engine

_LOTS = 60  # as in sql/kb_facts.sql
_ENOUGH_FOR_ONE_FOLD = 1000  # aligned facts
_MAX_FOLDS = 2


@dataclass(frozen=True)
class Relation:
    iri: str
    label: str
    facts: int  # those with both entities in one sentence of the training corpus
    head_kinds: list[str]
    tail_kinds: list[str]


@dataclass(frozen=True)
class Plan:
    relations: list[Relation]
    left_out: list[Relation]
    folds: list[list[int]]  # for each network, the lots of the subjects that it never trains on; the first is kept


def aligned_relations(db: Engine, wanted: list[str] | None) -> list[Relation]:
    """The wanted relations, or all of the KB's, as the engine's `sentences` show them."""
    db.create("pairs", known_only=True)
    known = [Relation(**row) for row in db.rows("aligned")]
    if wanted is None:
        return known
    by_name = {name: relation for relation in known for name in (relation.label, relation.iri)}
    return list({r.iri: r for r in (by_name.get(name) or Relation(name, name, 0, [], []) for name in wanted)}.values())


def plan_training(relations: list[Relation], left_out: list[Relation]) -> Plan:
    """A sixth of the subjects are set aside. With few facts, further networks set aside other sixths, to calibrate."""
    count = min(_MAX_FOLDS, math.ceil(_ENOUGH_FOR_ONE_FOLD / max(1, sum(r.facts for r in relations))))
    folds = [list(range(start, _LOTS, 6)) for start in range(count if relations else 0)]
    return Plan(sorted(relations, key=lambda relation: relation.iri), left_out, folds)


def read_wanted(path: Path | None) -> list[str] | None:
    """Read a file with one relation's IRI or label on each line."""
    if path is None:
        return None
    with open_text(path) as text:
        lines = [line.strip() for line in text]
    if wanted := [line.strip("<>") for line in lines if line and not line.startswith("#")]:
        return wanted
    raise InputError(f"{path} lists no relation. Write one IRI on each line, or leave out --relations.")


def relations_table(relations: list[Relation]) -> pa.Table:
    return pa.Table.from_pylist([asdict(relation) | {"relation": n} for n, relation in enumerate(relations)])


def attach_relations(db: Engine, relations: list[Relation]) -> None:
    """Make the tables of what the KB says about the relations."""
    db.attach(relations=relations_table(relations))
    db.create("profiles")
    db.create("truths")


def kinds_fit(relations: list[Relation], head_kinds: pa.ChunkedArray, tail_kinds: pa.ChunkedArray) -> np.ndarray:
    """Whether each relation takes each pair's kinds of entity. [pairs, relations]."""

    def fit(kinds: pa.ChunkedArray, taken: list[list[str]]) -> np.ndarray:
        encoded = kinds.combine_chunks().dictionary_encode()
        table = [[kind in allowed for allowed in taken] for kind in encoded.dictionary.to_pylist()]
        return np.array(table, bool).reshape(-1, len(taken))[encoded.indices.to_numpy()]

    return fit(head_kinds, [r.head_kinds for r in relations]) & fit(tail_kinds, [r.tail_kinds for r in relations])
