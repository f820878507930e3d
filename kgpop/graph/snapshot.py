"""A snapshot's folder. The Parquet files are the record; the Oxigraph store is an index that is built from them."""

import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq
import pyoxigraph as ox

from kgpop.bags.relations import Relation
from kgpop.errors import WorkspaceError, unknown_document
from kgpop.kb import tables
from kgpop.locations import is_remote, read_parquet
from kgpop.workspace import models, schemas
from kgpop.workspace.catalog import Held, Snapshot
from kgpop.workspace.engine import Engine, engine
from kgpop.workspace.folder import Workspace
from kgpop.workspace.locks import file_lock
from kgpop.workspace.shards import DOCUMENTS, MENDS

_QUADS = 200_000  # at a time, which bounds the loader's memory


class SnapshotFiles:
    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self.workspace, self.snapshot = workspace, snapshot
        self.folder = workspace.snapshots / snapshot.run
        self.candidates = self.folder / "candidates.parquet"  # the scored bags, with their evidence
        self.facts = self.folder / "facts.parquet"  # what was decided for each, as in sql/attributed.sql
        self.fused = self.folder / "fused.parquet"  # their confidences
        self.checks = self.folder / "checks.parquet"  # the checker's answers
        self.quads = self.folder / "quads.parquet"
        self.documents = self.folder / "documents.parquet"  # the catalog's rows, for a rollback
        self.store = workspace.local / "snapshots" / snapshot.run / "store"

    def held(self) -> dict[str, Held]:
        return {row["id"]: Held(**row) for row in read_parquet(self.documents).to_pylist()}

    @property
    def relations(self) -> list[Relation]:
        """Those of the model that are read."""
        known = models.manifest(self.workspace.models / self.snapshot.model)["relations"]
        return [Relation(**one) for one in known if one["iri"] in self.snapshot.counts["predicates"]]

    @property
    def texts(self) -> list[str] | pa.Table:
        return self.workspace.shards.paths(DOCUMENTS, self.snapshot.shards) or schemas.DOCUMENTS.empty_table()

    @property
    def sentences(self) -> list[str] | pa.Table:
        stage, shards = self.snapshot.stages["sentences"], self.snapshot.shards
        return self.workspace.shards.paths(stage, shards) or schemas.SENTENCES.empty_table()

    def locate(self, document: str) -> tuple[str, str]:
        """The id that a document's name stands for, and its shard."""
        with engine(held=str(self.documents)) as db:
            for row in db.rows("document_shard", id=(id_ := self.workspace.find_document(document))):
                return id_, row["shard"]
        raise unknown_document(document)

    def document(self, document: str) -> dict[str, Any]:
        id_, shard = self.locate(document)
        with engine(documents=self.workspace.shards.path(DOCUMENTS, shard)) as db:
            return db.rows("document", id=id_)[0]

    def load_store(self, threads: int = 1) -> None:
        """Build the index from all the quads. It appears whole, or not at all."""
        shutil.rmtree(unfinished := self.store.with_name("store.partial"), ignore_errors=True)
        unfinished.mkdir(parents=True)
        store = ox.Store(unfinished)
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(partial(self._load_share, store, threads), range(threads)))
        store.optimize()
        del store
        unfinished.rename(self.store)

    def _load_share(self, store: ox.Store, shares: int, share: int) -> None:
        for lines in islice(self.lines(), share, None, shares):
            store.bulk_load(as_text(lines), ox.RdfFormat.N_QUADS)

    @property
    def needs_fetching(self) -> bool:
        """Oxigraph needs a disk, so each machine that queries a workspace on S3 builds an index of its own."""
        return is_remote(self.folder) and not self.store.exists()

    def fetched(self) -> Self:
        if self.needs_fetching:
            with file_lock(self.workspace.local, "indexing", True):
                if self.needs_fetching:
                    self.load_store()
                    self.workspace.drop_indexes()
        return self

    def open_store(self) -> ox.Store:
        """A committed store is never written again, so any number of readers may open it."""
        try:
            return ox.Store.read_only(str(self.store))
        except OSError as error:
            raise WorkspaceError(f"The graph's index cannot be opened: {error}. `kgpop run` rebuilds it.") from None

    def has_store(self) -> bool:
        try:
            self.open_store()
        except WorkspaceError:
            return False
        return True

    @contextmanager
    def engine(self, scratch: Path | None = None) -> Iterator[Engine]:
        """An engine with the snapshot's `facts`, `candidates`, `documents`, `mends` and its KB."""
        shards, mends = self.workspace.shards, self.snapshot.stages.get(MENDS)
        with engine(
            scratch,
            facts=str(self.facts),
            candidates=str(self.candidates),
            documents=self.texts,
            mends=shards.path(mends, MENDS) if mends else schemas.MENDS.empty_table(),
            **tables.views(self.workspace, self.snapshot.kb),
        ) as db:
            yield db

    def choose(self, db: Engine, min_confidence: float | None = None) -> None:
        """Make the tables `chosen` and `cited`: the published facts, or the candidates down to a lower confidence."""
        threshold = self.snapshot.settings["min_confidence"]
        lowest = threshold if min_confidence is None else min_confidence
        db.create("chosen", min_confidence=lowest, all_candidates=lowest < threshold)
        db.create("cited")

    def describe_entities(self, db: Engine) -> None:
        """Make the table `typed_entities`, of those in the `chosen` facts."""
        db.create("entity_types", **self.snapshot.settings)
        db.create("typed_entities")

    def make_lines(self, db: Engine) -> pa.RecordBatchReader:
        """The quads of the `chosen` facts."""
        db.create("entity_types", **self.snapshot.settings)
        return db.stream("quads", model=self.snapshot.model, **self.snapshot.settings)

    def lines(self) -> Iterator[pa.RecordBatch]:
        """The stored quads, which are those of the published facts."""
        with self.quads.open("rb") as stream:
            yield from pq.ParquetFile(stream, pre_buffer=False).iter_batches(
                _QUADS, columns=["line"], use_threads=False
            )


def as_text(lines: pa.RecordBatch) -> str:
    return "".join(lines["line"].to_pylist())
