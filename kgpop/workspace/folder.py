"""The workspace, in a folder or on S3. With its own catalog, it can be copied or moved."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import platformdirs
import sqlalchemy as sa

from kgpop.errors import InputError, OutageError, WorkspaceError
from kgpop.locations import check_reachable, children, is_remote, move, write_bytes
from kgpop.workspace.catalog import Catalog, Snapshot
from kgpop.workspace.keys import key
from kgpop.workspace.locks import file_lock, sole_writer
from kgpop.workspace.migration import from_format_1
from kgpop.workspace.privacy import is_team_folder, make_private
from kgpop.workspace.shards import Shards

FORMAT = 2
STAMP = "workspace.json"


class Workspace:
    """Paths only, so it is cheap to pass to a task."""

    def __init__(self, root: Path) -> None:
        self.root = root if is_remote(root) else root.resolve()
        self.shards = Shards(self.root / "shards")
        self.models = self.root / "models"
        self.snapshots = self.root / "snapshots"
        self.changes = self.root / "changes"
        self.first_inputs = self.root / "inputs.json"  # the settings of a first run, until one has published

    @staticmethod
    def is_one(root: Path) -> bool:
        check_reachable(root)
        return (root / STAMP).is_file()

    @classmethod
    def open(cls, root: Path) -> Self:
        if not cls.is_one(root):
            _check_open(root)
            raise WorkspaceError(f"There is no workspace at {root}. Make one with `kgpop run`, or pass --workspace.")
        workspace = cls(root)
        if (found := workspace._stamp["format"]) > FORMAT:
            raise WorkspaceError(f"{root} has format {found}, and this kgpop reads format {FORMAT}. Upgrade kgpop.")
        if (home := workspace._stamp.get("home", str(workspace.root))) != str(workspace.root):
            raise WorkspaceError(
                f"{root} names the catalog of {home}, and two workspaces cannot share one. If it was moved, "
                f'change "home" in its {STAMP}. If it is a copy, copy the database too, and change "catalog" as well.'
            )
        return workspace

    @classmethod
    def create(cls, root: Path, catalog: str | None = None) -> Self:
        """Open the workspace at `root`, making it first if the folder is missing or empty."""
        if not cls.is_one(root):
            cls(root)._make(catalog)
        workspace = cls.open(root)
        if catalog and catalog != (own := workspace._stamp.get("catalog")):
            raise WorkspaceError(
                f"{root} keeps its catalog in {own or 'SQLite'}, not in {catalog}. Remove the setting catalog, "
                "or start a new workspace, to which --model brings this one's model."
            )
        return workspace

    @property
    def local(self) -> Path:
        """Where this machine keeps what needs a disk and can be lost: the graph's index, and the history of runs."""
        return self.own_cache if is_remote(self.root) else self.root

    @property
    def own_cache(self) -> Path:
        """A folder for this workspace that no other machine uses."""
        return make_private(platformdirs.user_cache_path("kgpop") / "workspaces" / key(str(self.root)))

    @property
    def scratch(self) -> Path:
        (folder := self.local / "scratch").mkdir(exist_ok=True)
        return folder

    @property
    def catalog(self) -> Catalog:
        return self._catalog(self._stamp.get("catalog"))

    def catalog_time(self) -> int:
        """When an SQLite catalog was last written, which costs far less to ask than the catalog."""
        return 0 if "catalog" in self._stamp else self._sqlite.stat().st_mtime_ns

    def current(self) -> Snapshot:
        if snapshot := self.catalog.current():
            return snapshot
        raise WorkspaceError(f"{self.root} has no graph yet. Let `kgpop run` finish first.")

    def find_document(self, name: str) -> str:
        """The id that a name stands for. A row without an id of its own is also found by its place, as path#n."""
        found = self.catalog.called(name) if self._stamp["format"] == FORMAT else []
        if not found or any(held.id == name for held in found):
            return name
        first, *others = [held.id for held in found if held.source] or [held.id for held in found]
        if others:
            raise InputError(f"Several rows have stood at {name}. Give the id of one: {', '.join([first, *others])}")
        return first

    def sync(self) -> None:
        """Put every file on the disk, so that the catalog cannot point to one that a power cut would lose."""
        for path in (path for name in ("shards", "models", "snapshots") for path in (self.local / name).rglob("*")):
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def drop_indexes(self) -> None:
        """Delete this machine's indexes of a workspace on S3, once their snapshots have gone."""
        for folder in children(self.local / "snapshots"):
            if not children(self.snapshots / folder.name):
                shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def recorded(self, command: str, **report: str) -> Iterator[str]:
        """Yield the id of a new run, which is recorded as failed unless it commits. The caller holds the lock."""
        run = f"{datetime.now(UTC):%Y%m%dT%H%M%S}-{secrets.token_hex(2)}"
        self.catalog.begin_run(run, command, report)
        try:
            yield run
        except BaseException as error:
            with suppress(sa.exc.OperationalError, OutageError):  # the next run marks it as interrupted
                self.catalog.fail_run(run, report | {"error": str(error) or type(error).__name__})
            raise

    @contextmanager
    def writing(self, *, briefly: bool = False) -> Iterator[None]:
        lock = self.catalog.lock if "catalog" in self._stamp else partial(file_lock, self.root)
        with sole_writer(lock, self.root, briefly=briefly):
            shutil.rmtree(self.scratch, ignore_errors=True)
            if self._stamp["format"] < FORMAT:
                from_format_1(self.catalog, self.shards, self.snapshots)
                self._stamp["format"] = FORMAT
                write_bytes(self.root / STAMP, json.dumps(self._stamp).encode())
            yield

    @cached_property
    def _stamp(self) -> dict[str, Any]:
        return dict(json.loads((self.root / STAMP).read_text("utf-8")))

    @property
    def _sqlite(self) -> Path:
        return self.root / "catalog.sqlite"

    def _catalog(self, url: str | None) -> Catalog:
        return Catalog(sa.make_url(url) if url else sa.URL.create("sqlite", database=str(self._sqlite)))

    def _make(self, catalog: str | None) -> None:
        root, unfinished = self.root, self.root / f"{STAMP}.partial"
        _check_open(root)
        if root.is_file() or (children(root) and not unfinished.exists()):
            raise WorkspaceError(f"{root} holds other files. Pass --workspace a new or empty folder.")
        if is_remote(root) and not catalog:
            raise WorkspaceError("A workspace on S3 needs the setting catalog: the URL of a PostgreSQL database.")
        if not is_remote(root):
            make_private(root, is_shared=is_team_folder(root if root.exists() else root.parent))
        if catalog:
            self._catalog(catalog).create(str(root))
        shared = {"catalog": catalog, "home": str(root)} if catalog else {}
        unfinished.write_text(json.dumps({"format": FORMAT} | shared), "utf-8")
        if not catalog:
            self._catalog(None).create("")
        move(unfinished, root / STAMP)


def _check_open(root: Path) -> None:
    if not is_remote(root) and root.is_dir() and not os.access(root, os.R_OK | os.X_OK):
        raise WorkspaceError(f"{root} is closed to you. Its owner can share it, as docs/serving.md describes.")
