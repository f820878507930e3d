"""Have the checker confirm the lead evidence of what would be published, where the networks alone are not enough."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from kgpop.bags.relations import Relation
from kgpop.check.claims import Question, question
from kgpop.workspace.schemas import CHECKS

CONFIRMED = 0.75  # the entailment at which no further sentence is tried
CERTAIN = 0.9  # and at which the confidence loses nothing
SENTENCES_TRIED = 3
_LOWEST_SURE = 0.8
_NEVER_SURE = 2.0
_WELL_LEARNED = 1000  # aligned facts, from which a relation's clear statements are always spared
_TOLERATED = 0.05  # a range of scores is spared only if less than this share of it is unconfirmed
_FILE = "sure.json"


def check(doubtful: pa.Table, templates: list[str], ask: Callable[[Sequence[Question]], np.ndarray]) -> pa.Table:
    """Return the `CHECKS` of rows of sql/doubtful.sql. A candidate's sentences are tried until one is confirmed."""
    rows = [row | {"skipped": 0, "entailment": 0.0} for row in doubtful.to_pylist()]
    for turn in range(SENTENCES_TRIED):
        pending = [row for row in rows if row["entailment"] < CONFIRMED and turn < len(row["evidence"])]
        answers = ask([question(row["evidence"][turn], templates[row["relation"]]) for row in pending])
        for row, answer in zip(pending, answers.tolist(), strict=True):
            if answer > row["entailment"]:
                row.update(skipped=turn, entailment=answer)
    return pa.Table.from_pylist(rows, CHECKS)


def sure_unaudited(relations: list[Relation]) -> list[float]:
    """For each relation, the text's score from which a candidate is spared the checker."""
    return [_LOWEST_SURE if relation.facts >= _WELL_LEARNED else _NEVER_SURE for relation in relations]


def sure_audited(relations: list[Relation], scores: np.ndarray, checks: pa.Table) -> list[float]:
    """Also spare the scores at which the checker confirms nearly all. The audited come highest score first."""
    sure, is_unconfirmed = sure_unaudited(relations), checks["entailment"].to_numpy() < CONFIRMED
    for number in range(len(relations)):
        own = (checks["relation"].to_numpy() == number) & (scores >= _LOWEST_SURE)
        gains = np.cumsum(_TOLERATED - is_unconfirmed[own])
        if gains.max(initial=0) >= 1:  # or one more failure would have undone it
            sure[number] = float(scores[own][gains.argmax()])
    return sure


def save_sure(folder: Path, sure: list[float]) -> None:
    (folder / _FILE).write_text(json.dumps(sure), "utf-8")


def load_sure(folder: Path) -> list[float]:
    return list(json.loads((folder / _FILE).read_text("utf-8")))
