"""Turn a file into documents."""

import io
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
lazy from lxml import etree

from kgpop import tables
from kgpop.corpus import annotated, extraction, mail, pdf, pubmed
from kgpop.corpus.files import Source
from kgpop.corpus.records import Fields, Read, Skipped
from kgpop.errors import UnreadableFileError
from kgpop.files import decode, extension, lines_of, open_bytes, open_text, read_bytes

_MEGABYTES_OF_JSON = 200
# Lists that only repeat pieces of their record's own text.
_PARTS = frozenset(
    "annotations chunks entities ents mentions paragraphs passages segments sentences spans tokens".split()
)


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


def _read_plain(source: Source, fields: Fields) -> Read:
    """PubTator's corpora are published under this name too."""
    with open_bytes(source.path) as stream:
        head = decode(stream.read(4096), fields.legacy)
    is_corpus = annotated.is_pubtator(head)
    return _read_pubtator(source, fields) if is_corpus else _read_whole(extraction.plain, source, fields)


def _read_pubtator(source: Source, fields: Fields) -> Read:
    with open_text(source.path, fields.legacy) as text:
        yield from annotated.read_pubtator(lines_of(text, source.path), source.name, str(source.path), fields)


def _read_xml(source: Source, fields: Fields) -> Read:
    """BioC or PubMed, a document at a time. No DTD or entity is fetched."""
    number = 0
    with open_bytes(source.path) as stream:
        parsed = etree.iterparse(stream, tag=("document", *pubmed.ARTICLES), resolve_entities="internal")
        try:
            for _, element in parsed:
                if element.tag == "document" and element.find("passage") is None:
                    continue
                number += 1
                path_id, place = f"{source.name}#{number}", f"{source.path}, line {element.sourceline}"
                if element.tag == "document":
                    yield from annotated.read_bioc(annotated.bioc_from_xml(element), path_id, place, fields)
                else:
                    yield fields.document(pubmed.record(element), path_id, place)
                element.clear()
        except etree.XMLSyntaxError as error:
            yield Skipped(f"{source.path}, line {error.lineno}", "invalid XML", f"{error.msg}; mend or export it anew")
            return
    if not number:
        yield Skipped(str(source.path), "unsupported format", "of XML, kgpop reads BioC and PubMed's articles")


def _read_json(source: Source, fields: Fields) -> Read:
    """One record, a list of them, an object that holds such lists, or JSON Lines under this name."""
    try:
        content = json.loads(decode(read_bytes(source.path, megabytes=_MEGABYTES_OF_JSON), fields.legacy), strict=False)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and not _is_array(source):
            yield from _read_json_lines(source, fields)
        else:
            yield Skipped(f"{source.path}, line {error.lineno}", "invalid JSON", f"{error.msg} at column {error.colno}")
        return
    is_object = isinstance(content, dict)
    is_document = is_object and fields.has_text(name for name, value in content.items() if _is_text(value))
    if is_document:
        yield fields.document(content, source.name, str(source.path))
    rest = {name: value for name, value in content.items() if name not in _PARTS} if is_document else content
    held = list(_held_records(rest, fields))
    if not (held or is_document):
        held = content if isinstance(content, list) else [content]
    for number, record in enumerate(held, 1):
        yield from _read_record(record, f"{source.name}#{number}", f"{source.path}, item {number}", fields)


def _is_text(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and bool(value) and isinstance(value[0], str))


def _held_records(value: Any, fields: Fields) -> Iterator[Any]:
    """The items of each list, at any depth, in which some record has text."""
    if annotated.is_bioc(value):
        yield value
    elif isinstance(value, list) and any(
        isinstance(item, dict) and (fields.has_text(item) or annotated.is_bioc(item)) for item in value
    ):
        yield from value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _held_records(inner, fields)


def _read_record(record: Any, path_id: str, place: str, fields: Fields) -> Read:
    if annotated.is_bioc(record) and not fields.has_text(record):
        yield from annotated.read_bioc(record, path_id, place, fields)
    else:
        yield fields.document(record, path_id, place)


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
                yield from _read_record(json.loads(line, strict=False), f"{source.name}#{number}", place, fields)
            except json.JSONDecodeError as error:
                detail = f"{error.msg} at column {error.colno}; write one object a line"
                yield Skipped(place, "invalid JSON", detail, row=line)


def _read_table(source: Source, fields: Fields) -> Read:
    needs = "a column named text or body, or the one in columns.text"
    for row in tables.read_table(source.path, fields.has_text, needs=needs, legacy=fields.legacy):
        if isinstance(row, tables.Unread):
            yield Skipped(row.sheet, "no header", f"it needs {needs}", row=row.first_row)
        elif row.problem:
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
    ".md": extraction.markdown,
    ".markdown": extraction.markdown,
    ".html": extraction.html,
    ".htm": extraction.html,
    ".pdf": pdf.extract,
    ".docx": extraction.docx,
}
_READERS: dict[str, Callable[[Source, Fields], Read]] = {
    ".txt": _read_plain,
    **{suffix: partial(_read_whole, extract) for suffix, extract in _WHOLE.items()},
    ".json": _read_json,
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
    **dict.fromkeys(tables.EXTENSIONS, _read_table),
    ".parquet": _read_parquet,
    ".pubtator": _read_pubtator,
    ".xml": _read_xml,
    ".bioc": _read_xml,
    ".eml": mail.read_message,
    ".mbox": mail.read_mailbox,
}
