"""The kgpop.toml that `kgpop init` writes, and the schema that it can start from."""

import json
import os
from collections.abc import Sequence
from importlib import resources
from pathlib import Path

from kgpop.errors import InputError

_TEMPLATE = """\
# Settings for kgpop. Paths are relative to this file. A line with # before it shows the default or an example.
# `kgpop check` tries these settings on a sample, and `kgpop run` builds the graph.

# The documents: files, folders or globs.
corpus = {corpus}

# The seed KB: RDF files, tables, folders of them, or the URLs of SPARQL endpoints.
kb = {kb}

# A file with one relation on each line. Without it, every relation of the KB is looked for.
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

# An OpenAI-compatible server with a stronger model, which is then sent sentences. Its key goes in KGPOP_CHECKER_KEY.
# checker_url = "http://localhost:8080/v1"

# Relations can also be described here, at the end of the file, in place of a KB or beside one.
# [relations]
# supplier = {{ domain = "company", range = "company", comment = "A company that supplies this company." }}
"""


def write_template(folder: Path, corpus: Sequence[Path], kb: Sequence[Path | str], *, starter: bool) -> Path:
    def listed(sources: Sequence[Path | str]) -> str:
        names = [
            os.path.relpath(s, folder) if isinstance(s, Path) and s.is_relative_to(folder) else str(s) for s in sources
        ]
        return json.dumps(names, ensure_ascii=False)  # which is TOML too

    texts = (
        {folder / "schema.ttl": resources.files("kgpop").joinpath("starter.ttl").read_text("utf-8")} if starter else {}
    )
    texts[folder / "kgpop.toml"] = _TEMPLATE.format(corpus=listed(corpus), kb=listed([*kb, *texts]))
    if taken := [file for file in reversed(texts) if file.exists()]:
        raise InputError(f"{taken[0]} exists already. Edit it, or remove it first.")
    for file, text in texts.items():
        file.write_text(text, "utf-8")
    return folder / "kgpop.toml"
