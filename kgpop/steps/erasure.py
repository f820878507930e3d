"""Forget a document, so that no file of the workspace has its text, or a name that only it held.

`begin` bars its text, and records that there is something to erase. Whichever flow runs next publishes a graph
without it, makes each earlier snapshot anew, and then calls `finish`. So a crash on the way loses nothing.
"""

import shutil
from typing import Any

from kgpop.corpus.identity import identified
from kgpop.corpus.intake import Intake
from kgpop.errors import unknown_document
from kgpop.graph.snapshot import SnapshotFiles
from kgpop.kb import tables
from kgpop.locations import children, remove, write_parquet
from kgpop.steps import history
from kgpop.steps.job import Job
from kgpop.workspace.catalog import FORGOTTEN, Changes, Held, Snapshot
from kgpop.workspace.engine import engine
from kgpop.workspace.folder import Workspace
from kgpop.workspace.keys import key

type _Gone = list[tuple[SnapshotFiles, list[Held]]]  # each kept snapshot, with its forgotten documents
_ENTITIES = ("subject", "object")


def begin(workspace: Workspace, name: str) -> None:
    """Bar every kept version of the document with this id or place. The caller holds the lock."""
    id_ = workspace.find_document(name)
    versions = [held[id_] for _, held in _kept(workspace) if id_ in held]
    if not versions:
        raise unknown_document(name)
    workspace.catalog.forget({held.digest for held in versions})


def anonymise_decisions(workspace: Workspace) -> None:
    """Take the forgotten documents' ids and names out of the mends and the verdicts."""
    if not (workspace.catalog.mends() or workspace.catalog.reviews()):
        return
    refused = workspace.catalog.refused()
    gone = [
        (SnapshotFiles(workspace, snapshot), [h for h in documents.values() if FORGOTTEN + h.digest in refused])
        for snapshot, documents in _kept(workspace)
    ]
    _drop_mends(workspace, gone)
    _anonymise_verdicts(workspace, gone)


def _drop_mends(workspace: Workspace, gone: _Gone) -> None:
    """A mend loses its links in those documents, and goes if it has a name that only they held. Its verdicts stay."""
    mends, ids, theirs = workspace.catalog.mends(), {held.id for _, own in gone for held in own}, set[str]()
    names = [link[field] for mend in mends for link in mend["links"] for field in ("words", "label")]
    for files, own in gone if names else ():
        with files.engine(workspace.scratch) as db:
            theirs |= {
                row["name"] for row in db.rows("forgotten_names", names=names, versions=[h.version for h in own])
            }
    for mend in mends:
        links = [
            link
            for link in mend["links"]
            if link["document"] not in ids and theirs.isdisjoint((link["words"], link["label"]))
        ]
        is_cited = any(review["evidence"]["document"] in ids for review in mend["reviews"])
        if is_cited or links != mend["links"]:
            rest = [mend | {"links": links}] if links and not is_cited else []
            workspace.catalog.change_reviews(added=[] if rest else mend["reviews"])
            workspace.catalog.change_mends(dropped=[mend["id"]], added=rest)


def _anonymise_verdicts(workspace: Workspace, gone: _Gone) -> None:
    """An entity keeps the hash that ends its IRI."""
    reviews = workspace.catalog.reviews()
    entities = [review[part] for review in reviews for part in _ENTITIES]
    ids, theirs, elsewhere = {held.id for _, own in gone for held in own}, set[str](), set[str]()
    for files, own in gone if reviews else ():
        with engine(workspace.scratch, sentences=files.sentences) as db:
            for row in db.rows("entity_holders", entities=entities, versions=[held.version for held in own]):
                (elsewhere if row["is_elsewhere"] else theirs).add(row["entity"])
    minted = f"{workspace.current().settings['base_iri']}entity/"

    def anonymous(review: dict[str, Any]) -> dict[str, Any]:
        is_cited = bool(review["evidence"]) and review["evidence"]["document"] in ids
        renamed = {
            part: f"{minted}forgotten-{iri[-12:]}"
            for part in _ENTITIES
            if (iri := review[part]).startswith(minted) and iri not in elsewhere and (is_cited or iri in theirs)
        }
        return review | renamed | ({"evidence": review["evidence"] | {"document": ""}} if is_cited else {})

    changed = [(old, new) for old in reviews if (new := anonymous(old)) != old]
    workspace.catalog.change_reviews(dropped=[old for old, _ in changed], added=[new for _, new in changed])


def tainted(workspace: Workspace) -> list[tuple[Snapshot, dict[str, Held]]]:
    """The earlier snapshots that hold a forgotten document, each with its documents."""
    refused = workspace.catalog.refused()
    return [kept for kept in _kept(workspace)[1:] if any(FORGOTTEN + h.digest in refused for h in kept[1].values())]


def commit_in_place(job: Job, run: str, report: dict[str, Any], intake: Intake, snapshot: Snapshot) -> None:
    """Put a snapshot in the place of the earlier one that the job was resumed from."""
    assert job.previous
    history.record_documents(job.workspace, snapshot, intake)
    job.workspace.catalog.commit(run, report, Changes(replaced=job.previous.run), snapshot)


def finish(job: Job) -> None:
    """Clear what the history says of documents and entities that have gone, and the files that nothing needs."""
    workspace, catalog = job.workspace, job.workspace.catalog
    history.collect_garbage(workspace)
    current = workspace.current()
    views: dict[str, Any] = tables.views(workspace, current.kb) | {
        "sentences": SnapshotFiles(workspace, current).sentences
    }
    with engine(workspace.scratch, **views) as db:
        db.create("held_entities")
        for path in children(workspace.changes):
            if path.suffix != ".parquet":
                remove(path)
                continue
            db.attach(changes=str(path))
            write_parquet(path, db.table("held_changes"))
    for folder in children(workspace.root / "sent"):
        if folder.name != key(job.settings.store_url):
            remove(folder)
    shutil.rmtree(workspace.scratch)
    catalog.erase(_without_examples)


def _without_examples(report: dict[str, Any]) -> dict[str, Any]:
    """A run's report or a snapshot's counts, with only its numbers."""
    plain: dict[str, Any] = {
        "relations": [each | {"added_examples": [], "retracted_examples": []} for each in report.get("relations", ())],
        "skipped": {why: skip | {"examples": []} for why, skip in report.get("skipped", {}).items()},
        "notes": [],
        "error": "It failed; the reason was erased when a document was forgotten.",
    }
    return {name: plain.get(name, value) for name, value in report.items()}


def _kept(workspace: Workspace) -> list[tuple[Snapshot, dict[str, Held]]]:
    snapshots = workspace.catalog.snapshots()
    return [(one, identified(workspace.shards, SnapshotFiles(workspace, one).held())) for one in snapshots]
