"""Immutable Parquet files, addressed by URI. A file is named for its input and settings, so one that exists is done."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

DOCUMENTS = "documents"  # the stage that all other stages of a shard derive from


class Shards:
    """Tables at `<root>/<stage>/<name>.parquet`. A stage's name holds the hash of what determines its output."""

    def __init__(self, uri: str) -> None:
        self._fs, self._root = fs.FileSystem.from_uri(uri)

    def path(self, stage: str, name: str) -> str:
        return f"{self._root}/{stage}/{name}.parquet"

    def paths(self, stage: str, names: list[str]) -> list[str]:
        return [self.path(stage, name) for name in names]

    def exists(self, stage: str, name: str) -> bool:
        return bool(self._fs.get_file_info(self.path(stage, name)).is_file)

    def missing(self, stage: str, names: list[str]) -> list[str]:
        return [name for name in names if not self.exists(stage, name)]

    def read(self, stage: str, name: str, columns: list[str] | None = None) -> pa.Table:
        with self._fs.open_input_file(self.path(stage, name)) as stream:
            return pq.ParquetFile(stream).read(columns)

    def write(self, stage: str, name: str, table: pa.Table | pa.RecordBatchReader) -> None:
        with self.writer(stage, name, table.schema) as writer:
            for batch in table.to_batches() if isinstance(table, pa.Table) else table:
                writer.write_batch(batch)

    @contextmanager
    def writer(self, stage: str, name: str, schema: pa.Schema) -> Iterator[pq.ParquetWriter]:
        """Write a table piece by piece. It appears whole when the block ends, or not at all."""
        self._fs.create_dir(f"{self._root}/{stage}")
        partial = f"{self._root}/{stage}/{uuid.uuid4().hex}.partial"
        with pq.ParquetWriter(partial, schema, filesystem=self._fs, compression="zstd") as writer:
            yield writer
        self._fs.move(partial, self.path(stage, name))

    def stages(self) -> list[str]:
        return sorted(info.base_name for info in self._list(self._root) if not info.is_file)

    def keep_only(self, wanted: set[tuple[str, str]]) -> None:
        """Delete every file but the given (stage, name) pairs."""
        paths, stages = {self.path(*pair) for pair in wanted}, {stage for stage, _ in wanted}
        for stage in self.stages():
            if stage not in stages:
                self._fs.delete_dir(f"{self._root}/{stage}")
            for info in self._list(f"{self._root}/{stage}"):
                if info.path not in paths:
                    self._fs.delete_file(info.path)

    def _list(self, folder: str) -> list[fs.FileInfo]:
        return list(self._fs.get_file_info(fs.FileSelector(folder, allow_not_found=True)))
