"""The graph as a reviewer sees it: with the verdicts that are still on their way into it, and what to judge next."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kgpop.graph.reviews import reviews_table
from kgpop.graph.snapshot import SnapshotFiles
from kgpop.workspace.engine import Engine
lazy from kgpop.fuse.checking import CERTAIN


class AsReviewed(SnapshotFiles):
    @contextmanager
    def engine(self, scratch: Path | None = None) -> Iterator[Engine]:
        with super().engine(scratch) as db:
            db.attach(stored=str(self.facts), reviews=reviews_table(self.workspace.catalog))
            db.define("facts_as_reviewed", "facts")
            yield db

    def queue(self, count: int) -> list[dict[str, Any]]:
        with self.engine() as db:
            return db.rows("review_queue", threshold=self.snapshot.settings["min_confidence"], count=count)

    def precisions(self) -> list[dict[str, Any]]:
        with self.engine() as db:
            db.attach(fused=str(self.fused), checks=str(self.checks))
            return db.rows("precisions", threshold=self.snapshot.settings["min_confidence"], certain=CERTAIN)

    def duplicates(self, count: int) -> list[dict[str, Any]]:
        with self.engine() as db:
            return db.rows("duplicates", count=count)
