"""Turn a file into documents."""

import io
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from kgpop import tables
from kgpop.corpus import extraction
from kgpop.corpus.files import Source
from kgpop.corpus.records import Document, Fields, Skipped
from kgpop.errors import UnreadableFileError
from kgpop.files import decode, extension, lines_of, open_bytes, open_text, read_bytes

type Read = Iterator[Document | Skipped]
_MEGABYTES_OF_JSON = 200


def read_documents(source: Source, fields: Fields) -> Read:
    """Yield a file's documents, and a `Skipped` for each row, or rest of the file, that cannot be read."""
    place = str(source.path)
    if not (reader := _READERS.get(extension(source.path))):
        yield Skipped(place, "unsupported format", f"kgpop reads {', '.join(_READERS)}")
        return
    try:
        if source.path.is_file() and not source.path.stat().st_size:
            yield Skipped(place, "empty")
        else:
            yield from reader(source, fields)
    except UnreadableFileError as error:
        yield Skipped("", error.reason, str(error))
    except Exception as error:  # a damaged file can break a parser in any way, and must not stop the run
        yield Skipped(place, "unreadable", f"{type(error).__name__}: {error}")


def _read_whole(extract: Callable[[Path, str], extraction.Extracted], source: Source, fields: Fields) -> Read:
    yield fields.whole(path_id=source.name, place=str(source.path), **extract(source.path, fields.legacy))


def _read_json(source: Source, fields: Fields) -> Read:
    """One record, a list of them, an object that wraps such a list, or JSON Lines under this name."""
    try:
        content = json.loads(decode(read_bytes(source.path, megabytes=_MEGABYTES_OF_JSON), fields.legacy), strict=False)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and not _is_array(source):
            yield from _read_json_lines(source, fields)
        else:
            yield Skipped(f"{source.path}, line {error.lineno}", "invalid JSON", f"{error.msg} at column {error.colno}")
        return
    if isinstance(content, dict) and fields.has_text(name for name, value in content.items() if not _records(value)):
        yield fields.document(content, source.name, str(source.path))
        return
    wrapped = [value for value in content.values() if _records(value)] if isinstance(content, dict) else []
    lists = [own for own in wrapped if fields.has_text(own[0])] or [content if isinstance(content, list) else [content]]
    for number, record in enumerate((record for own in lists for record in own), 1):
        yield fields.document(record, f"{source.name}#{number}", f"{source.path}, item {number}")


def _records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _is_array(source: Source) -> bool:
    with open_bytes(source.path) as stream:
        return stream.read(64).lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n").startswith(b"[")


def _read_json_lines(source: Source, fields: Fields) -> Read:
    if _is_array(source):
        yield from _read_json(source, fields)
        return
    number = 0
    with open_text(source.path, fields.legacy) as text:
        for line_number, line in enumerate(lines_of(text, source.path), 1):
            if not (line := line.strip().removeprefix("\ufeff")):
                continue
            place, number = f"{source.path}, line {line_number}", number + 1
            try:
                yield fields.document(json.loads(line, strict=False), f"{source.name}#{number}", place)
            except json.JSONDecodeError as error:
                detail = f"{error.msg} at column {error.colno}; write one object a line"
                yield Skipped(place, "invalid JSON", detail, row=line)


def _read_table(source: Source, fields: Fields) -> Read:
    needs = "a column named text or body, or the one in columns.text"
    for row in tables.read_table(source.path, fields.has_text, needs=needs, legacy=fields.legacy):
        if row.problem:
            yield Skipped(row.place, "unclear table", row.problem, row=str(row.cells))
        else:
            yield fields.document(row.cells, f"{source.name}#{row.number}", row.place)


def _read_parquet(source: Source, fields: Fields) -> Read:
    with open_bytes(source.path) as stream:
        file = pq.ParquetFile(stream if stream.seekable() else io.BytesIO(stream.read()))
        columns = list(filter(fields.is_wanted, file.schema_arrow.names))
        if not fields.has_text(columns):
            yield Skipped(str(source.path), "no text", "it needs a column named text or body, or columns.text")
            return
        batches: Iterator[pa.RecordBatch] = file.iter_batches(256, columns=columns)
        for number, record in enumerate((record for batch in batches for record in batch.to_pylist()), 1):
            yield fields.document(record, f"{source.name}#{number}", f"{source.path}, row {number}")


_WHOLE = {
    ".txt": extraction.plain,
    ".md": extraction.markdown,
    ".markdown": extraction.markdown,
    ".html": extraction.html,
    ".htm": extraction.html,
    ".pdf": extraction.pdf,
    ".docx": extraction.docx,
}
_READERS: dict[str, Callable[[Source, Fields], Read]] = {
    **{suffix: partial(_read_whole, extract) for suffix, extract in _WHOLE.items()},
    ".json": _read_json,
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
    **dict.fromkeys(tables.EXTENSIONS, _read_table),
    ".parquet": _read_parquet,
}
