"""Commit a snapshot, go back to the one before, and delete what no kept snapshot needs."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from kgpop.corpus.identity import identified
from kgpop.corpus.intake import Intake
from kgpop.errors import WorkspaceError
from kgpop.graph.snapshot import SnapshotFiles
from kgpop.kb.tables import NOTES, SCHEMA, TABLES
from kgpop.locations import children, remove, write_parquet
from kgpop.steps.job import Job
from kgpop.steps.shard import NAME_DIGESTS
from kgpop.workspace.catalog import Changes, Held, Snapshot
from kgpop.workspace.folder import Workspace
from kgpop.workspace.shards import DOCUMENTS, MENDS

_RUNS_WITH_CHANGES = 100  # the latest, and as many reviews, whose added and retracted facts the workbench lists


def commit(job: Job, run: str, report: dict[str, Any], intake: Intake, snapshot: Snapshot | None) -> None:
    """Commit a run, with its snapshot if the graph has changed."""
    workspace = job.workspace
    if snapshot:
        record_documents(workspace, snapshot, intake)
    workspace.catalog.commit(run, report, intake.changes, snapshot)
    if snapshot and not job.previous and workspace.first_inputs.is_file():
        remove(workspace.first_inputs)
    workspace.catalog.drop_snapshots([old.run for old in workspace.catalog.snapshots()[job.settings.keep_snapshots :]])
    collect_garbage(workspace, spared=intake.changes.dropped or "")


def record_documents(workspace: Workspace, snapshot: Snapshot, intake: Intake) -> None:
    """Complete a snapshot's folder, and put it on the disk."""
    columns = {name: [getattr(held, name) for held in intake.documents.values()] for name in Held._fields}
    write_parquet(SnapshotFiles(workspace, snapshot).documents, pa.table(columns))
    workspace.sync()


def roll_back(workspace: Workspace, run: str) -> Snapshot:
    """Make the previous snapshot current, and refuse the documents, KB and model that the undone one brought."""
    snapshots = workspace.catalog.snapshots()
    if len(snapshots) < 2:
        raise WorkspaceError(f"{workspace.root} keeps no earlier graph to go back to.")
    undone, restored = snapshots[:2]
    now = identified(workspace.shards, workspace.catalog.documents())
    then = identified(workspace.shards, SnapshotFiles(workspace, restored).held())
    versions = {mark for held in then.values() for mark in (held.version, held.digest)}
    brought = {undone.kb, undone.model, *(mark for held in now.values() for mark in (held.version, held.digest))}
    changes = Changes(
        written=[held for id_, held in then.items() if now.get(id_) != held],
        removed=sorted(now.keys() - then.keys()),
        refused=brought - versions - {restored.kb, restored.model},
        readmitted=versions,
        sources={},
        dropped=undone.run,
    )
    workspace.catalog.commit(run, {"restored": restored.run}, changes, None)
    return restored


def collect_garbage(workspace: Workspace, *, spared: str = "") -> None:
    snapshots = workspace.catalog.snapshots()
    wanted = {(s.kb, table) for s in snapshots for table in (*TABLES, SCHEMA, NOTES)}
    wanted |= {
        (stage, shard)
        for s in snapshots
        for stage in (DOCUMENTS, *s.stages.values())
        for shard in (*s.shards, NAME_DIGESTS, MENDS)
    }
    workspace.shards.keep_only(wanted)
    _keep_folders(workspace.models, {s.model for s in snapshots})
    drop_snapshot_folders(workspace, spared=spared)


def drop_snapshot_folders(workspace: Workspace, *, spared: str = "") -> None:
    """Delete those that the catalog does not list, but for one that queries may still be reading."""
    _keep_folders(workspace.snapshots, {spared, *(snapshot.run for snapshot in workspace.catalog.snapshots())})
    commands, listed = workspace.catalog.commands(), children(workspace.changes)
    for is_review in (True, False):
        for path in [one for one in listed if (commands.get(one.stem) == "review") == is_review][:-_RUNS_WITH_CHANGES]:
            remove(path)
    workspace.drop_indexes()


def _keep_folders(parent: Path, kept: set[str]) -> None:
    for path in children(parent):
        if path.name not in kept:
            remove(path)
