"""DuckDB in memory, running the statements in `sql/` over Parquet files and Arrow tables."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from kgpop.locations import filesystem, is_remote, write_parquet

_MEMORY_LIMIT = "2GB"  # beyond it DuckDB spills to disk
_BATCH_ROWS = 50_000


@cache
def _statement(name: str) -> str:
    return resources.files("kgpop.sql").joinpath(f"{name}.sql").read_text("utf-8")


def _bound(statement: str, values: dict[str, Any]) -> dict[str, Any]:
    return {name: values[name] for name in re.findall(r"\$([a-z_]+)", _statement(statement))}


class Engine:
    """One DuckDB connection. A statement gets those of the given values that it names as `$parameters`."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, spill: Path) -> None:
        self._db, self._spill = connection, spill

    def attach(self, **tables: pa.Table | str | list[str]) -> None:
        """Name Arrow tables, or Parquet files, as views."""
        for name, source in tables.items():
            if isinstance(source, pa.Table):
                self._db.register(name, source)
            else:
                # DuckDB reads a path as a glob, and a folder named a=b as a column.
                files = [source] if isinstance(source, str) else source
                if is_remote(files[0]) and not self._db.filesystem_is_registered("s3"):
                    self._db.register_filesystem(filesystem(files[0]))  # DuckDB's own client is a download
                paths = [re.sub(r"[*?[]", r"[\g<0>]", path) for path in files]
                self._db.read_parquet(paths, hive_partitioning=False).create_view(name)

    def attach_batches(self, name: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
        """Name rows that need not fit in memory."""
        if self._spill == Path():  # there is no folder to write to
            return self.attach(**{name: pa.Table.from_batches(batches, schema)})
        write_parquet(path := self._spill / f"{name}.parquet", pa.RecordBatchReader.from_batches(schema, batches))
        return self.attach(**{name: str(path)})

    def create(self, statement: str, **values: Any) -> None:
        """Store a statement's result as a table with the statement's name."""
        sql = f'CREATE OR REPLACE TABLE "{statement}" AS\n{_statement(statement)}'
        self._db.execute(sql, _bound(statement, values))

    def define(self, statement: str, name: str) -> None:
        """Make a statement without parameters a view."""
        self._db.execute(f'CREATE OR REPLACE VIEW "{name}" AS\n{_statement(statement)}')

    def alias(self, table: str, name: str) -> None:
        """Give a table that `create` made the name by which another statement reads it."""
        self._db.table(table).create_view(name)

    def table(self, statement: str, **values: Any) -> pa.Table:
        return self._query(statement, values).to_arrow_table()

    def rows(self, statement: str, **values: Any) -> list[dict[str, Any]]:
        return list(self.table(statement, **values).to_pylist())

    def stream(self, statement: str, **values: Any) -> pa.RecordBatchReader:
        """Yield a result in batches. It must be read to its end before the next statement runs."""
        return self._query(statement, values).to_arrow_reader(_BATCH_ROWS)

    def scan(self, table: str, *, rows: int = _BATCH_ROWS) -> pa.RecordBatchReader:
        """Yield the rows of a table that `create` made."""
        return self._db.table(table).to_arrow_reader(rows)

    def count(self, table: str) -> int:
        return len(self._db.table(table))

    def _query(self, statement: str, values: dict[str, Any]) -> duckdb.DuckDBPyRelation:
        return self._db.sql(_statement(statement), params=_bound(statement, values) or None)


@contextmanager
def engine(scratch: Path | None = None, *, threads: int | None = None, **tables: Any) -> Iterator[Engine]:
    """Open an engine with the given views. It spills under `scratch`, and never downloads an extension."""
    with ExitStack() as stack:
        spill = ""
        with nullcontext() if scratch else suppress(OSError):  # a read-only container has no folder to spill to
            spill = stack.enter_context(tempfile.TemporaryDirectory(dir=scratch))
        config: dict[str, Any] = {
            "memory_limit": _MEMORY_LIMIT,
            "temp_directory": spill,
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
        }
        with duckdb.connect(config=config | ({"threads": threads} if threads else {})) as connection:
            connection.execute("SET enable_progress_bar = false")
            opened = Engine(connection, Path(spill))
            opened.attach(**tables)
            yield opened
