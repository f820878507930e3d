"""Find the KB's files and endpoints, and read them all as one table of quads."""

import os
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from kgpop import tables
from kgpop.errors import InputError
from kgpop.files import extension
from kgpop.kb import descriptions, obo, rdf, spreadsheets
from kgpop.kb.notes import Notes
from kgpop.locations import check_reachable, is_remote
from kgpop.settings import Settings

QUADS = pa.schema(
    [
        ("subject", pa.string()),  # a blank node is _: and its id
        ("predicate", pa.string()),
        ("object", pa.string()),
        ("datatype", pa.string()),  # null where the object is no literal
        ("language", pa.string()),
        ("graph", pa.string()),
    ]
)
_BATCH = 100_000
_FORMATS = ".ttl, .nt, .nq, .trig, .rdf, .owl, .jsonld, .obo, .csv, .tsv or .xlsx"


def find_files(settings: Settings) -> list[Path]:
    """Return the given files, and the KB files in the given folders. An endpoint's URL is passed over."""
    if not (settings.kb or settings.descriptions):
        raise InputError(
            "No seed KB is set. Pass --kb an RDF file, a table or an endpoint, describe the relations in kgpop.toml, "
            "or start from `kgpop init --starter`."
        )
    files = []
    for path in (path for path in settings.kb if not isinstance(path, str)):
        check_reachable(path)
        if not path.exists():
            raise InputError(f"The KB path {path} does not exist. Check --kb.")
        inside = (file for file in path.rglob("[!.~]*") if not any(p[0] == "." for p in file.relative_to(path).parts))
        found = sorted(filter(_is_kb_file, inside)) if path.is_dir() else [path]
        if not (found and all(map(_is_kb_file, found))):
            raise InputError(f"{path} is not a KB file or a folder of them. Pass --kb a {_FORMATS} file.")
        if barred := [file for file in found if not (is_remote(file) or (file.is_file() and os.access(file, os.R_OK)))]:
            raise InputError(f"The KB {barred[0]} cannot be read. Check that it is a file, and its rights.")
        files += found
    return files


def read_quads(files: list[Path], settings: Settings, notes: Notes) -> pa.RecordBatchReader:
    def rows(path: Path) -> Iterator[rdf.Quad]:
        if extension(path) in tables.EXTENSIONS:
            return spreadsheets.read(path, settings, notes)
        return obo.read(path, notes) if extension(path) == ".obo" else rdf.read(path, notes)

    def batches() -> Iterator[pa.RecordBatch]:
        described = (descriptions.read(*one, settings) for one in settings.descriptions.items())
        for quads in chain(map(rows, files), described):
            while batch := list(islice(quads, _BATCH)):
                yield pa.record_batch(list(zip(*batch, strict=True)), schema=QUADS)

    return pa.RecordBatchReader.from_batches(QUADS, batches())


def _is_kb_file(path: Path) -> bool:
    return extension(path) in (*tables.EXTENSIONS, ".obo") or rdf.format_of(path) is not None
