"""The seed KB as Parquet tables in the workspace. Each is described in its `sql/kb_*.sql`."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from kgpop import tables
from kgpop.errors import InputError
from kgpop.files import extension
from kgpop.kb.notes import Note, Notes
from kgpop.kb.sources import QUADS, find_files, read_quads
from kgpop.settings import Settings
from kgpop.workspace.engine import Engine, engine
from kgpop.workspace.folder import Workspace
from kgpop.workspace.keys import files_key, key
lazy from kgpop.kb.endpoint import download

TABLES = ["kb_triples", "kb_facts", "kb_names", "kb_classes", "kb_properties", "kb_entities"]  # each uses those before
SCHEMA, NOTES = "kb_schema", "kb_notes"  # stored beside them
_VERSION = 3  # raised when the same sources give other tables
_READ_WITH = {"language", "base_iri", "date_order", "legacy_encoding", "descriptions"}
_READ_WITH |= {name for name in Settings.model_fields if name.endswith("_predicates")}


def import_kb(workspace: Workspace, settings: Settings) -> str:
    """Store the KB's tables unless the workspace has them, and return the stage that holds them."""
    given, copies = find_files(settings), _downloaded(workspace, settings)
    files, values = [*given, *copies.values()], settings.model_dump(include=_READ_WITH)
    shards, stage = workspace.shards, f"kb-{key(_VERSION, files_key(files), values)}"
    if shards.exists(stage, SCHEMA):
        return stage
    notes = Notes({str(path): url for url, path in copies.items()})
    with pq.ParquetWriter(quads := workspace.scratch / "kb.parquet", QUADS) as writer:
        for batch in read_quads(files, settings, notes):
            writer.write_batch(batch)
    with engine(workspace.scratch, kb_read=str(quads)) as db:
        for name in ("kb_times", "kb_implied", "kb_pages", "kb_quads", "kb_own"):
            db.create(name, **values)
        for row in db.rows("kb_left_out"):
            notes.add("The KB", f"left out {row['what']} ({row['count']:,}): {row['examples']}.", is_loss=True)
        shards.write(stage, NOTES, notes.table())
        has_tables = bool(settings.descriptions) or any(extension(path) in tables.EXTENSIONS for path in files)
        db.create("kb_same", has_tables=has_tables, **values)
        _refuse_unclear_names(db)
        for name in TABLES:
            shards.write(stage, name, db.stream(name, **values))
            db.attach(**{name: shards.path(stage, name)})
        schema = db.table(SCHEMA)
        if not db.count("kb_names") and (db.count("kb_facts") or not len(schema)):
            raise InputError(
                f"The KB ({', '.join(map(str, settings.kb))}) names no entity. "
                "Give its entities an rdfs:label, or set label_predicates."
                + "".join(f"\n  {note}" for note in read_notes(workspace, stage) if note.is_loss)
            )
        shards.write(stage, SCHEMA, schema)
    return stage


def read_notes(workspace: Workspace, stage: str) -> list[Note]:
    """How each sheet and column was understood, and what was left out."""
    rows = workspace.shards.read(stage, NOTES).to_pylist() if workspace.shards.exists(stage, NOTES) else []
    return [Note(**row) for row in rows]


def stored_schema(workspace: Workspace, stage: str) -> pa.Table:
    """The rows of sql/kb_schema.sql. A KB that an earlier release stored has none."""
    return workspace.shards.read(stage, SCHEMA) if workspace.shards.exists(stage, SCHEMA) else pa.table({})


def views(workspace: Workspace, stage: str) -> dict[str, Any]:
    """The path of each table, by the name that the SQL knows it by."""
    return {name: workspace.shards.path(stage, name) for name in TABLES}


def _downloaded(workspace: Workspace, settings: Settings) -> dict[str, Path]:
    copies = {url: workspace.scratch / f"{key(url)}.nq" for url in settings.kb if isinstance(url, str)}
    for url, path in copies.items():
        download(url, path, settings.base_iri)
    return copies


def _refuse_unclear_names(db: Engine) -> None:
    if unclear := db.rows("kb_rivals"):
        listed = "".join(f"\n  {row['name']}: {', '.join(row['rivals'][:5])}" for row in unclear)
        raise InputError(
            f"A table of the KB uses a name that several entities bear. Write the id or IRI there:{listed}"
        )
