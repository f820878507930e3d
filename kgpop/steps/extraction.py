"""`kgpop extract`: the steps of a run, on one text and in memory."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from kgpop.annotate import pipeline
from kgpop.annotate.documents import annotate
from kgpop.bags.relations import Plan
from kgpop.check.relations import CheckedRelation
from kgpop.errors import InputError
from kgpop.fuse import candidates
from kgpop.fuse.refit import refitted
from kgpop.graph import export
from kgpop.kb.tables import import_kb
from kgpop.link.documents import link
from kgpop.settings import RESOURCES, Settings
from kgpop.steps import checks, choices, describing, graph, planning, reviews
from kgpop.steps.job import Arithmetic, Job
from kgpop.steps.shard import instances_of, kb_index
from kgpop.workspace import models
from kgpop.workspace.folder import Workspace
from kgpop.workspace.schemas import DOCUMENTS, NO_CANDIDATES

_LONGEST = 100_000  # characters
_ID = "text"
_OF_THE_CALLER = {*RESOURCES, "checker_url", "checker_model", "checker_concurrency"} - {"dask"}


def refuse_long(text: str) -> None:
    """Before any job is made for it, which can take long."""
    if len(text) > _LONGEST:
        raise InputError(f"The text has over {_LONGEST:,} characters. Give it to `kgpop run` as a file.")


def published_job(settings: Settings) -> tuple[Job, list[str]] | None:
    """The job that made the workspace's graph, if any, and its relations. Only a server that is set now is asked."""
    workspace = Workspace.open(settings.workspace) if Workspace.is_one(settings.workspace) else None
    if settings.model or not (workspace and (snapshot := workspace.catalog.current())):
        return None
    given = settings.model_dump(include=_OF_THE_CALLER | ({"min_confidence", "claims"} & settings.model_fields_set))
    job = Job.resumed(workspace, snapshot, **given)
    job = replace(job, arithmetic=Arithmetic.here(job.settings), is_read_only=True)
    return reviews.with_verdicts(job, snapshot.stages["sentences"], snapshot.shards), snapshot.counts["predicates"]


@contextmanager
def passing_job(settings: Settings) -> Iterator[tuple[Job, list[str]]]:
    """One in a workspace that is thrown away, with the model that is named, or else with the descriptions alone."""
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.create(Path(folder))
        settings = settings.model_copy(update={"workspace": workspace.root, "dask": None})
        job = Job(settings, kb=import_kb(workspace, settings), arithmetic=Arithmetic.here(settings))
        if settings.model:
            job = replace(job, model=models.adopt(workspace, models.find(settings.model)))
        elif described := planning.descriptions(job, whatever_the_reader=True):
            checked = [CheckedRelation.of(one, settings.claims) for one in described]
            job = replace(job, model=describing.seal(job, Plan([], [], []), checked))
        else:
            raise InputError(
                "There is no model, and no relation that the checker could read. Let `kgpop run` finish first."
            )
        yield replace(job, is_read_only=True), choices.choose_predicates(job, [])


def extract(job: Job, predicates: list[str], text: str, min_confidence: float | None) -> list[dict[str, Any]]:
    """The facts of a text, as `kgpop export` would give them if it were the only document."""
    documents = pa.Table.from_pylist([{"version": _ID, "id": _ID, "title": "", "text": text}], DOCUMENTS)
    annotations = annotate(documents, pipeline.load(job.settings.spacy_model, job.arithmetic.ner))
    links = [one for one in job.links if not one.document]
    instances = instances_of(job, link(documents, annotations, kb_index(job), job.minting, links))
    threshold, weights = job.settings.min_confidence, job.previous.counts.get("refit", {}) if job.previous else {}
    with job.engine(instances=instances, before=NO_CANDIDATES) as db:
        db.attach(candidates=graph.scored_bags(db, job).read_all())
        db.attach(fused=refitted(graph.fused(db, job), weights).read_all())
        checks.find_doubtful(db, job, job.relations, predicates, checks.sure_scores(job))
        db.attach(checks=checks.check(job, db.scan("doubtful").read_all()))
        decided = candidates.decide(db, job.relations, predicates=predicates, min_confidence=threshold).read_all()
        db.attach(facts=decided.filter(decided["bag"].is_valid()))
        lowest = threshold if min_confidence is None else min_confidence
        db.create("chosen", min_confidence=lowest, all_candidates=lowest < threshold)
        db.create("cited")
        return list(export.rows(db))
