"""`kgpop check`: try the inputs on a sample, in a workspace that is thrown away."""

import random
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from kgpop.annotate import pipeline
from kgpop.annotate.documents import annotate
from kgpop.bags.relations import aligned_relations, read_wanted
from kgpop.corpus.files import Source, find_sources
from kgpop.corpus.readers import read_documents
from kgpop.corpus.records import Document, Fields, Skips
from kgpop.files import extension
from kgpop.kb.tables import import_kb, read_notes
from kgpop.link.documents import link, texts_of
from kgpop.link.fitting import fit_linker
from kgpop.settings import Settings
from kgpop.steps.job import Job
from kgpop.steps.shard import kb_index
from kgpop.workspace.folder import Workspace
from kgpop.workspace.schemas import DOCUMENTS

_DOCUMENTS, _CHARS, _CHARS_OF_ONE = 1500, 800_000, 100_000  # of the sample, at most
_SECONDS_TO_READ = 4


@dataclass(frozen=True)
class Preview:
    files: dict[str, int]  # by extension
    files_read: int
    documents: int  # in the files that were read
    skipped: dict[str, dict[str, Any]]
    share: float  # of the corpus that the sample is, by estimate
    kb: dict[str, int]  # entities and facts
    links: dict[str, int]  # in the sample
    relations: list[
        dict[str, Any]
    ]  # each one's label, aligned facts in the sample and `expected` in all, and `is_enough`
    unlinked: list[dict[str, Any]]  # the sample's commonest names that the KB lacks
    notes: list[str]  # how the KB's sheets and columns were understood, and what was left out

    @property
    def can_train(self) -> bool:
        return any(relation["is_enough"] for relation in self.relations)


def preview(settings: Settings) -> Preview:
    sources, wanted, skips = find_sources(settings.corpus), read_wanted(settings.relations), Skips()
    with tempfile.TemporaryDirectory() as folder, (workspace := Workspace.create(Path(folder))).writing():
        job = Job(settings.model_copy(update={"workspace": workspace.root}), kb=import_kb(workspace, settings))
        sample, files_read, count, share = _sample(sources, Fields(settings), skips)
        rows = [vars(one) | {"version": str(n), "text": one.text[:_CHARS_OF_ONE]} for n, one in enumerate(sample)]
        documents = pa.Table.from_pylist(rows, DOCUMENTS)
        annotations = annotate(documents, pipeline.load(settings.spacy_model, settings.precision))
        job = replace(job, fitted=fit_linker([text for _, text in texts_of(documents, annotations)], kb_index(job)))
        with job.engine(sentences=link(documents, annotations, kb_index(job), job.minting)) as db:
            links, aligned = db.rows("link_rates")[0], aligned_relations(db, wanted)
            unlinked = db.rows("unlinked_names")
        kb = {name: workspace.shards.read(job.kb, f"kb_{name}", []).num_rows for name in ("entities", "facts")}
        notes = list(map(str, read_notes(workspace, job.kb)))
    relations = [
        {
            "label": r.label,
            "aligned": r.facts,
            "expected": expected,
            "is_enough": expected >= settings.min_aligned_facts,
        }
        for r in aligned
        for expected in [round(r.facts / share) if share else 0]
    ]
    files = Counter(extension(source.path) or "none" for source in sources)
    return Preview(
        dict(files.most_common()), files_read, count, skips.by_reason, share, kb, links, relations, unlinked, notes
    )


def _sample(sources: list[Source], fields: Fields, skips: Skips) -> tuple[list[Document], int, int, float]:
    """Draw from files in random order until time is up. Also returns the files and documents read, and the share."""
    draw, deadline = random.Random(0), time.monotonic() + _SECONDS_TO_READ
    order, kept, count, chars, files_read = draw.sample(sources, len(sources)), list[Document](), 0, 0, 0
    for source in order:
        files_read += 1
        for document in read_documents(source, fields):
            if skips.admit(document):
                count, chars = count + 1, chars + len(document.text)
                place = len(kept) if len(kept) < _DOCUMENTS else draw.randrange(count)
                kept[place : place + 1] = [document] * (place < _DOCUMENTS)
            if time.monotonic() > deadline + _SECONDS_TO_READ:
                break
        if kept and time.monotonic() > deadline:
            break
    sample, size = [], 0
    for document in draw.sample(kept, len(kept)):
        if size < _CHARS:
            sample.append(document)
            size += min(len(document.text), _CHARS_OF_ONE)
    sizes = [source.path.stat().st_size if source.path.exists() else 0 for source in order]
    return sample, files_read, count, size / max(1, chars) * sum(sizes[:files_read]) / max(1, sum(sizes))
