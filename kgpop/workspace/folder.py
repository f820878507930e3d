"""The workspace folder. Nothing in it refers to its own location, so it can be copied or moved."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

import filelock
import sqlalchemy as sa

from kgpop.errors import BusyError, WorkspaceError
from kgpop.workspace.catalog import Catalog, Snapshot
from kgpop.workspace.shards import Shards

FORMAT = 1
_STAMP = "workspace.json"


class Workspace:
    """Paths and handles only, so it is cheap to pass to a task."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.shards = Shards((self.root / "shards").as_uri())
        self.models = self.root / "models"
        self.snapshots = self.root / "snapshots"
        self.changes = self.root / "changes"
        self.catalog_file = self.root / "catalog.sqlite"
        self.scratch = self.root / "scratch"

    @staticmethod
    def is_one(root: Path) -> bool:
        return (root / _STAMP).is_file()

    @classmethod
    def open(cls, root: Path) -> Self:
        if not cls.is_one(root):
            raise WorkspaceError(f"There is no workspace at {root}. Make one with `kgpop run`, or pass --workspace.")
        found = json.loads((root / _STAMP).read_text("utf-8"))["format"]
        if found != FORMAT:
            raise WorkspaceError(f"{root} has format {found}, and this kgpop reads format {FORMAT}. Upgrade kgpop.")
        return cls(root)

    @classmethod
    def create(cls, root: Path) -> Self:
        """Open the workspace at `root`, making it first if the folder is missing or empty."""
        partial = root / f"{_STAMP}.partial"  # marks a folder whose making was interrupted
        if not cls.is_one(root):
            if root.is_file() or (root.exists() and any(root.iterdir()) and not partial.exists()):
                raise WorkspaceError(f"{root} holds other files. Pass --workspace a new or empty folder.")
            root.mkdir(parents=True, exist_ok=True)
            partial.write_text(json.dumps({"format": FORMAT}), "utf-8")
            cls(root).catalog.create()
            partial.rename(root / _STAMP)
        return cls.open(root)

    @property
    def catalog(self) -> Catalog:
        return Catalog(sa.URL.create("sqlite", database=str(self.catalog_file)))

    def current(self) -> Snapshot:
        if snapshot := self.catalog.current():
            return snapshot
        raise WorkspaceError(f"{self.root} has no graph yet. Let `kgpop run` finish first.")

    def sync(self) -> None:
        """Put every file on the disk, so that the catalog cannot point to one that a power cut would lose."""
        for path in (path for name in ("shards", "models", "snapshots") for path in (self.root / name).rglob("*")):
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    @contextmanager
    def recorded(self, command: str) -> Iterator[str]:
        """Yield the id of a new run, which is recorded as failed unless it commits. The caller holds the lock."""
        run = f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{secrets.token_hex(2)}"
        self.catalog.begin_run(run, command)
        try:
            yield run
        except BaseException as error:
            with suppress(sa.exc.OperationalError):  # on a full disk; the next run marks it as interrupted
                self.catalog.fail_run(run, str(error) or type(error).__name__)
            raise

    @contextmanager
    def writing(self, *, briefly: bool = False) -> Iterator[None]:
        """Be the only writer. The operating system frees the lock when the process ends, however it ends.

        Others wait for one that writes `briefly`, so that a review cannot make a scheduled run fail.
        """
        door, lock = filelock.FileLock(self.root / "door"), filelock.FileLock(self.root / "lock", blocking=False)
        with ExitStack() as held:
            held.enter_context(door)
            try:
                held.enter_context(lock)
            except filelock.Timeout:
                raise BusyError(f"Another run is using {self.root}. Wait for it to end, and run again.") from None
            if not briefly:
                door.release()
            shutil.rmtree(self.scratch, ignore_errors=True)
            for folder in (self.scratch, self.models, self.snapshots, self.changes):
                folder.mkdir(exist_ok=True)
            yield
