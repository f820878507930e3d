"""Bring verdicts and mends into a run, and publish between runs those that change no link."""

from dataclasses import replace
from typing import Any

import pyarrow as pa

from kgpop.graph.reviews import reviews_table
from kgpop.graph.snapshot import SnapshotFiles
from kgpop.link.mends import links_of
from kgpop.locations import duplicate
from kgpop.steps import graph, history
from kgpop.steps.job import Job
from kgpop.workspace import schemas
from kgpop.workspace.catalog import Changes
from kgpop.workspace.engine import engine
from kgpop.workspace.folder import Workspace
from kgpop.workspace.keys import key
from kgpop.workspace.shards import MENDS


def with_verdicts(job: Job, stage: str, shards: list[str]) -> Job:
    """The job with the catalog's reviews, as they apply to a stage's sentences."""
    reviews = reviews_table(job.workspace.catalog, job.links)
    if not len(reviews):
        return job
    sentences = job.workspace.shards.paths(stage, shards) or schemas.SENTENCES.empty_table()
    with engine(None if job.is_read_only else job.workspace.scratch, reviews=reviews, sentences=sentences) as db:
        verdicts = db.table("verdicts", minted=f"{job.settings.base_iri}entity/")
    return replace(job, verdicts=verdicts.cast(schemas.VERDICTS))


def with_mends(job: Job) -> Job:
    """The job with the catalog's mends. They are stored, since the next job asks what has changed."""
    if not (mends := job.workspace.catalog.mends()):
        return replace(job, mends="")
    job.workspace.shards.write(stage := f"mends-{key(mends)}", MENDS, pa.Table.from_pylist(mends, schemas.MENDS))
    return replace(job, mends=stage)


def needs_linking(workspace: Workspace) -> bool:
    """Whether there are mends, or were, that only a flow can publish."""
    return links_of(workspace.catalog.mends()) != Job.resumed(workspace, workspace.current()).links


def publish_verdicts(workspace: Workspace) -> bool:
    """Put a snapshot with today's verdicts in the current one's place, and return whether that was needed.

    Nothing is linked, scored or checked again. The caller holds the lock.
    """
    current = workspace.current()
    before = Job.resumed(workspace, current)
    job = mended if (mended := with_mends(before)).links == before.links else before
    job = with_verdicts(job, current.stages["sentences"], current.shards)
    if (job.verdicts_key, job.mends) == (current.counts["verdicts"], before.mends):
        return False
    stages = {name: stage for name, stage in (current.stages | {MENDS: job.mends}).items() if stage}
    with workspace.recorded("review") as run:
        draft = replace(current, run=run, stages=stages, counts=current.counts | {"verdicts": job.verdicts_key})
        old, new = SnapshotFiles(workspace, current), SnapshotFiles(workspace, draft)
        for path in (old.candidates, old.fused, old.checks, old.documents):
            duplicate(path, new.folder / path.name)
        snapshot = graph.write_snapshot(job, draft, drops_text=False)
        made = workspace.catalog.run(current.run).report
        documents = made["documents"] | dict.fromkeys(("added", "changed", "removed"), 0)
        report: dict[str, Any] = (
            made | graph.report(job, snapshot) | {"run": run, "documents": documents, "seconds": {}, "flow_run": ""}
        )
        workspace.sync()
        workspace.catalog.commit(run, report, Changes(dropped=current.run), snapshot)
        history.drop_snapshot_folders(workspace, spared=current.run)
    return True
