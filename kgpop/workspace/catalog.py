"""The workspace's small changing state. One transaction commits a run, so a crash leaves only unreferenced files."""

import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from kgpop.errors import InputError, OutageError, WorkspaceError, require

_SECONDS_TO_WAIT = 120  # for a large commit, during which SQLite lets nobody read
_SECONDS_TO_CONNECT = 15
_PARAMETERS = 10_000  # well within what SQLite and PostgreSQL take in one statement
_metadata = sa.MetaData()

# The workspace that a shared catalog belongs to. An SQLite catalog moves with its workspace, and has "" here.
_owner = sa.Table("owner", _metadata, sa.Column("workspace", sa.Text, primary_key=True))
_sources = sa.Table(
    "sources",
    _metadata,
    sa.Column("path", sa.Text, primary_key=True),
    sa.Column("stamp", sa.Text, nullable=False),
)
_documents = sa.Table(
    "documents",
    _metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("version", sa.Text, nullable=False),
    sa.Column("shard", sa.Text, nullable=False),
    sa.Column("source", sa.Text),
    sa.Column("root", sa.Text),
    sa.Column("chars", sa.Integer, nullable=False),
)
_refused = sa.Table("refused", _metadata, sa.Column("key", sa.Text, primary_key=True))
_reviews = sa.Table(
    "reviews",
    _metadata,
    *(sa.Column(part, sa.Text, primary_key=True) for part in ("subject", "predicate", "object")),
    sa.Column("verdict", sa.Text, nullable=False),
    sa.Column("reviewed_at", sa.Text, nullable=False),
    sa.Column("evidence", sa.JSON),
)
_runs = sa.Table(
    "runs",
    _metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("command", sa.Text, nullable=False),
    sa.Column("started", sa.Text, nullable=False),
    sa.Column("ended", sa.Text),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("report", sa.JSON, nullable=False),
)
_snapshots = sa.Table(
    "snapshots",
    _metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("run", sa.Text, nullable=False),
    sa.Column("inputs", sa.Text, nullable=False),
    sa.Column("model", sa.Text, nullable=False),
    sa.Column("kb", sa.Text, nullable=False),
    sa.Column("stages", sa.JSON, nullable=False),
    sa.Column("shards", sa.JSON, nullable=False),
    sa.Column("settings", sa.JSON, nullable=False),
    sa.Column("counts", sa.JSON, nullable=False),
)


class Held(NamedTuple):
    """The version of a document that the workspace holds."""

    id: str
    version: str
    shard: str
    source: str | None  # the file that has it, relative to the workspace; None once it has left that file
    root: str | None  # the corpus root, if the id is a path below it
    chars: int


@dataclass
class Changes:
    """What a run does to the catalog, besides adding a snapshot."""

    written: list[Held] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    refused: set[str] = field(default_factory=set)  # document versions, KBs and models that are not to come back
    readmitted: set[str] = field(default_factory=set)  # those that may again
    dropped: str | None = None  # the snapshot that a rollback undoes, or that one with new verdicts replaces
    sources: dict[str, str] | None = None  # the stamp of each file that need not be read while it keeps it


@dataclass(frozen=True)
class Snapshot:
    """A committed graph, and all that it was made from."""

    run: str  # also the name of its folder
    inputs: str  # a hash of everything that determines it
    model: str
    kb: str
    stages: dict[str, str]
    shards: list[str]
    settings: dict[str, Any]
    counts: dict[str, Any]


@dataclass(frozen=True)
class Run:
    id: str
    command: str
    started: str
    ended: str | None
    state: str  # running, completed, failed or interrupted
    report: dict[str, Any]


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Catalog:
    def __init__(self, url: sa.URL) -> None:
        self._is_shared = url.get_backend_name() != "sqlite"
        if self._is_shared:
            require("postgres", "psycopg")
        waiting = {"connect_timeout": _SECONDS_TO_CONNECT} if self._is_shared else {"timeout": _SECONDS_TO_WAIT}
        self._engine = sa.create_engine(url, poolclass=sa.NullPool, connect_args=waiting)

    def create(self, owner: str) -> None:
        """Make the tables, unless they are those of an `owner` that has not run yet."""
        with self._begin() as db:
            _metadata.create_all(db)
            other = db.scalar(sa.select(_owner))
            if other is None:
                db.execute(sa.insert(_owner).values(workspace=owner))
            elif other != owner or db.scalar(sa.select(_runs.c.id).limit(1)):
                raise WorkspaceError(
                    f"{self._engine.url} is the catalog of a workspace at {other}. Name a new database."
                )

    @contextmanager
    def lock(self, name: str, wait: bool) -> Iterator[bool]:
        """Hold one of PostgreSQL's advisory locks, for workspaces that several machines write to."""
        number, take = zlib.crc32(name.encode()), sa.func.pg_advisory_lock if wait else sa.func.pg_try_advisory_lock
        with self._connect().execution_options(isolation_level="AUTOCOMMIT") as db:
            try:
                yield db.scalar(sa.select(take(number))) is not False
            finally:
                with suppress(sa.exc.DBAPIError):  # closing frees it too, but only a moment later
                    db.execute(sa.select(sa.func.pg_advisory_unlock_all()))

    def documents(self, ids: Collection[str] | None = None) -> dict[str, Held]:
        """All documents, or at least those with the ids."""
        query = sa.select(_documents)
        if ids is not None and len(ids) <= _PARAMETERS:
            query = query.where(_documents.c.id.in_(ids))
        return {row[0]: Held(*row) for row in self._select(query)}

    def sources(self) -> dict[str, str]:
        return {row.path: row.stamp for row in self._select(sa.select(_sources))}

    def refused(self) -> set[str]:
        return {row.key for row in self._select(sa.select(_refused))}

    def snapshots(self) -> list[Snapshot]:
        """The snapshots that are kept, the current one first."""
        columns = [column for column in _snapshots.c if column.name != "number"]
        return [Snapshot(*row) for row in self._select(sa.select(*columns).order_by(_snapshots.c.number.desc()))]

    def current(self) -> Snapshot | None:
        return next(iter(self.snapshots()), None)

    def runs(self, limit: int | None = None) -> list[Run]:
        """The latest runs, newest first."""
        return [Run(*row) for row in self._select(sa.select(_runs).order_by(_runs.c.started.desc()).limit(limit))]

    def run(self, run: str) -> Run:
        for row in self._select(sa.select(_runs).where(_runs.c.id == run)):
            return Run(*row)
        raise InputError(f"The workspace has no run {run!r}.")

    def reviews(self) -> list[dict[str, Any]]:
        return [row._asdict() for row in self._select(sa.select(_reviews).order_by(*_reviews.primary_key))]

    def change_reviews(self, *, dropped: Iterable[dict[str, Any]] = (), added: Sequence[dict[str, Any]] = ()) -> None:
        """A review that is added replaces any other of its triple."""
        same = (column == sa.bindparam(f"its_{column.name}") for column in _reviews.primary_key)
        triples = ({f"its_{c.name}": review[c.name] for c in _reviews.primary_key} for review in (*dropped, *added))
        with self._begin() as db:
            _each(db, sa.delete(_reviews).where(*same), triples)
            _each(db, sa.insert(_reviews), added)

    def begin_run(self, run: str, command: str) -> None:
        """Record a run's start. The caller holds the lock, so a run still marked as running was killed."""
        with self._begin() as db:
            db.execute(sa.update(_runs).where(_runs.c.state == "running").values(state="interrupted"))
            db.execute(sa.insert(_runs).values(id=run, command=command, started=_now(), state="running", report={}))

    def fail_run(self, run: str, message: str) -> None:
        with self._begin() as db:
            _end_run(db, run, "failed", {"error": message})

    def commit(self, run: str, report: dict[str, Any], changes: Changes, snapshot: Snapshot | None) -> None:
        """Apply a run's changes and make its snapshot current, all or nothing."""
        with self._begin() as db:
            gone = [{"gone": id_} for id_ in [*changes.removed, *(held.id for held in changes.written)]]
            _each(db, sa.delete(_documents).where(_documents.c.id == sa.bindparam("gone")), gone)
            _each(db, sa.insert(_documents), (held._asdict() for held in changes.written))
            refused = (set(db.scalars(sa.select(_refused.c.key))) | changes.refused) - changes.readmitted
            db.execute(sa.delete(_refused))
            _each(db, sa.insert(_refused), ({"key": key} for key in refused))
            db.execute(sa.delete(_snapshots).where(_snapshots.c.run == changes.dropped))
            if changes.sources is not None:
                db.execute(sa.delete(_sources))
                _each(db, sa.insert(_sources), ({"path": p, "stamp": s} for p, s in changes.sources.items()))
            if snapshot:
                db.execute(sa.insert(_snapshots).values(asdict(snapshot)))
            if not _end_run(db, run, "completed", report):
                raise WorkspaceError("This run lost its lock, and another has begun since, so it published nothing.")

    def drop_snapshots(self, runs: list[str]) -> None:
        with self._begin() as db:
            db.execute(sa.delete(_snapshots).where(_snapshots.c.run.in_(runs)))

    def _select(self, query: Any) -> list[Any]:
        with self._connect() as db:
            return list(db.execute(query))

    @contextmanager
    def _begin(self) -> Iterator[sa.Connection]:
        with self._connect() as db, db.begin():
            yield db

    def _connect(self) -> sa.Connection:
        try:
            return self._engine.connect()
        except sa.exc.OperationalError as error:
            if not self._is_shared:
                raise
            raise OutageError(
                f"The catalog {self._engine.url} cannot be reached: {error.orig}\n"
                "Check the server, and the password in PGPASSWORD or ~/.pgpass."
            ) from None


def _each(db: sa.Connection, statement: Any, rows: Iterable[dict[str, Any]]) -> None:
    if listed := list(rows):
        db.execute(statement, listed)


def _end_run(db: sa.Connection, run: str, state: str, report: dict[str, Any]) -> bool:
    """Return whether it was still running."""
    running = (_runs.c.id == run) & (_runs.c.state == "running")
    return bool(db.execute(sa.update(_runs).where(running).values(ended=_now(), state=state, report=report)).rowcount)
