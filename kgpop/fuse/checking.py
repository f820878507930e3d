"""Have the checker confirm the lead evidence of what would be published, where the networks alone are not enough."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from kgpop.check.claims import Question, question
from kgpop.workspace.engine import Engine
from kgpop.workspace.keys import key
from kgpop.workspace.schemas import ANSWERS, CHECKS

CONFIRMED = 0.75  # the entailment at which no further sentence is tried
_TRUSTED = {"well_learned": 1000, "sure": 0.8}  # see sql/doubtful.sql
_SENTENCES_TRIED = 3


def check(
    db: Engine,
    templates: list[str],
    ask: Callable[[Sequence[Question]], np.ndarray],
    answered: pa.Table,
    **wanted: Any,
) -> tuple[pa.Table, pa.Table]:
    """Return the `CHECKS` of the engine's `fused` candidates, and the `ANSWERS` that they rest on.

    A candidate's sentences are tried in turn until one is confirmed. Nothing in `answered` is asked again.
    """
    earlier = dict(zip(*(answered[name].to_pylist() for name in ANSWERS.names), strict=True))
    answers: dict[str, float] = {}
    checks = []
    for batch in db.stream("doubtful", sentences=_SENTENCES_TRIED, **_TRUSTED, **wanted):
        rows = [row | {"skipped": 0, "entailment": 0.0} for row in batch.to_pylist()]
        for turn in range(_SENTENCES_TRIED):
            pending = [row for row in rows if row["entailment"] < CONFIRMED and turn < len(row["evidence"])]
            questions = [question(row["evidence"][turn], templates[row["relation"]]) for row in pending]
            keys = [key(*one) for one in questions]
            new = {name: one for name, one in zip(keys, questions, strict=True) if name not in earlier}
            earlier |= zip(new, ask(list(new.values())).tolist() if new else (), strict=True)
            for row, name in zip(pending, keys, strict=True):
                answers[name] = earlier[name]
                if answers[name] > row["entailment"]:
                    row.update(skipped=turn, entailment=answers[name])
        checks.append(pa.Table.from_pylist(rows, CHECKS))
    return pa.concat_tables([CHECKS.empty_table(), *checks]), pa.table(
        [list(answers), list(answers.values())], schema=ANSWERS
    )
