"""The flows: documents -> annotate -> link -> (train) -> score -> pool, select and fuse -> publish."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from prefect import flow

from kgpop.corpus.intake import Intake
from kgpop.flows import monitoring, tasks
from kgpop.flows.runner import Runner, runner
from kgpop.locations import location
from kgpop.settings import Settings
from kgpop.steps import checks, choices, graph, reviews
from kgpop.steps.job import Job
from kgpop.steps.shard import NAME_DIGESTS
from kgpop.workspace.folder import Workspace
lazy from kgpop.flows.train import train

type Report = dict[str, Any]


@flow(name="kgpop-ingest", on_failure=[monitoring.notify], on_crashed=[monitoring.notify], persist_result=False)
def ingest(project: str = ".", options: dict[str, Any] | None = None) -> Report:
    """Bring the graph up to date. The settings are those of the project's kgpop.toml, overridden by `options`."""
    settings = Settings.load(Path(project), **options or {})
    workspace = Workspace.create(settings.workspace, settings.catalog)
    with _running(workspace, "run") as run_id, runner(settings) as run:
        job = Job(settings, workspace.catalog.current())
        notes: list[str] = []
        choices.check_device(settings)
        intake = run.call(tasks.read_corpus, job=job)
        annotated = run.start(tasks.annotate, _missing(job, job.annotations, intake.shards))
        job = replace(job, kb=choices.choose_kb(job, run.call(tasks.import_kb, job=job), intake.refused, notes))
        job = replace(job, model=choices.given_model(job, intake.refused, notes))
        annotated()
        job = _link(run, job, intake)
        if settings.retrain or not job.model:
            trained = train(run, job, intake.shards, notes)
            job = replace(job, model=choices.unless_refused(trained, job.model, intake.refused, notes))
        return _publish(run, job, run_id, intake, choices.choose_predicates(job, notes), notes)


@flow(name="kgpop-forget", persist_result=False)
def forget(workspace: str, document: str, options: dict[str, Any] | None = None) -> Report:
    """Remove a document, with the settings, KB and model of the current graph. `options` override the settings."""
    opened = Workspace.open(location(workspace))
    with _running(opened, "forget") as run_id:
        current = opened.current()
        job = Job.resumed(opened, current, **options or {})
        with runner(job.settings) as run:
            intake = run.call(tasks.forget_document, job=job, document=document)
            run.map(tasks.annotate, _missing(job, job.annotations, intake.shards))
            return _publish(run, _link(run, job, intake), run_id, intake, current.counts["predicates"], [])


@contextmanager
def _running(workspace: Workspace, command: str) -> Iterator[str]:
    monitoring.show_progress()
    with workspace.writing(), workspace.recorded(command) as run_id:
        yield run_id


def _link(run: Runner, job: Job, intake: Intake) -> Job:
    is_digested = job.workspace.shards.exists(job.kb, NAME_DIGESTS)
    finish_digest = run.start(tasks.digest_names, [] if is_digested else [{"job": job}])
    if job.previous:  # then linking compares the digests of the two KBs
        finish_digest()
    run.map(tasks.link, _missing(job, job.sentences, intake.shards))
    if not job.previous:
        finish_digest()
    return reviews.with_verdicts(job, job.sentences, intake.documents)


def _publish(run: Runner, job: Job, run_id: str, intake: Intake, predicates: list[str], notes: list[str]) -> Report:
    run.map(tasks.score, _missing(job, job.instances, intake.shards))
    snapshot, draft = None, graph.draft_snapshot(job, run_id, intake.shards, predicates)
    if not graph.is_current(job, draft):
        run.map(tasks.pool_bags, [{"job": job, "draft": draft}])
        run.call(tasks.fuse, job=job, draft=draft)
        doubts = run.call(tasks.list_doubts, job=job, draft=draft)
        run.map(tasks.check, _missing(job, checks.STAGE, doubts))
        run.release()
        run.call(tasks.collect_checks, job=job, draft=draft, shards=doubts)
        snapshot = run.call(tasks.write_snapshot, job=job, draft=draft, drops_text=intake.drops_text)
    report = (
        graph.report(job, snapshot) | intake.report() | {"run": run_id, "notes": notes, "seconds": dict(run.seconds)}
    )
    run.call(tasks.commit, job=job, run=run_id, report=report, intake=intake, snapshot=snapshot)
    monitoring.publish_artifacts(job, report)
    if job.settings.store_url:
        notes += run.call(tasks.send, job=job)
    return report


def _missing(job: Job, stage: str, shards: list[str]) -> list[dict[str, Any]]:
    """A task's arguments for each shard whose output the stage lacks."""
    return [{"job": job, "shard": shard} for shard in job.workspace.shards.missing(stage, shards)]
