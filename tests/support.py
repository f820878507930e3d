"""Helpers that several test modules share."""

import json
import subprocess
import sys
from importlib import resources
from pathlib import Path

import pyarrow as pa
import pytest
import torch

from kgpop.annotate import pipeline
from kgpop.annotate.documents import annotate
from kgpop.kb import tables
from kgpop.link.documents import link
from kgpop.link.index import KbIndex
from kgpop.link.lexicon import lexicon
from kgpop.settings import Settings
from kgpop.workspace.folder import Workspace

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]
ROOT = Path(__file__).parent.parent
KGPOP = str(Path(sys.executable).with_name("kgpop"))
SAMPLE = Path(str(resources.files("kgpop.demo") / "project"))
EX, SCHEMA = "https://example.org/kb/", "https://schema.org/"
PREFIXES = f"""
@prefix ex: <{EX}> . @prefix schema: <{SCHEMA}> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""


def kgpop(*arguments, check=True, **options):
    """Run the installed command."""
    done = subprocess.run([KGPOP, *map(str, arguments)], capture_output=True, text=True, **options)
    assert not check or done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def sample_documents():
    files = sorted((SAMPLE / "corpus").glob("*.jsonl"))
    return [json.loads(line) for path in files for line in path.read_text("utf-8").splitlines()]


def write_jsonl(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")


def triples(facts):
    """Facts as (subject label, the predicate's last part, object label)."""
    return {(fact["subject_label"], fact["predicate"].rsplit("/", 1)[-1], fact["object_label"]) for fact in facts}


class Kb:
    """A KB from Turtle, imported into a workspace."""

    def __init__(self, folder, turtle, **settings):
        (folder / "kb.ttl").write_text(PREFIXES + turtle, "utf-8")
        self.settings = Settings.load(folder, kb=folder / "kb.ttl", workspace=folder / "workspace", **settings)
        self.workspace = Workspace.create(self.settings.workspace)
        with self.workspace.writing():
            self.stage = tables.import_kb(self.workspace, self.settings)
        self.views = tables.views(self.workspace, self.stage)
        self.index = KbIndex(self.read, lexicon(self.settings.language))

    def read(self, name):
        return self.workspace.shards.read(self.stage, name)

    def link(self, *texts, title=""):
        """The SENTENCES of documents with these texts."""
        rows = [{"version": f"v{n}", "id": f"d{n}", "title": title, "text": text} for n, text in enumerate(texts)]
        documents = pa.Table.from_pylist(rows)
        annotations = annotate(documents, pipeline.load(self.settings.spacy_model))
        return link(documents, annotations, self.index, base_iri="urn:new:")
