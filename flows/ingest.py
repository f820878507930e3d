"""The flows: documents -> annotate -> link -> (train) -> score -> pool, select and fuse -> publish."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from prefect import flow
from prefect.runtime import flow_run

from kgpop.corpus.intake import Intake
from kgpop.flows import monitoring, tasks
from kgpop.flows.runner import Runner, runner
from kgpop.locations import location, write_bytes
from kgpop.settings import RESOURCES, Settings
from kgpop.steps import checks, choices, describing, erasure, graph, reviews
from kgpop.steps.job import Job
from kgpop.steps.shard import NAME_DIGESTS
from kgpop.workspace.catalog import Held, Snapshot
from kgpop.workspace.folder import Workspace
lazy from kgpop.flows.train import train

type Report = dict[str, Any]


@flow(name="kgpop-ingest", on_failure=[monitoring.notify], on_crashed=[monitoring.notify], persist_result=False)
def ingest(project: str = ".", options: dict[str, Any] | None = None) -> Report:
    """Bring the graph up to date. The settings are those of the project's kgpop.toml, overridden by `options`."""
    settings = Settings.load(Path(project), **options or {})
    workspace = Workspace.create(settings.workspace, settings.catalog)
    with _running(workspace, "run") as run_id, runner(settings) as run:
        job = Job(settings, workspace.catalog.current(), arithmetic=run.arithmetic)
        notes: list[str] = []
        if not job.previous:
            write_bytes(workspace.first_inputs, settings.model_dump_json().encode())
        intake = run.call(tasks.read_corpus, job=job)
        annotated = run.start(tasks.annotate, _missing(job, job.annotations, intake.shards))
        job = replace(job, kb=choices.choose_kb(job, run.call(tasks.import_kb, job=job), intake.refused, notes))
        job = replace(job, model=choices.given_model(job, intake.refused, notes))
        run.call(tasks.refuse_early, job=job)
        annotated()
        if settings.retrain or not job.model:
            job = _train(run, job, intake, notes)
        job = _link(run, job, intake)
        if describing.is_outdated(job):
            refitted = run.call(tasks.refit, job=job, shards=intake.shards)
            job = replace(job, model=choices.unless_refused(refitted, job.model, intake.refused, notes))
        report = _publish(run, job, run_id, intake, choices.choose_predicates(job, notes), intake.notes + notes)
        _erase(run, job)
        return report


@flow(name="kgpop-forget", persist_result=False)
def forget(workspace: str, options: dict[str, Any] | None = None) -> Report:
    """Erase the documents that have been barred, with the settings, KB and model of the current graph.

    `options` override the settings. No document is named, since Prefect stores a flow's parameters.
    """
    return _remake(workspace, "forget", options or {})


@flow(name="kgpop-mend", persist_result=False)
def mend(workspace: str, options: dict[str, Any] | None = None) -> Report:
    """Link and score again the documents that the mends touch. The graph takes the current one's place."""
    return _remake(workspace, "mend", options or {})


def _remake(workspace: str, command: str, options: dict[str, Any]) -> Report:
    opened = Workspace.open(location(workspace))
    with _running(opened, command) as run_id:
        current = opened.current()
        job = Job.resumed(opened, current, **options)
        with runner(job.settings) as run:
            job, intake = _without_forgotten(run, job)
            report = _publish(run, job, run_id, intake, current.counts["predicates"], [], in_place=command == "mend")
            _erase(run, job)
            return report


@contextmanager
def _running(workspace: Workspace, command: str) -> Iterator[str]:
    monitoring.show_progress()
    with workspace.writing(briefly=command == "mend"), workspace.recorded(command, flow_run=flow_run.id) as run_id:
        if workspace.catalog.is_erasing():
            erasure.anonymise_decisions(workspace)
        yield run_id


def _without_forgotten(run: Runner, job: Job, documents: dict[str, Held] | None = None) -> tuple[Job, Intake]:
    job = replace(job, arithmetic=run.arithmetic)
    intake = run.call(tasks.drop_forgotten, job=job, documents=documents)
    run.map(tasks.annotate, _missing(job, job.annotations, intake.shards))
    return _link(run, job, intake), intake


def _erase(run: Runner, job: Job) -> None:
    """If a document is being forgotten, make each earlier snapshot anew without it, and clear the history."""
    workspace = job.workspace
    if not workspace.catalog.is_erasing():
        return
    for old, documents in erasure.tainted(workspace):
        with workspace.recorded("erase") as run_id:
            resumed = Job.resumed(workspace, old, **job.settings.model_dump(include=set(RESOURCES)))
            resumed, intake = _without_forgotten(run, resumed, documents)
            draft = graph.draft_snapshot(resumed, run_id, intake.shards, old.counts["predicates"])
            snapshot = _make_snapshot(run, resumed, draft, intake)
            report = _report(run, resumed, snapshot, intake, run_id, [])
            run.call(tasks.commit_in_place, job=resumed, run=run_id, report=report, intake=intake, snapshot=snapshot)
    run.call(tasks.erase, job=job)


def _train(run: Runner, job: Job, intake: Intake, notes: list[str]) -> Job:
    """Prefect pickles a flow's own function with the names that it uses, which a lazy import cannot be one of."""
    (linker,) = run.map(tasks.fit_linker, [{"job": job, "shards": intake.shards}])
    trained = train(run, _link(run, replace(job, fitted=linker), intake), intake.shards, notes)
    return replace(job, model=choices.unless_refused(trained, job.model, intake.refused, notes))


def _link(run: Runner, job: Job, intake: Intake) -> Job:
    job = reviews.with_mends(job)
    is_digested = job.workspace.shards.exists(job.name_digests, NAME_DIGESTS)
    finish_digest = run.start(tasks.digest_names, [] if is_digested else [{"job": job}])
    if job.previous:  # then linking compares the digests of the two KBs
        finish_digest()
    run.map(tasks.link, _missing(job, job.sentences, intake.shards))
    if not job.previous:
        finish_digest()
    return reviews.with_verdicts(job, job.sentences, intake.shards)


def _publish(
    run: Runner, job: Job, run_id: str, intake: Intake, predicates: list[str], notes: list[str], in_place: bool = False
) -> Report:
    draft = graph.draft_snapshot(job, run_id, intake.shards, predicates)
    snapshot = None if graph.is_current(job, draft) else _make_snapshot(run, job, draft, intake)
    if in_place and snapshot and job.previous and not job.workspace.catalog.is_erasing():
        intake.changes.dropped = job.previous.run
    report = _report(run, job, snapshot, intake, run_id, notes)
    run.call(tasks.commit, job=job, run=run_id, report=report, intake=intake, snapshot=snapshot)
    if not job.workspace.catalog.is_erasing():  # their examples would name what is being forgotten
        monitoring.publish_artifacts(job, report)
    if job.settings.store_url:
        notes += run.call(tasks.send, job=job)
    return report


def _make_snapshot(run: Runner, job: Job, draft: Snapshot, intake: Intake) -> Snapshot:
    if job.checked and (unread := job.workspace.shards.missing(job.instances, intake.shards)):
        run.call(tasks.announce, job=job, shards=unread)
    run.map(tasks.score, _missing(job, job.instances, intake.shards))
    run.map(tasks.pool_bags, [{"job": job, "draft": draft}])
    draft = run.call(tasks.fuse, job=job, draft=draft)
    doubts = run.call(tasks.list_doubts, job=job, draft=draft)
    run.map(tasks.check, _missing(job, checks.STAGE, doubts))
    run.release()
    run.call(tasks.collect_checks, job=job, draft=draft, shards=doubts)
    snapshot: Snapshot = run.call(tasks.write_snapshot, job=job, draft=draft, drops_text=intake.drops_text)
    return snapshot


def _report(run: Runner, job: Job, snapshot: Snapshot | None, intake: Intake, run_id: str, notes: list[str]) -> Report:
    own = {"run": run_id, "notes": notes, "seconds": dict(run.seconds), "flow_run": flow_run.id}
    return graph.report(job, snapshot) | intake.report() | own


def _missing(job: Job, stage: str, shards: list[str]) -> list[dict[str, Any]]:
    """A task's arguments for each shard whose output the stage lacks."""
    return [{"job": job, "shard": shard} for shard in job.workspace.shards.missing(stage, shards)]
