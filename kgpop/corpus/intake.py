"""Compare the corpus on disk with the documents that the workspace holds."""

import os
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from kgpop.corpus import identity
from kgpop.corpus.files import Source, find_sources
from kgpop.corpus.identity import Wording
from kgpop.corpus.packing import Packer, repack
from kgpop.corpus.readers import read_documents
from kgpop.corpus.records import Document, Fields, Skipped, Skips
from kgpop.errors import InputError
from kgpop.locations import is_remote, location
from kgpop.settings import Settings
from kgpop.workspace.catalog import FORGOTTEN, Changes, Held
from kgpop.workspace.folder import Workspace
from kgpop.workspace.keys import key, text_key
from kgpop.workspace.shards import stored_rows

_ADDED_BESIDE = (
    "Documents whose id another document has: {count:,}, such as {example}. Each was added beside the other, with ~ "
    "and a hash after its id. If one is a correction, take the old one out of the corpus and run with --prune."
)
_REPLACED = (
    "Documents that were replaced by an unrelated text with the same id: {count:,}, such as {example}. "
    "If that was not meant, `kgpop rollback` restores them."
)


class Intake:
    """The documents that the workspace will hold once the run commits. New ones are already in shards."""

    def __init__(self, workspace: Workspace, settings: Settings, documents: dict[str, Held] | None = None) -> None:
        """Start from the catalog's documents, or from those of an earlier snapshot."""
        self._workspace, self._settings = workspace, settings
        self._stored = workspace.catalog.documents() if documents is None else documents
        self._before = identity.identified(workspace.shards, self._stored)
        self._after = dict(self._before)
        self._packer = Packer(workspace.shards, settings.shard_chars)
        self._skips, self._fields = Skips(), Fields(settings)
        self._surprises: dict[str, list[str]] = defaultdict(list)  # examples, by their note
        refused = workspace.catalog.refused()
        self.changes = Changes(readmitted=refused if settings.readmit else set())
        self.refused = refused - self.changes.readmitted
        self.shards: list[str] = []
        # While the corpus is read:
        self._seen: dict[str, Held] = {}  # the documents that it has, by id
        self._unread: dict[str, list[str]] = defaultdict(list)  # each file's rows that were skipped; "" for all
        self._unsettled: set[str] = set()  # files to read again, since they repeat a document or have a remark
        self._by_text: dict[tuple[str, str], list[str]] = defaultdict(list)  # ids, by the id claimed and the digest

    def read_corpus(self) -> None:
        """Take in new and changed documents. One that has left the corpus stays, unless `prune` is set."""
        sources = {self._relative(source.path): source for source in find_sources(self._settings.corpus)}
        known = {} if self._settings.readmit else self._workspace.catalog.sources()
        stamps = {name: _stamp(source) + self._fields.key for name, source in sources.items()}
        unchanged = {name for name, stamp in stamps.items() if known.get(key(name)) == stamp}
        self._seen = {held.id: held for held in self._before.values() if held.source in unchanged}
        self._read({name: source for name, source in sources.items() if name not in unchanged})
        self._packer.flush()

        gone = [held for held in self._before.values() if held.id not in self._seen]
        unreadable = self._unreadable(gone)
        for held in (held for held in gone if held.id not in unreadable):
            self._after[held.id] = held._replace(source=None)
            if self._settings.prune:
                del self._after[held.id]
        for held in self._seen.values():
            self._after[held.id] = held if held.shard else held._replace(shard=self._packer.shard_of[held.version])
        settled = stamps.keys() - self._unread.keys() - self._unsettled
        self.changes.sources = {key(name): stamps[name] for name in settled}
        if not self._after and "forgotten" not in self._skips.by_reason:
            skips = "".join(f"\n  {skip['examples'][0]}" for skip in self._skips.by_reason.values())
            raise InputError(
                f"No document could be read from {', '.join(map(str, self._settings.corpus))}. Check --corpus.{skips}"
            )
        self.pack()

    def pack(self) -> None:
        """Leave out what has been forgotten, and put the documents in shards that hold no others."""
        self._after = {id_: held for id_, held in self._after.items() if FORGOTTEN + held.digest not in self.refused}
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
        self.changes.written = [held for id_, held in self._after.items() if self._stored.get(id_) != held]
        self.changes.removed = sorted(self._before.keys() - self._after.keys())

    @property
    def notes(self) -> list[str]:
        return [note.format(count=len(places), example=places[0]) for note, places in self._surprises.items()]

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

    def _read(self, sources: dict[str, Source]) -> None:
        """A new text under a held id waits until all files are read, which shows whether the old text has gone."""
        rivals: dict[str, list[Held]] = defaultdict(list)  # by the id that they claim
        for held in self._before.values():
            self._by_text[held.claimed, held.digest].append(held.id)
            if held.id not in self._seen and (held.source or held.id == held.claimed):
                rivals[held.claimed].append(held)
        waiting = []
        for name, source in sources.items():
            root = self._relative(source.root)
            for read in read_documents(source, self._fields):
                if self._skips.admit(read):
                    if read.remark:
                        self._unsettled.add(name)
                    document = self._unique(read, root)
                    held = Held(
                        document.id,
                        version="",
                        shard="",
                        source=name,
                        root=root if document.id_is_path else None,
                        chars=len(document.text),
                        claimed=document.id,
                        digest=text_key(document.text),
                        alias=document.alias,
                    )
                    if self._is_barred(document, held) or self._take_known(document, held):
                        continue
                    if document.id in rivals:
                        waiting.append((document, held))
                    else:
                        self._take_new(document, held)
                elif isinstance(read, Skipped) and read.row and read.reason == "empty":
                    self._unsettled.add(name)
                elif isinstance(read, Skipped):
                    self._unread[name].append(read.row)
        self._take_edits(waiting, rivals)

    def _is_barred(self, document: Document, new: Held) -> bool:
        if not self.refused:
            return False
        if any(FORGOTTEN + digest in self.refused for digest in identity.digests(document, new)):
            self._skips.add(Skipped("", "forgotten", "--readmit takes such a document in again"))  # its path may tell
            return True
        if self.refused.isdisjoint({new.digest, *identity.versions(document)}):
            return False
        if not self._by_text.get((new.claimed, new.digest)):  # format 1 barred only a version, at its place
            self.changes.refused.add(new.digest)
        self._skips.add(Skipped(document.place, "forgotten or rolled back", "--readmit takes it in again"))
        if earlier := self._before.get(document.id):
            self._seen.setdefault(earlier.id, earlier._replace(source=new.source))
        return True

    def _take_known(self, document: Document, new: Held) -> bool:
        """Take a document whose text is already held under the same id, or has just been read in another place."""
        ids = self._by_text.get((new.claimed, new.digest), [])
        earlier = None if ids else self._before.get(document.alias or "") or self._before.get(document.id)
        if earlier and earlier.digest in identity.digests(document, new):  # it was held when rows were read otherwise
            ids = [earlier.id]
        if free := [id_ for id_ in ids if id_ not in self._seen]:
            self._take(document, new._replace(id=document.alias if document.alias in free else free[0]))
        elif ids and new.source:
            self._unsettled.add(new.source)
        return bool(ids)

    def _take_new(self, document: Document, new: Held) -> None:
        if new.id in self._seen or new.id in self._before:
            new = new._replace(id=identity.qualified(document))
            self._surprises[_ADDED_BESIDE].append(f"{document.id!r} in {document.place}")
        self._take(document, new)

    def _take_edits(self, waiting: list[tuple[Document, Held]], rivals: dict[str, list[Held]]) -> None:
        """A text replaces the closest one that has left the corpus. Files may reuse ids, so others are added."""
        gone = {old for _, new in waiting for old in rivals[new.claimed] if old.id not in self._seen}
        closeness: dict[tuple[int, Held], float] = {}
        claims: dict[str, list[int]] = defaultdict(list)
        for at, (_, new) in enumerate(waiting):
            claims[new.claimed].append(at)
        for old, row in stored_rows(self._workspace.shards, gone):
            wording = Wording(row["text"], row["title"], row["url"])
            for at in claims[old.claimed]:
                document = waiting[at][0]
                closeness[at, old] = wording.relatedness(Wording(document.text, document.title, document.url))
        left = dict(enumerate(waiting))
        for at, old in sorted(closeness, key=lambda pair: (-closeness[pair], pair[0], pair[1].id)):
            document, new = waiting[at]
            is_rewritten = document.id_is_path or (old.source == new.source and not identity.is_serial(new.claimed))
            is_pruned = self._settings.prune and old.source not in self._unread
            if at in left and old.id not in self._seen and (closeness[at, old] or is_rewritten or is_pruned):
                if not closeness[at, old]:
                    self._surprises[_REPLACED].append(f"{old.id!r} by {document.place}")
                self._take(document, left.pop(at)[1]._replace(id=old.id))
        for document, new in left.values():
            if not self._take_known(document, new):
                self._take_new(document, new)

    def _take(self, document: Document, new: Held) -> None:
        document, old = replace(document, id=new.id), self._before.get(new.id)
        version = key(*document.content)
        shard = old.shard if old and old.version == version else ""
        if not shard:
            self._packer.add(version, document)
        if old:
            self._by_text[old.claimed, old.digest].remove(old.id)
        self._by_text[new.claimed, new.digest].append(new.id)
        self._seen[new.id] = new._replace(version=version, shard=shard)

    def _unreadable(self, gone: list[Held]) -> set[str]:
        """The ids of those that may still be in their file, in a row or a part that could not be read."""
        suspects = [held for held in gone if held.source in self._unread]
        whole = {name for name, rows in self._unread.items() if "" in rows}
        kept = {held.id for held in suspects if held.source in whole}
        skipped = {name: [(row, Wording(row)) for row in self._unread[name]] for name in self._unread.keys() - whole}
        for held, stored in stored_rows(self._workspace.shards, (s for s in suspects if s.id not in kept)):
            wording, rows = Wording(stored["text"]), skipped[str(held.source)]
            if any(identity.names(row, held.claimed) or wording.is_within(words) for row, words in rows):
                kept.add(held.id)
        return kept

    def _unique(self, document: Document, root: str) -> Document:
        """Put the root before a path that another root has. A root that is gone was moved, and gives up its paths."""
        if not document.id_is_path:
            return document
        ids = [document.id, f"{Path(root).name}/{document.id}", f"{root}/{document.id}"]
        holders = [self._seen.get(id_) or self._before.get(id_) for id_ in ids]
        own = [id_ for id_, held in zip(ids, holders, strict=True) if held and held.root == root]
        free = [
            id_
            for id_, held in zip(ids, holders, strict=True)
            if not held or (held.root and not self._absolute(held.root).exists())
        ]
        return replace(document, id=(own or free or ids[-1:])[0])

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
