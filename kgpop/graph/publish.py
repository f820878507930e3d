"""Write a new snapshot beside the committed one. Nothing reads it until the catalog points to it."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pyoxigraph as ox

from kgpop.graph.snapshot import SnapshotFiles, as_text
from kgpop.locations import write_parquet
from kgpop.workspace.engine import engine

_CHANGES_LISTED = 10_000  # added facts, and as many retracted ones, for the workbench


def record_facts(new: SnapshotFiles, old: SnapshotFiles | None, decided: Path) -> list[dict[str, Any]]:
    """Store the rows of sql/facts.sql with the runs that published them, and return the changes by relation."""
    added = pa.schema([("run", pa.string()), ("published_at", pa.string())])
    before = str(old.facts) if old else pa.unify_schemas([pq.read_schema(decided), added]).empty_table()
    with engine(new.workspace.scratch, facts=str(decided), before=before) as db:
        db.attach(documents=new.texts, old_candidates=str((old or new).candidates))
        now, same_model = (
            datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            old and old.snapshot.model == new.snapshot.model,
        )
        write_parquet(new.facts, db.stream("attributed", run=new.snapshot.run, now=now, same_model=bool(same_model)))
        changed = db.stream("changed_facts", count=_CHANGES_LISTED)
        write_parquet(new.workspace.changes / f"{new.snapshot.run}.parquet", changed)
        return db.rows("fact_changes")


def build_store(new: SnapshotFiles, old: SnapshotFiles | None, *, threads: int = 1) -> None:
    """Clone `old`'s store and apply the difference, or load everything if there is none to clone."""
    scratch = new.workspace.scratch
    with new.engine(scratch) as db:
        new.choose(db)
        write_parquet(new.quads, new.make_lines(db))
    if not (old and old.has_store()):
        new.load_store(threads)
        return
    new.store.parent.mkdir(parents=True, exist_ok=True)
    old.open_store().backup(new.store)
    store = ox.Store(new.store)
    with engine(scratch, before=str(old.quads), now=str(new.quads)) as db:
        for lines in db.stream("changed_quads"):
            for quad in ox.parse(as_text(lines.filter(pc.invert(lines["is_new"]))), ox.RdfFormat.N_QUADS):
                store.remove(quad)
            store.load(as_text(lines.filter(lines["is_new"])), ox.RdfFormat.N_QUADS)
    store.flush()
