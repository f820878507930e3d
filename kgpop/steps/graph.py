"""Make the next snapshot from the scored shards."""

from dataclasses import replace
from itertools import chain
from typing import Any

import pyarrow as pa

from kgpop.errors import WorkspaceError
from kgpop.fuse import candidates, refit
from kgpop.fuse.fuser import Fuser
from kgpop.graph import publish
from kgpop.graph.snapshot import SnapshotFiles
from kgpop.locations import write_parquet
from kgpop.settings import RESOURCES
from kgpop.steps.job import Job
from kgpop.steps.shard import networks
from kgpop.workspace import schemas
from kgpop.workspace.catalog import Snapshot
from kgpop.workspace.engine import Engine
lazy from kgpop.fuse.pooling import score_bags

_LARGE_SHARE, _LARGE_COUNT = 0.25, 10  # retracting more than both needs to be confirmed
_TOTALS = ("published", "new", "added", "retracted", "conflicts")
_PATHS = {"workspace", "catalog", "corpus", "kb", "relations", "model"}
_FOR_ONE_RUN = {
    "allow_origins",
    "checker_price",
    "checker_concurrency",
    "retrain",
    "prune",
    "confirm_retractions",
    "readmit",
    *RESOURCES,
}


def draft_snapshot(job: Job, run: str, shards: list[str], predicates: list[str]) -> Snapshot:
    """The snapshot that a run will commit, still without its counts. It keeps the settings that last."""
    settings = job.settings.model_dump(mode="json", exclude=_PATHS | _FOR_ONE_RUN)
    inputs = job.graph_inputs(shards, predicates)
    counts = {"predicates": predicates, "verdicts": job.verdicts_key}
    return Snapshot(run, inputs, job.model, job.kb, job.stages(), shards, settings, counts)


def is_current(job: Job, draft: Snapshot) -> bool:
    """Whether the committed snapshot is already what the draft would become."""
    previous = job.previous
    if not previous or (previous.inputs, previous.counts["verdicts"]) != (draft.inputs, draft.counts["verdicts"]):
        return False
    files = SnapshotFiles(job.workspace, previous)
    return files.needs_fetching or files.has_store()


def pool_bags(job: Job, draft: Snapshot) -> None:
    """Start the snapshot's folder with its candidates. Only the bags that have changed are pooled and selected from."""
    files = SnapshotFiles(job.workspace, draft)
    instances = job.workspace.shards.paths(job.instances, draft.shards) or schemas.INSTANCES.empty_table()
    before = str(SnapshotFiles(job.workspace, job.previous).candidates) if job.previous else schemas.NO_CANDIDATES
    with job.engine(instances=instances, before=before) as db:
        write_parquet(files.candidates, scored_bags(db, job))


def scored_bags(db: Engine, job: Job) -> pa.RecordBatchReader:
    """The candidates in the engine's `instances`, whichever model read them."""
    readers = [*([networks(job.model_folder)] if job.learned else []), *([None] if job.checked else [])]
    first, others = score_bags(db, readers[0], job.device, version=job.pooling), readers[1:]
    later = (batch for reader in others for batch in score_bags(db, reader, job.device, version=job.pooling))
    return pa.RecordBatchReader.from_batches(first.schema, chain(first, later))


def fused(db: Engine, job: Job) -> pa.RecordBatchReader:
    return candidates.fuse(db, job.relations, Fuser.load(job.model_folder) if job.learned else None)


def fuse(job: Job, draft: Snapshot) -> Snapshot:
    """Give each candidate its confidence, and return the draft with the weights that the verdicts gave it."""
    files = SnapshotFiles(job.workspace, draft)
    with job.engine(candidates=str(files.candidates)) as db:
        rows, weights = fused(db, job), {}
        if len(job.verdicts):  # the rows are then read twice
            db.attach_batches("fused", rows.schema, rows)
            weights = refit.fit(db.rows("refit_examples"))
            rows = refit.refitted(db.scan("fused"), weights)
        write_parquet(files.fused, rows)
    return replace(draft, counts=draft.counts | {"refit": weights})


def write_snapshot(job: Job, draft: Snapshot, drops_text: bool) -> Snapshot:
    """Write the snapshot's folder, unless it would retract a large share of the graph without being told to."""
    new = SnapshotFiles(job.workspace, draft)
    old = SnapshotFiles(job.workspace, job.previous) if job.previous else None
    decided = job.workspace.scratch / "decided.parquet"
    with job.engine(fused=str(new.fused), checks=str(new.checks)) as db:
        wanted = {"predicates": draft.counts["predicates"], "min_confidence": draft.settings["min_confidence"]}
        write_parquet(decided, candidates.decide(db, job.relations, **wanted))
    relations = publish.record_facts(new, old, decided)
    counts = {name: sum(relation[name] for relation in relations) for name in _TOTALS}
    before = job.previous.counts["published"] if job.previous else 0
    if counts["retracted"] > max(_LARGE_SHARE * before, _LARGE_COUNT) and not job.settings.confirm_retractions:
        raise WorkspaceError(
            f"This run would retract {counts['retracted']:,} of the graph's {before:,} facts, so it published nothing. "
            "Check the corpus, the KB and the model. If the change is meant, run again with --confirm-retractions."
        )
    # Oxigraph keeps a string for ever, even once its last quad has gone, so a clone would keep a removed text.
    publish.build_store(new, None if drops_text else old, threads=job.settings.workers)
    links = {} if "links" in draft.counts else _links(job, draft)  # a review changes no link
    return replace(draft, counts=draft.counts | counts | links | {"relations": relations})


def _links(job: Job, draft: Snapshot) -> dict[str, Any]:
    with job.engine(sentences=job.sentences_of(draft.shards)) as db:
        return {"links": db.rows("link_rates")[0], "unlinked": db.rows("unlinked_names")}


def report(job: Job, snapshot: Snapshot | None) -> dict[str, Any]:
    """What a run did to the graph. Without a new snapshot, it added and retracted nothing."""
    counts = (snapshot or job.workspace.current()).counts
    unchanged = {} if snapshot else {"added": 0, "retracted": 0, "added_examples": [], "retracted_examples": []}
    facts = {name: unchanged.get(name, counts[name]) for name in _TOTALS}
    relations = [relation | unchanged for relation in counts["relations"]]
    return {"model": job.model, "facts": facts, "relations": relations, "links": counts["links"]}
