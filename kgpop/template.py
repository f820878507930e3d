"""The kgpop.toml that `kgpop init` writes."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from kgpop.errors import InputError

_TEMPLATE = """\
# Settings for kgpop. Paths are relative to this file. A line with # before it shows the default or an example.
# `kgpop check` tries these settings in seconds, and `kgpop run` builds the graph.

# The documents: files, folders or globs.
corpus = {corpus}

# The seed KB: RDF files, tables, folders of them, or the URLs of SPARQL endpoints.
kb = {kb}

# A file with one relation on each line. Without it, every relation with enough aligned facts is learned.
# relations = "relations.txt"

# The confidence that a fact needs to be published.
# min_confidence = 0.8

# The start of the IRIs of new entities and of provenance. Choose it before the first run.
# base_iri = "urn:kgpop:"

# The columns of tables and JSON records, where they do not have the usual names.
# columns = {{ text = "Body", id = "Number", title = "Subject", date = "Sent", url = "Link" }}

# Whether 03/04/2024 in a table has the day or the month first.
# date_order = "dmy"

# For another language than English, name a spaCy pipeline and an encoder that know it.
# spacy_model = "de_core_news_sm"
# encoder = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# Your own triple store's SPARQL Update URL. Put credentials in KGPOP_STORE_USER and KGPOP_STORE_PASSWORD.
# store_url = "http://localhost:7878/update"
"""


def write_template(folder: Path, corpus: Sequence[Path], kb: Sequence[Path | str]) -> Path:
    def listed(sources: Sequence[Path | str]) -> str:
        names = [
            os.path.relpath(s, folder) if isinstance(s, Path) and s.is_relative_to(folder) else str(s) for s in sources
        ]
        return json.dumps(names, ensure_ascii=False)  # which is TOML too

    file = folder / "kgpop.toml"
    try:
        with file.open("x", encoding="utf-8") as stream:
            stream.write(_TEMPLATE.format(corpus=listed(corpus), kb=listed(kb)))
    except FileExistsError:
        raise InputError(f"{file} exists already. Edit it, or remove it first.") from None
    return file
