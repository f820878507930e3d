"""Export a snapshot's facts as rows or as RDF."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, BinaryIO, get_args

import pyarrow as pa
import pyoxigraph as ox

from kgpop.errors import InputError
from kgpop.graph.snapshot import SnapshotFiles, as_text
from kgpop.graph.spreadsheet import write_csv
from kgpop.graph.vocabulary import PREFIXES, ExportFormat
from kgpop.locations import stream_parquet
from kgpop.workspace.engine import Engine

FORMATS = get_args(ExportFormat)
TABLES = ("jsonl", "csv", "parquet")
_COLUMNS = [
    "subject",
    "predicate",
    "object",
    "object_datatype",
    "subject_label",
    "predicate_label",
    "object_label",
    "confidence",
    "in_kb",
    "status",
]
_LEAD_COLUMNS = ["document", "start", "end", "page", "text", "field"]


def facts(files: SnapshotFiles, min_confidence: float | None) -> Iterator[dict[str, Any]]:
    """Yield each fact as the dictionary that a line of the JSON Lines export holds."""
    with files.engine() as db:
        files.choose(db, min_confidence)
        yield from rows(db)


def rows(db: Engine) -> Iterator[dict[str, Any]]:
    """The same for an engine's `cited`."""
    for row in (row for batch in db.stream("exported") for row in batch.to_pylist()):
        yield _without_nulls(row) | {"evidence": list(map(_without_nulls, row["evidence"]))}


def _without_nulls(row: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if value is not None}


def check_format(format: str, formats: Sequence[str]) -> None:
    if format not in formats:
        raise InputError(f"There is no export format {format!r} for this. Use one of {', '.join(formats)}.")


def mentions(batches: pa.RecordBatchReader) -> Iterator[dict[str, Any]]:
    return (_without_nulls(row) for batch in batches for row in batch.to_pylist())


def export_mentions(batches: pa.RecordBatchReader, format: str, output: BinaryIO) -> None:
    names = batches.schema.names
    if format == "parquet":
        stream_parquet(output, batches)
    elif format == "csv":
        write_csv(names, (list(map(row.get, names)) for row in mentions(batches)), output)
    else:
        _write_lines(mentions(batches), output)


def _write_lines(lines: Iterable[dict[str, Any]], output: BinaryIO) -> None:
    output.writelines(f"{json.dumps(row)}\n".encode() for row in lines)


def export(files: SnapshotFiles, format: str, min_confidence: float | None, output: BinaryIO) -> None:
    check_format(format, FORMATS)
    if format == "jsonl":
        _write_lines(facts(files, min_confidence), output)
    elif format == "csv":
        found = facts(files, min_confidence)
        cells = ([*map(row.get, _COLUMNS), *map(row["evidence"][0].get, _LEAD_COLUMNS)] for row in found)
        write_csv([*_COLUMNS, *_LEAD_COLUMNS], cells, output)
    elif format != "parquet" and min_confidence is None:
        _write_rdf(files.lines(), format, output)
    else:
        with files.engine() as db:
            files.choose(db, min_confidence)
            if format == "parquet":
                stream_parquet(output, db.stream("exported"))
            else:
                _write_rdf(files.make_lines(db), format, output)


def _write_rdf(batches: Iterable[pa.RecordBatch], format: str, output: BinaryIO) -> None:
    if format == "nq":
        output.writelines(as_text(lines).encode() for lines in batches)
        return
    quads = chain.from_iterable(ox.parse(as_text(lines), ox.RdfFormat.N_QUADS) for lines in batches)
    items: Any = quads if format == "trig" else (quad.triple for quad in quads)
    ox.serialize(items, output, ox.RdfFormat.from_extension(format), prefixes=PREFIXES)
