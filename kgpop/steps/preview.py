"""`kgpop check`: try the inputs on a sample, in a workspace that is thrown away."""

import random
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from kgpop.annotate import pipeline
from kgpop.annotate.documents import annotate
from kgpop.bags.relations import Relation, aligned_relations, read_wanted
from kgpop.check.cost import Cost, measure
from kgpop.check.fitting import likeliest, with_kinds
from kgpop.check.reading import candidates_in, read
from kgpop.check.relations import CheckedRelation
from kgpop.corpus.files import Source, find_sources
from kgpop.corpus.readers import read_documents
from kgpop.corpus.records import Document, Fields, Skips
from kgpop.errors import InputError
from kgpop.extract.networks import Networks
from kgpop.files import extension
from kgpop.kb.tables import import_kb, read_notes
from kgpop.link.documents import link, texts_of
from kgpop.link.fitting import fit_linker
from kgpop.settings import Settings
from kgpop.steps import choices, describing, planning
from kgpop.steps.job import Arithmetic, Job
from kgpop.steps.shard import kb_index
from kgpop.workspace import models
from kgpop.workspace.engine import Engine
from kgpop.workspace.folder import Workspace
from kgpop.workspace.schemas import DOCUMENTS

_DOCUMENTS, _CHARS, _CHARS_OF_ONE = 1500, 800_000, 100_000  # of the sample, at most
_SECONDS_TO_READ = 4
_SENTENCES_TRIED, _CANDIDATES, _CANDIDATES_OF_ONE, _EXAMPLES = 1500, 400, 24, 2


@dataclass(frozen=True)
class Preview:
    files: dict[str, int]  # by extension
    files_read: int
    documents: int  # in the files that were read
    skipped: dict[str, dict[str, Any]]
    share: float  # of the corpus that the sample is, by estimate
    kb: dict[str, int]  # entities and facts
    links: dict[str, int]  # in the sample
    # Each one's label, aligned facts in the sample and `expected` in all, whether that `is_enough` for the networks,
    # its `reader`, its `claims`, and `examples` of sentences that the checker accepts.
    relations: list[dict[str, Any]]
    unlinked: list[dict[str, Any]]  # the sample's commonest names that the KB lacks
    notes: list[str]  # how the KB's sheets and columns were understood, and what was left out
    cost: Cost | None  # of the checker's reading
    refusal: str  # why the run would be refused

    @property
    def can_train(self) -> bool:
        return not self.refusal


def preview(settings: Settings) -> Preview:
    sources, skips = find_sources(settings.corpus), Skips()
    with tempfile.TemporaryDirectory() as folder, (workspace := Workspace.create(Path(folder))).writing():
        own = settings.model_copy(update={"workspace": workspace.root, "dask": None})
        job = Job(own, kb=import_kb(workspace, settings), arithmetic=Arithmetic.here(settings))
        job = replace(job, model=_lasting_model(settings, workspace))
        sample, files_read, count, share = _sample(sources, Fields(settings), skips)
        rows = [vars(one) | {"version": str(n), "text": one.text[:_CHARS_OF_ONE]} for n, one in enumerate(sample)]
        documents = pa.Table.from_pylist(rows, DOCUMENTS)
        annotations = annotate(documents, pipeline.load(settings.spacy_model, settings.precision))
        if not job.model:
            job = replace(job, fitted=fit_linker([text for _, text in texts_of(documents, annotations)], kb_index(job)))
        notes = list(map(str, read_notes(workspace, job.kb)))
        with job.engine(sentences=link(documents, annotations, kb_index(job), job.minting)) as db:
            links, unlinked = db.rows("link_rates")[0], db.rows("unlinked_names")
            relations, cost, refusal = _try_relations(job, db, 1 / share if share else 0, notes)
        kb = {name: workspace.shards.read(job.kb, f"kb_{name}", []).num_rows for name in ("entities", "facts")}
    files = dict(Counter(extension(source.path) or "none" for source in sources).most_common())
    return Preview(
        files, files_read, count, skips.by_reason, share, kb, links, relations, unlinked, notes, cost, refusal
    )


def _lasting_model(settings: Settings, workspace: Workspace) -> str:
    """The model that a run would use as it is, copied into the workspace."""
    has_graph = Workspace.is_one(settings.workspace) and Workspace.open(settings.workspace).catalog.current()
    if settings.retrain or not (settings.model or has_graph):
        return ""
    folder = models.find(settings.model or settings.workspace)
    return models.adopt(workspace, folder) if settings.model or Networks(folder).has("mlnrnn") else ""


def _try_relations(
    job: Job, db: Engine, scale: float, notes: list[str]
) -> tuple[list[dict[str, Any]], Cost | None, str]:
    aligned = aligned_relations(db, read_wanted(job.settings.relations))
    expected = [replace(relation, facts=round(relation.facts * scale)) for relation in aligned]
    learned, checked, refusal = list[Relation](), list[CheckedRelation](), ""
    try:
        planning.refuse_early(job)
        if job.model:
            learned, checked = job.learned, job.checked
            choices.choose_predicates(job, notes)
        else:
            plan, described, remarks = planning.choose_readers(job, db, expected, scale)
            learned, checked = plan.relations, describing.fit_in(db, job, described) if described else []
            notes += remarks
    except InputError as error:
        refusal = str(error)
    readers = {one.iri: "networks" for one in learned} | {one.iri: "checker" for one in checked}
    others = [one for one in planning.descriptions(job, whatever_the_reader=True) if readers.get(one.iri) == "networks"]
    tried = [*checked, *with_kinds(db, [CheckedRelation.of(one, job.settings.claims) for one in others], None)]
    claims, examples = {one.iri: one.claims for one in tried}, _examples(job, db, tried) if tried else {}
    sample, times = planning.sample_of(db)
    rows = [
        {
            "label": r.label,
            "aligned": r.facts,
            "expected": all_.facts,
            "is_enough": all_.facts >= job.settings.min_aligned_facts,
        }
        | {"reader": readers.get(r.iri, ""), "claims": claims.get(r.iri, []), "examples": examples.get(r.iri, [])}
        for r, all_ in zip(aligned, expected, strict=True)
    ]
    return rows, measure(sample, times * scale, checked, job.checker()) if checked else None, refusal


def _examples(job: Job, db: Engine, relations: list[CheckedRelation]) -> dict[str, list[dict[str, Any]]]:
    """For each relation, the sentences in which the checker is surest of it."""
    checker, examples = job.checker().local, defaultdict[str, list[dict[str, Any]]](list)
    found = candidates_in(db.table("drawn_sentences", count=_SENTENCES_TRIED), relations, checker)
    readings = read(likeliest(found, min(_CANDIDATES_OF_ONE, 1 + _CANDIDATES // len(relations))), relations, checker)
    for confidence, row in sorted(
        zip(readings.confidences(relations).tolist(), readings.rows, strict=True), key=lambda pair: -pair[0]
    ):
        relation, text = relations[row.relation], " ".join(row.sentence["text"].split())
        own = examples[relation.iri]
        if confidence >= 0.5 and len(own) < _EXAMPLES and all(one["text"] != text for one in own):
            own.append({"confidence": confidence, "claim": row.question(relation.claims[0]).claim, "text": text})
    return examples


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
