"""What the checker reads in a table of sentences, in the form in which the networks give it too."""

from collections import defaultdict

import pyarrow as pa

from kgpop.check.candidates import Candidate
from kgpop.check.checker import Checker
from kgpop.check.reading import candidates_in, read
from kgpop.check.relations import CheckedRelation
from kgpop.check.roles import DOUBTED, fit
from kgpop.workspace.engine import engine
from kgpop.workspace.schemas import INSTANCES, READINGS

LOWEST_KEPT = 0.1
_SLICE = 4000  # sentences, which bounds memory


def read_sentences(table: pa.Table, relations: list[CheckedRelation], checker: Checker, *, first: int) -> pa.Table:
    """Return the `INSTANCES` of a table of `SENTENCES`. The relations are numbered from `first`."""
    parts = [INSTANCES.empty_table()]
    for sentences in (table.slice(at, _SLICE) for at in range(0, len(table), _SLICE)):
        readings, pairs = read(candidates_in(sentences, relations, checker), relations, checker), defaultdict(list)
        for row, confidence in zip(readings.rows, readings.confidences(relations).tolist(), strict=True):
            if confidence >= LOWEST_KEPT:
                pairs[row.sentence["input"], row.head_at, row.tail_at].append((confidence, row.relation, row))
        rows = [
            dict(zip(("input", "head_at", "tail_at"), pair, strict=True))
            | {"readings": [(first + number, confidence) for confidence, number, _ in found], "keywords": []}
            | {"kinds": _kinds(best := max(found)[2], relations[best.relation])}
            for pair, found in pairs.items()
        ]
        with engine(threads=1, sentences=sentences, readings=pa.Table.from_pylist(rows, READINGS)) as db:
            parts.append(db.table("instances").cast(INSTANCES))
    return pa.concat_tables(parts)


def _kinds(row: Candidate, relation: CheckedRelation) -> list[str | None]:
    """A mention that the checker took for a member of a role's class is of that class, whatever NER said."""
    names = [role.classes if role.is_open else role.kinds for role in relation.roles]
    return [
        (own[0].lower() if len(own) == 1 else "") if fit(role, mention) == DOUBTED else None
        for role, own, mention in zip(relation.roles, names, row.mentions, strict=True)
    ]
