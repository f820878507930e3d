"""The seed KB as Parquet tables in the workspace. Each is described in its `sql/kb_*.sql`."""

from typing import Any

from kgpop.errors import InputError
from kgpop.kb.rdf import find_files, read_triples
from kgpop.settings import Settings
from kgpop.workspace.engine import engine
from kgpop.workspace.folder import Workspace
from kgpop.workspace.keys import files_key, key

_DERIVED = ["kb_names", "kb_facts", "kb_classes", "kb_properties", "kb_entities"]  # each may use those before it
TABLES = ["kb_triples", *_DERIVED]
_VOCABULARY = {name for name in Settings.model_fields if name.endswith("_predicates")} | {"language"}


def import_kb(workspace: Workspace, settings: Settings) -> str:
    """Store the KB's tables unless the workspace has them, and return the stage that holds them."""
    files, vocabulary = find_files(settings.kb), settings.model_dump(include=_VOCABULARY)
    shards, stage = workspace.shards, f"kb-{key(files_key(files), vocabulary)}"
    if shards.exists(stage, TABLES[-1]):
        return stage
    shards.write(stage, "kb_triples", read_triples(files))
    with engine(workspace.scratch, kb_triples=shards.path(stage, "kb_triples")) as db:
        for name in _DERIVED:
            shards.write(stage, name, db.stream(name, **vocabulary))
            db.attach(**{name: shards.path(stage, name)})
            if name == "kb_names" and not shards.read(stage, name, ["is_label"]).num_rows:
                raise InputError(
                    f"The KB ({', '.join(map(str, files))}) names no entity in the language {settings.language!r}. "
                    "Give its entities an rdfs:label, or set label_predicates or language."
                )
    return stage


def views(workspace: Workspace, stage: str) -> dict[str, Any]:
    """The path of each table, by the name that the SQL knows it by."""
    return {name: workspace.shards.path(stage, name) for name in TABLES}
