"""Export a snapshot's facts as rows or as RDF."""

import codecs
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
lazy from kgpop.graph.graphml import write_graphml

FORMATS = get_args(ExportFormat)
TABLES = ("jsonl", "csv", "parquet")
_RDF = ("nt", "nq", "ttl", "trig")
ENTITY_FORMATS = ("ttl", "nt", "jsonl", "csv")
_ALIAS = "http://www.w3.org/2004/02/skos/core#altLabel"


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
    if format == "parquet":
        stream_parquet(output, batches)
    elif format == "csv":
        _write_table(batches.schema.names, mentions(batches), output)
    else:
        _write_lines(mentions(batches), output)


def _write_lines(lines: Iterable[dict[str, Any]], output: BinaryIO) -> None:
    output.writelines(f"{json.dumps(row)}\n".encode() for row in lines)


def export(files: SnapshotFiles, format: str, min_confidence: float | None, output: BinaryIO) -> None:
    check_format(format, FORMATS)
    if format in _RDF and min_confidence is None:
        return _write_rdf(files.lines(), format, output)
    with files.engine() as db:
        files.choose(db, min_confidence)
        return write_cited(files, db, format, output)


def write_cited(files: SnapshotFiles, db: Engine, format: str, output: BinaryIO) -> None:
    """Write an engine's `chosen` facts, given their `cited`."""
    if format == "jsonl":
        _write_lines(rows(db), output)
    elif format == "parquet":
        stream_parquet(output, db.stream("exported"))
    elif format in _RDF:
        _write_rdf(files.make_lines(db), format, output)
    else:
        files.describe_entities(db)
        db.create("fact_rows")
        if format == "graphml":
            write_graphml(_each(db, "typed_entities"), _each(db, "fact_rows"), output)
        else:
            names = [name for name in db.scan("fact_rows").schema.names if name != "object_iri"]
            _write_table(names, _each(db, "fact_rows"), output)


def export_entities(files: SnapshotFiles, format: str, output: BinaryIO) -> None:
    """Write what the KB could gain, in a form that kgpop reads as a KB unless it is JSON Lines."""
    check_format(format, ENTITY_FORMATS)
    with files.engine() as db:
        files.choose(db)
        files.describe_entities(db)
        db.create("kb_additions")
        found = _each(db, "kb_additions")
        if format == "jsonl":
            _write_lines(found, output)
        elif format == "csv":
            lists = (row | {"type": "|".join(row["type_iris"]), "aliases": "|".join(row["aliases"])} for row in found)
            _write_table(["iri", "label", "type", "aliases"], lists, output)
        else:
            triples = chain.from_iterable(map(_entity_triples, found))
            ox.serialize(triples, output, ox.RdfFormat.from_extension(format), prefixes=PREFIXES)


def _entity_triples(row: dict[str, Any]) -> Iterator[ox.Triple]:
    values: list[tuple[str, Any]] = [(f"{PREFIXES['rdfs']}label", ox.Literal(row["label"]))] * (not row["in_kb"])
    values += [(f"{PREFIXES['rdf']}type", ox.NamedNode(iri)) for iri in row["type_iris"]]
    values += [(_ALIAS, ox.Literal(alias)) for alias in row["aliases"]]
    return (ox.Triple(ox.NamedNode(row["iri"]), ox.NamedNode(predicate), value) for predicate, value in values)


def _each(db: Engine, table: str) -> Iterator[dict[str, Any]]:
    for batch in db.scan(table):
        yield from batch.to_pylist()


def _write_table(names: list[str], found: Iterable[dict[str, Any]], output: BinaryIO) -> None:
    output.write(codecs.BOM_UTF8)  # or Excel takes it for Windows-1252
    write_csv(names, (list(map(row.get, names)) for row in found), output)


def _write_rdf(batches: Iterable[pa.RecordBatch], format: str, output: BinaryIO) -> None:
    if format == "nq":
        output.writelines(as_text(lines).encode() for lines in batches)
        return
    quads = chain.from_iterable(ox.parse(as_text(lines), ox.RdfFormat.N_QUADS) for lines in batches)
    items: Any = quads if format == "trig" else (quad.triple for quad in quads)
    ox.serialize(items, output, ox.RdfFormat.from_extension(format), prefixes=PREFIXES)
