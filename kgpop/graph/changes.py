"""What became of each run, and of a fact that the graph once had."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kgpop.locations import read_parquet
from kgpop.workspace.catalog import Run
from kgpop.workspace.folder import Workspace

_WHY = frozendict(
    unheld="the documents that stated it were changed or removed",
    unread="its sentences were linked or scored otherwise, after a mend or with another model or KB",
    rejected="a reviewer rejected it",
    uncertain="its confidence fell below the threshold",
    unconfirmed="the checker did not confirm it",
    conflict="the KB has another value",
    outranked="another value took its place",
)
_RUNS = 500


def rollback_of(run: Run, runs: Sequence[Run]) -> Run | None:
    """The rollback that undid a run, by going back to a graph from before it."""
    started = {one.id: one.started for one in runs}
    return next(
        (
            one
            for one in reversed(runs)
            if run.command == "run"
            and run.state == "completed"
            and "restored" in one.report
            and started.get(one.report["restored"], "") < run.started < one.started
        ),
        None,
    )


def changed_facts(workspace: Workspace, run: str) -> pa.Table | None:
    """The rows of sql/changed_facts.sql, or None if they are not kept."""
    path = workspace.changes / f"{run}.parquet"
    return read_parquet(path) if path.exists() else None


def retraction(workspace: Workspace, subject: str, predicate: str, object: str) -> dict[str, Any] | None:
    """The fact as it was, with the `run` that took it out of the graph, when, and why; or None if none did."""
    runs = workspace.catalog.runs(_RUNS)
    own = (pc.field("subject") == subject) & (pc.field("predicate") == predicate) & (pc.field("object") == object)
    for run in (run for run in runs if run.state == "completed"):
        facts = changed_facts(workspace, run.id)
        for row in facts.filter(own).to_pylist() if facts else ():
            rollback = rollback_of(run, runs)
            if (row["change"] == "added") != bool(rollback):
                return None
            why = "the run that added it was rolled back" if rollback else _WHY.get(row.get("why"), "a run dropped it")
            return row | {"run": (rollback or run).id, "at": (rollback or run).ended, "why": why}
    return None
