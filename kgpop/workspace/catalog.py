"""The workspace's small changing state. One transaction commits a run, so a crash leaves only unreferenced files."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.schema import CreateColumn

from kgpop.errors import InputError, OutageError, WorkspaceError, read_only, require

FORGOTTEN = "forgotten:"  # among the refused keys, before the digest of a text that no snapshot may hold
_ERASING = "erasing"  # among them while some file may still hold such a text
_REVIEWS_FOR_EACH_RUN = 0.2  # in a history
_SECONDS_TO_WAIT = 120  # for a large commit, during which SQLite lets nobody read
_SECONDS_TO_CONNECT = 15
_metadata = sa.MetaData()

# The workspace that a shared catalog belongs to. An SQLite catalog moves with its workspace, and has "" here.
_owner = sa.Table("owner", _metadata, sa.Column("workspace", sa.Text, primary_key=True))
_sources = sa.Table(
    "sources",
    _metadata,
    sa.Column("path", sa.Text, primary_key=True),  # hashed, since a file may be named for what was forgotten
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
    *(sa.Column(name, sa.Text, nullable=False, server_default="") for name in ("claimed", "digest")),
    sa.Column("alias", sa.Text),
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
_mends = sa.Table(  # made by the first mend, in a catalog that is older than this table
    "mends", _metadata, sa.Column("id", sa.Text, primary_key=True), sa.Column("mend", sa.JSON, nullable=False)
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
    claimed: str = ""  # the id that its file gives it, which other documents may claim too
    digest: str = ""  # the `text_key` of its text; this and `claimed` are empty as format 1 stored them
    alias: str | None = None  # where a row last stood, as path#n


@dataclass
class Changes:
    """What a run does to the catalog, besides adding a snapshot."""

    written: list[Held] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    refused: set[str] = field(default_factory=set)  # document versions, KBs and models that are not to come back
    readmitted: set[str] = field(default_factory=set)  # those that may again
    dropped: str | None = None  # the snapshot that a rollback undoes, or that one with new verdicts replaces
    replaced: str | None = None  # an earlier snapshot, whose place in the order the new one takes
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


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Catalog:
    def __init__(self, url: sa.URL) -> None:
        self._is_shared = url.get_backend_name() != "sqlite"
        if self._is_shared:
            require("postgres", "psycopg")
        shared = {"connect_timeout": _SECONDS_TO_CONNECT, "prepare_threshold": None}  # a pooler may lose a statement
        options = shared if self._is_shared else {"timeout": _SECONDS_TO_WAIT}
        self._engine = sa.create_engine(url, poolclass=sa.NullPool, connect_args=options)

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

    def add_columns(self) -> None:
        """Give the table of documents the columns that an earlier format lacks."""
        with self._begin() as db:
            stored = {column["name"] for column in sa.inspect(db).get_columns(_documents.name)}
            for column in (column for column in _documents.c if column.name not in stored):
                db.exec_driver_sql(f"ALTER TABLE {_documents.name} ADD {CreateColumn(column).compile(db)}")

    @contextmanager
    def lock(self, name: str, wait: bool) -> Iterator[bool]:
        """Hold one of PostgreSQL's advisory locks, for workspaces that several machines write to.

        It is a transaction's and not a session's, since a pooler may give a session to others between transactions.
        """
        take = sa.func.pg_advisory_xact_lock if wait else sa.func.pg_try_advisory_xact_lock
        with self._connect() as db:
            try:
                db.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
                yield db.scalar(sa.select(take(zlib.crc32(name.encode())))) is not False
            finally:
                with suppress(sa.exc.DBAPIError):  # closing frees it too, but only a moment later
                    db.rollback()

    def documents(self) -> dict[str, Held]:
        return {row[0]: Held(*row) for row in self._select(sa.select(_documents))}

    def called(self, name: str) -> list[Held]:
        """The documents that have this id or alias."""
        query = sa.select(_documents).where((_documents.c.id == name) | (_documents.c.alias == name))
        return [Held(*row) for row in self._select(query)]

    def sources(self) -> dict[str, str]:
        return {row.path: row.stamp for row in self._select(sa.select(_sources))}

    def refused(self) -> set[str]:
        return {row.key for row in self._select(sa.select(_refused))} - {_ERASING}

    def forget(self, digests: set[str]) -> None:
        """Bar texts for good, and have every file of the corpus read again."""
        with self._begin() as db:
            keys = {_ERASING, *(FORGOTTEN + digest for digest in digests)}
            db.execute(sa.delete(_refused).where(_refused.c.key.in_(keys)))
            _each(db, sa.insert(_refused), ({"key": key} for key in keys))
            db.execute(sa.delete(_sources))

    def is_erasing(self) -> bool:
        return bool(self._select(sa.select(_refused).where(_refused.c.key == _ERASING)))

    def erase(self, cleared: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
        """Clear each report, and write the files anew, since a database keeps deleted rows in them."""
        with self._begin() as db:
            _mends.create(db, checkfirst=True)
            for table, name, column in ((_runs, _runs.c.id, "report"), (_snapshots, _snapshots.c.run, "counts")):
                rows = db.execute(sa.select(name, table.c[column])).all()
                changed = ({"its": id_, column: new} for id_, old in rows if (new := cleared(old)) != old)
                _each(db, sa.update(table).where(name == sa.bindparam("its")), changed)
        with self._connect().execution_options(isolation_level="AUTOCOMMIT") as db:
            db.exec_driver_sql(f"VACUUM FULL {', '.join(_metadata.tables)}" if self._is_shared else "VACUUM")

    def end_erasing(self) -> None:
        with self._begin() as db:
            db.execute(sa.delete(_refused).where(_refused.c.key == _ERASING))

    def snapshots(self) -> list[Snapshot]:
        """The snapshots that are kept, the current one first."""
        columns = [column for column in _snapshots.c if column.name != "number"]
        return [Snapshot(*row) for row in self._select(sa.select(*columns).order_by(_snapshots.c.number.desc()))]

    def current(self) -> Snapshot | None:
        return next(iter(self.snapshots()), None)

    def runs(self, limit: int) -> list[Run]:
        """The latest runs, newest first. Reviews are many, so a few are added, and they push no other run out."""
        latest = sa.select(_runs).order_by(_runs.c.started.desc())
        reviews = latest.where(_runs.c.command == "review").limit(round(limit * _REVIEWS_FOR_EACH_RUN))
        others = latest.where(_runs.c.command.not_in(["review", "erase"])).limit(limit)
        runs = (Run(*row) for query in (others, reviews) for row in self._select(query))
        return sorted(runs, key=lambda run: run.started, reverse=True)

    def last_reading(self) -> Run:
        """The latest run that read the corpus and completed."""
        query = sa.select(_runs).where(_runs.c.command == "run", _runs.c.state == "completed")
        return Run(*self._select(query.order_by(_runs.c.started.desc()).limit(1))[0])

    def commands(self) -> dict[str, str]:
        return {row.id: row.command for row in self._select(sa.select(_runs.c.id, _runs.c.command))}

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

    def mends(self) -> list[dict[str, Any]]:
        """The oldest first."""
        with self._connect() as db:
            stored = db.scalars(sa.select(_mends.c.mend)) if sa.inspect(db).has_table(_mends.name) else ()
            return sorted(stored, key=lambda mend: (mend["made_at"], mend["id"]))

    def change_mends(self, *, dropped: Sequence[str] = (), added: Sequence[dict[str, Any]] = ()) -> None:
        with self._begin() as db:
            _mends.create(db, checkfirst=True)
            db.execute(sa.delete(_mends).where(_mends.c.id.in_(dropped)))
            _each(db, sa.insert(_mends), ({"id": mend["id"], "mend": mend} for mend in added))

    def begin_run(self, run: str, command: str, report: dict[str, Any]) -> None:
        """Record a run's start. The caller holds the lock, so a run still marked as running was killed."""
        with self._begin() as db:
            db.execute(sa.update(_runs).where(_runs.c.state == "running").values(state="interrupted"))
            db.execute(sa.insert(_runs).values(id=run, command=command, started=now(), state="running", report=report))

    def fail_run(self, run: str, report: dict[str, Any]) -> None:
        with self._begin() as db:
            _end_run(db, run, "failed", report)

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
            if snapshot and changes.replaced:
                db.execute(sa.update(_snapshots).where(_snapshots.c.run == changes.replaced).values(asdict(snapshot)))
            elif snapshot:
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
        try:
            with self._connect() as db, db.begin():
                yield db
        except sa.exc.DBAPIError as error:
            if not re.search("read-?only|permission denied", str(error.orig)):
                raise
            raise read_only(self._engine.url.database) from None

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
    return bool(db.execute(sa.update(_runs).where(running).values(ended=now(), state=state, report=report)).rowcount)
