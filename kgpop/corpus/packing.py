"""Pack documents into shards, and pack shards again when they hold stale documents or are small."""

import hashlib
from collections import defaultdict
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kgpop.corpus.records import Document
from kgpop.workspace import schemas
from kgpop.workspace.catalog import Held
from kgpop.workspace.keys import key
from kgpop.workspace.shards import DOCUMENTS, Shards

_SMALL_SHARDS_KEPT = 4


class Packer:
    """Collects new documents, and writes a shard whenever it has enough text."""

    def __init__(self, shards: Shards, shard_chars: int) -> None:
        self.shard_of: dict[str, str] = {}  # by version
        self._shards, self._limit = shards, shard_chars
        self._rows: dict[str, dict[str, Any]] = {}
        self._chars = 0

    def add(self, version: str, document: Document) -> None:
        sha256 = hashlib.sha256(document.text.encode()).hexdigest()
        self._rows[version] = vars(document) | {"version": version, "sha256": sha256}
        self._chars += len(document.text)
        if self._chars >= self._limit:
            self.flush()

    def flush(self) -> None:
        if not self._rows:
            return
        name = key(*self._rows)
        if not self._shards.exists(DOCUMENTS, name):
            self._shards.write(DOCUMENTS, name, pa.Table.from_pylist(list(self._rows.values()), schemas.DOCUMENTS))
        self.shard_of |= dict.fromkeys(self._rows, name)
        self._rows, self._chars = {}, 0


def repack(
    shards: Shards, documents: dict[str, Held], *, stale: set[str], fresh: set[str], shard_chars: int
) -> dict[str, Held]:
    """Return the documents with each in a shard that holds no other, and with few shards that are small.

    `stale` shards hold some document that has gone. `fresh` ones have not been through the stages yet, so they are
    not merged with those that have. Every stage's output is carried over, so nothing is computed again.
    """
    members: dict[str, list[Held]] = defaultdict(list)
    for held in documents.values():
        members[held.shard].append(held)
    size = {shard: sum(held.chars for held in inside) for shard, inside in members.items()}
    small = sorted(shard for shard in members.keys() - fresh if size[shard] < shard_chars / 2)
    groups: list[list[str]] = []
    for shard in small if len(small) > _SMALL_SHARDS_KEPT else []:
        if not groups or sum(size[member] for member in groups[-1]) >= shard_chars / 2:
            groups.append([])
        groups[-1].append(shard)
    merged = {shard for group in groups for shard in group}
    groups += [[shard] for shard in sorted((stale & members.keys()) - merged)]

    moved = dict(documents)
    for parents in groups:
        inside = [held for shard in parents for held in members[shard]]
        name = _merge(shards, parents, {held.version: held.shard for held in inside})
        moved |= {held.id: held._replace(shard=name) for held in inside}
    return moved


def _merge(shards: Shards, parents: list[str], home: dict[str, str]) -> str:
    def rows(stage: str, columns: list[str] | None = None) -> pa.Table:
        parts = []
        for parent in parents:
            table = shards.read(stage, parent, columns)
            kept = pa.array([version for version, shard in home.items() if shard == parent], pa.string())
            parts.append(table.filter(pc.is_in(table["version"], kept)))
        return pa.concat_tables(parts, promote_options="default")  # format 1 had no column of mentions

    name = key(*rows(DOCUMENTS, ["version"])["version"].to_pylist())
    for stage in shards.stages():
        if all(shards.exists(stage, parent) for parent in parents) and not shards.exists(stage, name):
            shards.write(stage, name, rows(stage))
    return name
