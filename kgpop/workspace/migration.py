"""Bring a workspace of an earlier format up to date. Reading one needs none of this, so it may be read-only."""

from pathlib import Path

from kgpop.locations import read_parquet
from kgpop.workspace.catalog import Catalog, Held
from kgpop.workspace.keys import text_key
from kgpop.workspace.shards import Shards, stored_rows


def from_format_1(catalog: Catalog, shards: Shards, snapshots: Path) -> None:
    """Format 1 left a forgotten document in the earlier snapshots, and barred only its version. It can be repeated."""
    catalog.add_columns()
    refused = catalog.refused()
    tables = (read_parquet(snapshots / snapshot.run / "documents.parquet") for snapshot in catalog.snapshots())
    forgotten = {Held(**row) for table in tables for row in table.to_pylist() if row["version"] in refused}
    held = {document.version for document in catalog.documents().values()}
    if texts := {text_key(row["text"]) for old, row in stored_rows(shards, forgotten) if old.version not in held}:
        catalog.forget(texts)
