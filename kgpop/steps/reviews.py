"""Bring verdicts into a run, and publish them between runs."""

from dataclasses import replace
from typing import Any

from kgpop.graph.reviews import reviews_table
from kgpop.graph.snapshot import SnapshotFiles
from kgpop.locations import duplicate
from kgpop.steps import graph, history
from kgpop.steps.job import Job
from kgpop.workspace.catalog import Changes
from kgpop.workspace.engine import engine
from kgpop.workspace.folder import Workspace
from kgpop.workspace.schemas import SENTENCES, VERDICTS


def with_verdicts(job: Job, stage: str, shards: list[str]) -> Job:
    """The job with the catalog's reviews, as they apply to a stage's sentences."""
    reviews = reviews_table(job.workspace.catalog)
    if not len(reviews):
        return job
    sentences = job.workspace.shards.paths(stage, shards) or SENTENCES.empty_table()
    with engine(None if job.is_read_only else job.workspace.scratch, reviews=reviews, sentences=sentences) as db:
        return replace(job, verdicts=db.table("verdicts", minted=f"{job.settings.base_iri}entity/").cast(VERDICTS))


def publish_verdicts(workspace: Workspace) -> bool:
    """Put a snapshot with today's verdicts in the current one's place, and return whether that was needed.

    Nothing is scored or checked again. The caller holds the lock.
    """
    current = workspace.current()
    job = Job.resumed(workspace, current)
    job = with_verdicts(job, current.stages["sentences"], current.shards)
    if job.verdicts_key == current.counts["verdicts"]:
        return False
    with workspace.recorded("review") as run:
        draft = replace(current, run=run, counts=current.counts | {"verdicts": job.verdicts_key})
        old, new = SnapshotFiles(workspace, current), SnapshotFiles(workspace, draft)
        for path in (old.candidates, old.fused, old.checks, old.documents):
            duplicate(path, new.folder / path.name)
        snapshot = graph.write_snapshot(job, draft, drops_text=False)
        made = workspace.catalog.run(current.run).report
        documents = made["documents"] | dict.fromkeys(("added", "changed", "removed"), 0)
        report: dict[str, Any] = (
            made | graph.report(job, snapshot) | {"run": run, "documents": documents, "seconds": {}}
        )
        workspace.sync()
        workspace.catalog.commit(run, report, Changes(dropped=current.run), snapshot)
        history.drop_snapshot_folders(workspace, spared=current.run)
    return True
