"""Immutable Parquet files. A file is named for its input and settings, so one that exists is done."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from kgpop.locations import children, read_parquet, remove, write_parquet
from kgpop.workspace.catalog import Held

DOCUMENTS = "documents"  # the stage that all other stages of a shard derive from
MENDS = "mends"  # the one table of a stage that holds the mends as they stood at some time


class Shards:
    """Tables at `<root>/<stage>/<name>.parquet`. A stage's name holds the hash of what determines its output."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def path(self, stage: str, name: str) -> str:
        return str(self._file(stage, name))

    def paths(self, stage: str, names: list[str]) -> list[str]:
        return [self.path(stage, name) for name in names]

    def exists(self, stage: str, name: str) -> bool:
        return self._file(stage, name).is_file()

    def missing(self, stage: str, names: list[str]) -> list[str]:
        stored = {path.name for path in children(self._root / stage)}
        return [name for name in names if f"{name}.parquet" not in stored]

    def read(self, stage: str, name: str, columns: list[str] | None = None) -> pa.Table:
        return read_parquet(self._file(stage, name), columns)

    def write(self, stage: str, name: str, table: pa.Table | pa.RecordBatchReader) -> None:
        write_parquet(self._file(stage, name), table)

    def stages(self) -> list[str]:
        return [path.name for path in children(self._root) if path.is_dir()]

    def keep_only(self, wanted: set[tuple[str, str]]) -> None:
        """Delete every file but the given (stage, name) pairs."""
        files, stages = {(stage, f"{name}.parquet") for stage, name in wanted}, {stage for stage, _ in wanted}
        for stage in self.stages():
            if stage not in stages:
                remove(self._root / stage)
            for path in children(self._root / stage):
                if (stage, path.name) not in files:
                    remove(path)

    def _file(self, stage: str, name: str) -> Path:
        return self._root / stage / f"{name}.parquet"


def stored_rows(shards: Shards, documents: Iterable[Held]) -> Iterator[tuple[Held, dict[str, Any]]]:
    """Each document with its row of `DOCUMENTS`, a shard at a time."""
    by_shard: dict[str, dict[str, Held]] = defaultdict(dict)
    for held in documents:
        by_shard[held.shard][held.version] = held
    for shard, wanted in by_shard.items():
        rows = shards.read(DOCUMENTS, shard).to_pylist()
        yield from ((wanted[row["version"]], row) for row in rows if row["version"] in wanted)
