"""Fit the linker to a workspace, and list its mentions on demand."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from kgpop.corpus.files import find_sources
from kgpop.corpus.intake import Intake
from kgpop.graph.snapshot import SnapshotFiles
from kgpop.kb.tables import import_kb
from kgpop.link.documents import list_mentions, texts_of
from kgpop.link.text import Text
from kgpop.link.weights import Linker, shipped
from kgpop.settings import Settings
from kgpop.steps.job import Arithmetic, Job
from kgpop.steps.shard import annotate_shard, annotated, kb_index
from kgpop.workspace.catalog import Snapshot
from kgpop.workspace.folder import Workspace
from kgpop.workspace.schemas import MENTIONS
from kgpop.workspace.shards import DOCUMENTS
lazy from kgpop.link.fitting import fit_linker

_SAMPLE_DOCUMENTS, _SAMPLE_CHARS = 5000, 4_000_000
_NER_ARITHMETIC = ("fp32", "bf16", "int8")


def fit(job: Job, shards: list[str]) -> Linker:
    """Fit it on the documents of smallest hash, so that their shards and order make no difference."""
    stored = job.workspace.shards
    versions = sorted(v for shard in shards for v in stored.read(DOCUMENTS, shard, ["version"])["version"].to_pylist())
    chosen = pc.field("version").isin(versions[:_SAMPLE_DOCUMENTS])
    documents, annotations = (
        pa.concat_tables(
            (stored.read(stage, shard).filter(chosen) for shard in shards), promote_options="default"
        ).sort_by("version")
        for stage in (DOCUMENTS, job.annotations)
    )
    sizes = pc.cumulative_sum(pc.utf8_length(documents["text"]).cast(pa.int64())).to_numpy()
    count = 1 + int((sizes < _SAMPLE_CHARS).sum())
    texts = [text for _, text in texts_of(documents.slice(0, count), annotations.slice(0, count))]
    return fit_linker(texts, kb_index(replace(job, fitted=shipped())))


def job_of(workspace: Workspace, snapshot: Snapshot) -> Job:
    """One that links the snapshot's documents as they were linked, from their stored annotations."""
    jobs = [replace(Job.resumed(workspace, snapshot), arithmetic=Arithmetic(ner)) for ner in _NER_ARITHMETIC]
    return next((job for job in jobs if job.annotations == snapshot.stages["annotations"]), jobs[0])


def text_of(job: Job, files: SnapshotFiles, document: str) -> Text:
    id_, shard = files.locate(document)
    documents = job.workspace.shards.read(DOCUMENTS, shard)
    own = pc.equal(documents["id"], id_)
    return next(texts_of(documents.filter(own), _annotations(job, shard).filter(own)))[1]


@contextmanager
def mentions(settings: Settings) -> Iterator[pa.RecordBatchReader]:
    """The `MENTIONS` of the documents that the workspace holds, or of the corpus if it has no graph yet."""
    workspace = Workspace.open(settings.workspace) if Workspace.is_one(settings.workspace) else None
    if workspace and (snapshot := workspace.catalog.current()):
        yield _listed(job_of(workspace, snapshot), snapshot.shards)
        return
    if (
        workspace
        and workspace.first_inputs.is_file()
        and not (settings.corpus and (settings.kb or settings.descriptions))
    ):
        given = settings.model_dump(include={name for name in ("corpus", "kb") if getattr(settings, name)})
        settings = Settings(**json.loads(workspace.first_inputs.read_bytes()) | given)
    find_sources(settings.corpus)
    with tempfile.TemporaryDirectory() as folder, (own := Workspace.create(Path(folder))).writing():
        settings = settings.model_copy(update={"workspace": own.root, "device": "cpu"})
        job = Job(settings, kb=import_kb(own, settings), arithmetic=Arithmetic.here(settings))
        (intake := Intake(own, settings)).read_corpus()
        for shard in intake.shards:
            annotate_shard(job, shard)
        yield _listed(replace(job, fitted=fit(job, intake.shards)), intake.shards)


def _listed(job: Job, shards: list[str]) -> pa.RecordBatchReader:
    def batches() -> Iterator[pa.RecordBatch]:
        for shard in shards:
            documents, annotations = job.workspace.shards.read(DOCUMENTS, shard), _annotations(job, shard)
            yield from list_mentions(documents, annotations, kb_index(job), job.minting, job.links).to_batches()

    return pa.RecordBatchReader.from_batches(MENTIONS, batches())


def _annotations(job: Job, shard: str) -> pa.Table:
    """Just after an upgrade, they are not stored."""
    stored = job.workspace.shards
    return stored.read(job.annotations, shard) if stored.exists(job.annotations, shard) else annotated(job, shard)
