"""Turn a file into documents."""

import io
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from kgpop.corpus.files import Source

_COMPRESSED = {".gz", ".bz2", ".zst"}


@dataclass(frozen=True)
class Document:
    id: str
    title: str
    text: str
    place: str  # its file and row, for messages
    id_is_path: bool


@dataclass(frozen=True)
class Skipped:
    place: str
    reason: str  # the same for all skips of one kind
    detail: str = ""


Reader = Callable[[Source], Iterator[Document | Skipped]]


def read_documents(source: Source) -> Iterator[Document | Skipped]:
    """Yield a file's documents, and a `Skipped` for each row, or rest of the file, that cannot be read."""
    path = source.path
    suffix = (path.with_suffix("") if path.suffix in _COMPRESSED else path).suffix.lower()
    if suffix not in _READERS:
        yield Skipped(str(path), "unsupported format", f"kgpop reads {', '.join(_READERS)}")
        return
    try:
        yield from _READERS[suffix](source)
    except UnicodeError as error:
        yield Skipped(str(path), "not UTF-8", f"{error}; save it as UTF-8")
    except (OSError, pa.ArrowException) as error:
        yield Skipped(str(path), "unreadable", str(error))


def _open(path: Path) -> io.TextIOWrapper:
    return io.TextIOWrapper(pa.input_stream(path), encoding="utf-8-sig", newline="")


def _read_text(source: Source) -> Iterator[Document | Skipped]:
    with _open(source.path) as stream:
        yield _document({"text": stream.read()}, source.name, str(source.path))


def _read_json_lines(source: Source) -> Iterator[Document | Skipped]:
    with _open(source.path) as stream:
        for number, line in enumerate(stream, 1):
            if not line.strip():
                continue
            place = f"{source.path}, line {number}"
            try:
                record = json.loads(line)
            except json.JSONDecodeError as error:
                yield Skipped(place, "invalid JSON", f"{error.msg} at column {error.colno}; write one object a line")
            else:
                yield _document(record, f"{source.name}#{number}", place)


def _read_parquet(source: Source) -> Iterator[Document | Skipped]:
    with pq.ParquetFile(source.path) as file:
        columns = [name for name in file.schema_arrow.names if name.strip().lower() in ("id", "title", "text")]
        records = (record for batch in file.iter_batches(1024, columns=columns) for record in batch.to_pylist())
        for number, record in enumerate(records, 1):
            yield _document(record, f"{source.name}#{number}", f"{source.path}, row {number}")


def _document(record: Any, path_id: str, place: str) -> Document | Skipped:
    fields = {name.strip().lower(): value for name, value in record.items()} if isinstance(record, Mapping) else {}
    text, title, id_ = (fields.get(name) for name in ("text", "title", "id"))
    if not isinstance(text, str):
        return Skipped(place, "no text", "a record needs a string field named text")
    if not text.strip():
        return Skipped(place, "empty")
    id_is_path = id_ in (None, "")
    document = Document(path_id if id_is_path else str(id_), str(title or ""), text, place, id_is_path)
    try:
        f"{document.id}{document.title}{text}".encode()
    except UnicodeEncodeError as error:
        return Skipped(place, "not UTF-8", f"{error.reason}; remove {error.object[error.start]!a}")
    return document


_READERS: dict[str, Reader] = {
    ".txt": _read_text,
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
    ".parquet": _read_parquet,
}
