"""Compare the corpus on disk with the documents that the workspace holds."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from kgpop.corpus.files import Source, find_sources
from kgpop.corpus.packing import Packer, repack
from kgpop.corpus.readers import read_documents
from kgpop.corpus.records import Document, Fields, Skipped, Skips
from kgpop.errors import InputError, unknown_document
from kgpop.locations import is_remote, location
from kgpop.settings import Settings
from kgpop.workspace.catalog import Changes, Held
from kgpop.workspace.folder import Workspace
from kgpop.workspace.keys import key

_ID_BYTES = 2000  # within the size of a key that PostgreSQL can index


class Intake:
    """The documents that the workspace will hold once the run commits. New ones are already in shards."""

    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self._workspace, self._settings = workspace, settings
        self._before = workspace.catalog.documents()
        self._after = dict(self._before)
        self._packer = Packer(workspace.shards, settings.shard_chars)
        self._skips, self._fields = Skips(), Fields(settings)
        refused = workspace.catalog.refused()
        self.changes = Changes(readmitted=refused if settings.readmit else set())
        self.refused = refused - self.changes.readmitted
        self.shards: list[str] = []

    def read_corpus(self) -> None:
        """Take in new and changed documents. One that has left the corpus stays, unless `prune` is set."""
        sources = {self._relative(source.path): source for source in find_sources(self._settings.corpus)}
        known, stamps = (
            self._workspace.catalog.sources(),
            {name: _stamp(source) + self._fields.key for name, source in sources.items()},
        )
        unchanged = {name for name, stamp in stamps.items() if known.get(name) == stamp and not self._settings.readmit}
        seen = {held.id: held for held in self._before.values() if held.source in unchanged}
        clashes, damaged, unsettled = self._read({n: s for n, s in sources.items() if n not in unchanged}, seen)
        self._packer.flush()

        for held in seen.values():
            if held.id not in clashes:
                self._after[held.id] = held if held.shard else held._replace(shard=self._packer.shard_of[held.version])
        for held in self._before.values():
            if held.id not in seen and held.source not in damaged:
                self._after[held.id] = held._replace(source=None)
                if self._settings.prune:
                    del self._after[held.id]
        self.changes.sources = {name: stamp for name, stamp in stamps.items() if name not in damaged | unsettled}
        if not self._after:
            skips = "".join(f"\n  {skip['examples'][0]}" for skip in self._skips.by_reason.values())
            raise InputError(
                f"No document could be read from {', '.join(map(str, self._settings.corpus))}. Check --corpus.{skips}"
            )
        self._pack()

    def forget(self, document: str) -> None:
        """Drop a document, and do not take this version of it in again."""
        if document not in self._after:
            raise unknown_document(document)
        self.changes.refused.add(self._after.pop(document).version)
        self._pack()

    @property
    def documents(self) -> dict[str, Held]:
        return self._after

    @property
    def drops_text(self) -> bool:
        """Whether some document, or a version of one, is leaving the workspace."""
        return any(
            id_ not in self._after or self._after[id_].version != old.version for id_, old in self._before.items()
        )

    def report(self) -> dict[str, Any]:
        kinds = Counter(
            "added" if id_ not in self._before else "changed"
            for id_, held in self._after.items()
            if id_ not in self._before or self._before[id_].version != held.version
        )
        counts = {"held": len(self._after), "added": kinds["added"], "changed": kinds["changed"]}
        return {"documents": counts | {"removed": len(self.changes.removed)}, "skipped": self._skips.by_reason}

    def _read(self, sources: dict[str, Source], seen: dict[str, Held]) -> tuple[set[str], set[str], set[str]]:
        """Add the files' documents to `seen`.

        Returns the ids that different documents share, the files that could not be read in full, and the files
        that are to be read again each time, since they repeat an id of another file or have something to report.
        """
        clashes, damaged, unsettled = set[str](), set[str](), set[str]()
        places: dict[str, str] = {}
        for name, source in sources.items():
            root = self._relative(source.root)
            for document in read_documents(source, self._fields):
                self._skips.admit(document)
                if isinstance(document, Skipped):
                    (unsettled if document.reason == "empty" and document.place != str(source.path) else damaged).add(
                        name
                    )
                    continue
                if "\0" in document.id or len(document.id.encode()) > _ID_BYTES:
                    self._skips.add(Skipped(document.place, "unusable id", f"use up to {_ID_BYTES} bytes, no NUL"))
                    unsettled.add(name)
                    continue
                if document.remark:
                    unsettled.add(name)
                document = self._unique(document, root, seen)
                version = key(*document.content)
                held = self._before.get(document.id)
                if version in self.refused:
                    self._skips.add(Skipped(document.place, "forgotten or rolled back", "--readmit takes it in again"))
                    if held:
                        seen.setdefault(held.id, held._replace(source=name))
                    continue
                if other := seen.get(document.id):
                    unsettled.add(name)
                    if other.version != version:
                        clashes.add(document.id)
                        unsettled.add(str(other.source))
                        first = places.get(document.id) or self._absolute(str(other.source))
                        self._skips.add(Skipped(document.place, "duplicate id", f"{first} has {document.id!r} too"))
                    continue
                shard = held.shard if held and held.version == version else ""
                if not shard:
                    self._packer.add(version, document)
                places[document.id] = document.place
                own_root = root if document.id_is_path else None
                seen[document.id] = Held(document.id, version, shard, name, own_root, len(document.text))
        return clashes, damaged, unsettled

    def _unique(self, document: Document, root: str, seen: dict[str, Held]) -> Document:
        """Put the root before a path that another root has. A root that is gone was moved, and gives up its paths."""
        if not document.id_is_path:
            return document
        ids = [document.id, f"{Path(root).name}/{document.id}", f"{root}/{document.id}"]
        holders = [seen.get(id_) or self._before.get(id_) for id_ in ids]
        own = [id_ for id_, held in zip(ids, holders, strict=True) if held and held.root == root]
        free = [
            id_
            for id_, held in zip(ids, holders, strict=True)
            if not held or (held.root and not self._absolute(held.root).exists())
        ]
        return replace(document, id=(own or free or ids[-1:])[0])

    def _pack(self) -> None:
        kept = {(held.version, held.shard) for held in self._after.values()}
        stored = {(held.version, held.shard) for held in self._before.values()} | set(self._packer.shard_of.items())
        self._after = repack(
            self._workspace.shards,
            self._after,
            stale={shard for _, shard in stored - kept},
            fresh=set(self._packer.shard_of.values()),
            shard_chars=self._settings.shard_chars,
        )
        self.shards = sorted({held.shard for held in self._after.values()})
        self.changes.written = [held for id_, held in self._after.items() if self._before.get(id_) != held]
        self.changes.removed = sorted(self._before.keys() - self._after.keys())

    def _relative(self, path: Path) -> str:
        root = self._workspace.root
        name = str(path) if is_remote(path) or is_remote(root) else os.path.relpath(path, root)
        return os.fsencode(name).decode(errors="backslashreplace")

    def _absolute(self, name: str) -> Path:
        root = self._workspace.root
        return location(name) if is_remote(name) or is_remote(root) else (root / name).resolve()


def _stamp(source: Source) -> str:
    try:
        return source.stamp()
    except OSError:
        return ""  # reading it will fail too, and say why
