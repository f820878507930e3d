"""Parse RDF files into a table of triples."""

import io
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyoxigraph as ox

from kgpop.errors import InputError

TRIPLES = pa.schema(
    [
        ("subject", pa.string()),
        ("predicate", pa.string()),
        ("object", pa.string()),
        ("datatype", pa.string()),  # null where the object is an IRI
        ("language", pa.string()),
    ]
)
_BATCH = 100_000
_COMPRESSED = {".gz", ".bz2", ".zst"}
_EXTENSIONS = {"owl": "rdf"}
_FORMATS = ".ttl, .nt, .nq, .trig, .rdf or .jsonld"
_BASE = "urn:kgpop:kb/"  # for relative IRIs; the file's own location would change them when it moves


def find_files(kb: list[Path]) -> list[Path]:
    """Return the given files, and the RDF files in the given folders."""
    if not kb:
        raise InputError("No seed KB is set. Pass --kb an RDF file, or set it in kgpop.toml.")
    files = []
    for path in kb:
        if not path.exists():
            raise InputError(f"The KB path {path} does not exist. Check --kb.")
        found = sorted(filter(_format, path.rglob("*"))) if path.is_dir() else [path]
        if not (found and all(map(_format, found))):
            raise InputError(f"{path} is not an RDF file or a folder of them. Pass --kb a {_FORMATS} file.")
        if barred := [file for file in found if not (file.is_file() and os.access(file, os.R_OK))]:
            raise InputError(f"The KB {barred[0]} cannot be read. Check that it is a file, and its rights.")
        files += found
    return files


def read_triples(files: list[Path]) -> pa.RecordBatchReader:
    """Stream the triples of all graphs, leaving out those with a blank node."""

    def batches() -> Iterator[pa.RecordBatch]:
        rows = (row for path in files for row in _parse(path))
        while batch := list(islice(rows, _BATCH)):
            yield pa.record_batch(list(zip(*batch, strict=True)), schema=TRIPLES)

    return pa.RecordBatchReader.from_batches(TRIPLES, batches())


def _format(path: Path) -> ox.RdfFormat | None:
    extension = (path.with_suffix("") if path.suffix in _COMPRESSED else path).suffix.lower().removeprefix(".")
    return None if extension == "txt" else ox.RdfFormat.from_extension(_EXTENSIONS.get(extension, extension))


def _parse(path: Path) -> Iterator[tuple[str | None, ...]]:
    try:
        with pa.input_stream(path) as stream:
            text = io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
            for subject, predicate, value, _ in ox.parse(text, _format(path), base_iri=_BASE):
                if not isinstance(subject, ox.NamedNode):
                    continue
                if isinstance(value, ox.NamedNode):
                    yield subject.value, predicate.value, value.value, None, None
                elif isinstance(value, ox.Literal):
                    yield subject.value, predicate.value, value.value, value.datatype.value, value.language
    except SyntaxError as error:
        raise InputError(f"The KB {path} cannot be parsed. {error.msg}. Mend that place and run again.") from None
    except UnicodeError as error:
        raise InputError(f"The KB {path} is not UTF-8: {error}. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"The KB {path} cannot be read: {error}. Check that the file is whole.") from None
