"""The stages that work on one shard of documents. What they load is kept for the process's next shard."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from kgpop.kb.tables import stored_schema
from kgpop.link import changes
from kgpop.link.documents import link
from kgpop.link.index import KbIndex
from kgpop.link.lexicon import lexicon
from kgpop.link.names import name_key
from kgpop.link.schema import read_schema
from kgpop.link.weights import Linker, shipped
from kgpop.steps.job import Job
from kgpop.workspace.engine import engine
from kgpop.workspace.folder import Workspace
from kgpop.workspace.schemas import SENTENCES
from kgpop.workspace.shards import DOCUMENTS, MENDS
lazy from kgpop.annotate import pipeline
lazy from kgpop.annotate.chunks import noun_chunks
lazy from kgpop.annotate.documents import annotate
lazy from kgpop.check.instances import read_sentences
lazy from kgpop.extract.networks import Networks
lazy from kgpop.extract.scoring import score_sentences

NAME_DIGESTS = "name_digests"


def annotated(job: Job, shard: str) -> pa.Table:
    ner = pipeline.load(job.settings.spacy_model, job.arithmetic.ner)
    return annotate(job.workspace.shards.read(DOCUMENTS, shard), ner)


def annotate_shard(job: Job, shard: str) -> None:
    job.workspace.shards.write(job.annotations, shard, annotated(job, shard))


def digest_names(job: Job) -> None:
    job.workspace.shards.write(job.name_digests, NAME_DIGESTS, changes.name_digests(kb_index(job)))


def link_shard(job: Job, shard: str) -> None:
    """Link a shard. If only the KB or the mends have changed since then, link only the documents that this affects."""
    shards = job.workspace.shards
    documents, annotations = shards.read(DOCUMENTS, shard), shards.read(job.annotations, shard)

    def linked(documents: pa.Table, annotations: pa.Table) -> pa.Table:
        if not len(documents):
            return SENTENCES.empty_table()
        index = kb_index(job)
        with _without_collection():
            return link(documents, annotations, index, job.minting, job.links)

    before = _as_before(job)
    if not (before and shards.exists(before.sentences, shard) and shards.exists(before.name_digests, NAME_DIGESTS)):
        shards.write(job.sentences, shard, linked(documents, annotations))
        return
    old = shards.read(before.sentences, shard)
    documents = documents.filter(stale := _stale(job, before, documents, old))
    new = linked(documents, annotations.filter(stale))
    with engine(threads=1, old=old.filter(pc.is_in(old["version"], documents["version"])), new=new) as db:
        shards.write(job.relinked, shard, db.table("relinked"))
    shards.write(job.sentences, shard, pa.concat_tables([_without(old, documents), new]))


def score_shard(job: Job, shard: str) -> None:
    """Score a shard's sentences, or only those of the documents that came out otherwise when they were linked again."""
    shards = job.workspace.shards
    sentences, parts = shards.read(job.sentences, shard), []
    before = _as_before(job)
    if before and shards.exists(before.instances, shard) and shards.exists(job.relinked, shard):
        relinked = shards.read(job.relinked, shard)
        sentences = sentences.filter(pc.is_in(sentences["version"], relinked["version"]))
        parts.append(_without(shards.read(before.instances, shard), relinked))
    if len(sentences) or not parts:
        parts.append(instances_of(job, sentences))
    shards.write(job.instances, shard, pa.concat_tables(parts))


def instances_of(job: Job, sentences: pa.Table) -> pa.Table:
    """What the networks read in their relations, and the checker in its own."""
    parts = [score_sentences(sentences, networks(job.model_folder), job.device)] if job.learned else []
    if job.checked:
        parts.append(read_sentences(sentences, job.checked, job.checker(), first=len(job.learned)))
    return pa.concat_tables(parts)


def kb_index(job: Job) -> KbIndex:
    index = _load_index(job.settings.workspace, job.kb, job.settings.language, job.settings.spacy_model)
    return _with_linker(index, job.linker.dump())


@lru_cache(maxsize=1)
def networks(folder: Path) -> Networks:
    return Networks(folder)


@lru_cache(maxsize=1)
def _with_linker(index: KbIndex, linker: bytes) -> KbIndex:
    return index if linker == index.linker.dump() else index.with_linker(Linker.parse(linker))


@lru_cache(maxsize=1)
def _load_index(workspace: Path, kb: str, language: str, spacy_model: str) -> KbIndex:
    def chunker(words: list[str], sentences: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        return noun_chunks(spacy_model, words, sentences)

    with _without_collection():
        schema = read_schema(stored_schema(opened := Workspace(workspace), kb))
        index = KbIndex(partial(opened.shards.read, kb), lexicon(language), shipped(), schema, chunker)
        gc.freeze()
    return index


@contextmanager
def _without_collection() -> Iterator[None]:
    """The garbage collector would otherwise walk the linker's millions of objects again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@lru_cache(maxsize=1)
def _changed_names(before: str, after: str) -> list[str]:
    with engine(threads=1, before=before, after=after) as db:
        return list(db.table("changed_names")["key"].to_pylist())


def _stale(job: Job, before: Job, documents: pa.Table, old: pa.Table) -> pa.Array:
    """Which documents may now be linked otherwise than in the `old` sentences."""
    keys, changed = [], set(job.links) ^ set(before.links)
    if job.kb != before.kb:  # then a mend's target may have changed too
        keys = _changed_names(*(job.workspace.shards.path(one.name_digests, NAME_DIGESTS) for one in (before, job)))
        changed = {*job.links, *before.links}
    keys = keys + [name_key(link.words) for link in changed if link.is_alias]
    entities = {link.entity for link in changed if link.entity and not link.document}
    for earlier in before.links:  # the old sentences show where its mentions were moved to
        entities |= {earlier.target} if earlier.entity in entities else set()
    with engine(threads=1, sentences=old) as db:
        versions = db.table("versions_mentioning", entities=sorted(entities))["version"]
    named = pa.array(sorted({link.document for link in changed if link.document}), pa.string())
    stale = pc.or_(pc.is_in(documents["version"], versions), pc.is_in(documents["id"], named))
    return pc.or_(stale, changes.affected(documents, keys, lexicon(job.settings.language))) if keys else stale


def _as_before(job: Job) -> Job | None:
    """The same job with the previous snapshot's KB and mends, if it would link otherwise with them."""
    before = job.previous and replace(job, kb=job.previous.kb, mends=job.previous.stages.get(MENDS, ""))
    return before if before and before.sentences != job.sentences else None


def _without(table: pa.Table, documents: pa.Table) -> pa.Table:
    return table.filter(pc.invert(pc.is_in(table["version"], documents["version"])))
