"""Helpers that several test modules share."""

import io
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import partial
from importlib import resources
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pyoxigraph as ox
import pyshacl
import pytest
import rdflib
import torch

from kgpop import Project
from kgpop.annotate import pipeline
from kgpop.annotate.chunks import noun_chunks
from kgpop.annotate.documents import annotate
from kgpop.kb import tables
from kgpop.link.documents import link, list_mentions, texts_of
from kgpop.link.index import KbIndex
from kgpop.link.lexicon import lexicon
from kgpop.link.minting import Minting
from kgpop.link.schema import read_schema
from kgpop.link.weights import shipped
from kgpop.settings import Settings
from kgpop.steps import erasure
from kgpop.workspace.folder import Workspace
from kgpop.workspace.schemas import DOCUMENTS

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]
ROOT = Path(__file__).parent.parent
KGPOP = str(Path(sys.executable).with_name("kgpop"))
SAMPLE = Path(str(resources.files("kgpop.demo") / "project"))
HOSTILE = '=1+1 "quoted" \\ \\u0022 <script>alert(1)</script> } ; DROP ALL \r\n🙂'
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


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def started(*command, **options):
    """Start a process, and end it and all that it started when the block ends."""
    with subprocess.Popen(list(map(str, command)), text=True, **options) as process:
        try:
            yield process
        finally:
            for each in [*psutil.Process(process.pid).children(True), process] if process.poll() is None else []:
                with suppress(psutil.NoSuchProcess):
                    each.kill()


def copy_of(demo, folder):
    """A copy of the demo project, without its history in Prefect."""
    shutil.copytree(demo.settings.workspace.parent, folder, ignore=shutil.ignore_patterns("prefect"))
    return Project(folder, workspace=folder / "workspace")


@contextmanager
def serving(project, *flags, **variables):
    """Run `kgpop serve`, and yield the explorer's address and the Prefect UI's."""
    environment = os.environ | {"KGPOP_WORKSPACE": str(project.settings.workspace)} | variables
    with started(KGPOP, "serve", "--port", 0, *flags, env=environment, stderr=subprocess.PIPE) as server:
        explorer, _, prefect = (server.stderr.readline().split()[-1] for _ in range(3))
        yield explorer.rstrip("/"), prefect


def sample_documents():
    files = sorted((SAMPLE / "corpus").glob("*.jsonl"))
    return [json.loads(line) for path in files for line in path.read_text("utf-8").splitlines()]


def write_jsonl(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")


def triples(facts):
    """Facts as (subject label, the predicate's last part, object label)."""
    return {(fact["subject_label"], fact["predicate"].rsplit("/", 1)[-1], fact["object_label"]) for fact in facts}


def forget(project, document):
    """What `Project.forget` does, with the flow in this process."""
    from kgpop.flows.ingest import forget as flow

    with (workspace := Workspace.open(project.settings.workspace)).writing():
        erasure.begin(workspace, document)
    return flow(str(workspace.root), {"workers": 1})


def files_with(project, name):
    """The files of a workspace that hold a name in any case, be they compressed or not."""

    def content(path):
        if path.suffix == ".parquet":
            return str(pq.read_table(path).to_pylist()).encode()
        if path.name == "CURRENT":
            return str(list(ox.Store.read_only(str(path.parent)))).encode()
        return path.read_bytes()

    root = project.settings.workspace
    paths = (path for path in root.rglob("*") if path.is_file() and path.name != "tokenizer.json")  # a public word list
    return [path.relative_to(root) for path in paths if name.lower().encode() in content(path).lower()]


def assert_conforms(project):
    """Check the graph against the shapes and the vocabulary, and return it."""
    project.export(output := io.BytesIO(), format="nt")
    graph, folder = rdflib.Graph().parse(data=output.getvalue(), format="nt"), ROOT / "kgpop/graph/schema"
    conforms, _, report = pyshacl.validate(graph, shacl_graph=str(folder / "shapes.ttl"))
    assert conforms, report
    own = {term for term in graph.predicates() if term.startswith("urn:kgpop:")}
    assert own <= set(rdflib.Graph().parse(folder / "vocabulary.ttl").subjects())
    return graph


def quads(project):
    """The graph, less what names its runs and what is only equal to rounding."""
    found = project.query("SELECT ?s ?p ?o { ?s ?p ?o FILTER(?p != kgp:confidence) }")
    return {line for line in (" ".join(map(str, row)) for row in found) if "urn:kgpop:run/" not in line}


class Kb:
    """A KB from Turtle and any further sources, imported into a workspace."""

    def __init__(self, folder, turtle, *more, **settings):
        (folder / "given.ttl").write_text(PREFIXES + turtle, "utf-8")
        self.settings = Settings.load(
            folder, kb=[folder / "given.ttl", *more], workspace=folder / "workspace", **settings
        )
        self.workspace = Workspace.create(self.settings.workspace)
        with self.workspace.writing():
            self.stage = tables.import_kb(self.workspace, self.settings)
        self.views = tables.views(self.workspace, self.stage)
        self.schema = read_schema(self.read(tables.SCHEMA))
        chunker = partial(noun_chunks, self.settings.spacy_model)
        self.index = KbIndex(self.read, lexicon(self.settings.language), shipped(), self.schema, chunker)
        self.minting = Minting("urn:new:", self.settings.new_entities)

    def read(self, name):
        return self.workspace.shards.read(self.stage, name)

    def annotated(self, *texts, title="", mentions=None):
        given = {"title": title, "mentions": mentions}
        rows = [{"version": f"v{n}", "id": f"d{n}", "text": text} | given for n, text in enumerate(texts)]
        documents = pa.Table.from_pylist(rows, DOCUMENTS)
        return documents, annotate(documents, pipeline.load(self.settings.spacy_model))

    def texts(self, *texts):
        return [text for _, text in texts_of(*self.annotated(*texts))]

    def link(self, *texts, **fields):
        """The SENTENCES of documents with these texts."""
        return link(*self.annotated(*texts, **fields), self.index, self.minting)

    def mentions(self, text, **fields):
        """Each mention's entity: a KB entity's local name, or a new entity's IRI."""
        rows = list_mentions(*self.annotated(text, **fields), self.index, self.minting).to_pylist()
        return {row["text"]: row["entity"].removeprefix(EX) for row in rows}
