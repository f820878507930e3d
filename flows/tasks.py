"""The stages as Prefect tasks. Those that take a shard run in the pool, and their results are files."""

from collections.abc import Callable
from typing import Any

from prefect import Task
from prefect.blocks.system import Secret
from prefect.cache_policies import NO_CACHE

from kgpop.corpus.intake import Intake
from kgpop.endpoint import credentials_from_environment
from kgpop.flows.history import erase_history
from kgpop.kb import tables
from kgpop.steps import checks, describing, erasure, graph, history, linking, planning, remote, shard
from kgpop.steps.job import Job
from kgpop.workspace.catalog import Held

MODEL = "kgpop-model"  # the tag of the tasks that a GPU speeds up


def _is_transient(_task: Any, _run: Any, state: Any) -> bool:
    return isinstance(state.result(raise_on_failure=False), ConnectionError | TimeoutError | BlockingIOError)


def stage(name: str, function: Callable[..., Any], run_name: str | None = None, *, runs_model: bool = False) -> Task:
    """A task that is retried only after an error that may pass. Shards are the cache, so Prefect keeps no result."""
    return Task(
        function,
        name=name,
        task_run_name=run_name or name,
        tags=[MODEL] * runs_model,
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=2,
        retry_delay_seconds=[2, 10],
        retry_condition_fn=_is_transient,
    )


def _read_corpus(job: Job) -> Intake:
    intake = Intake(job.workspace, job.settings)
    intake.read_corpus()
    return intake


def _drop_forgotten(job: Job, documents: dict[str, Held] | None) -> Intake:
    intake = Intake(job.workspace, job.settings, documents)
    intake.pack()
    return intake


def _erase(job: Job) -> None:
    erasure.finish(job)
    erase_history(job.workspace.local)
    job.workspace.catalog.end_erasing()


def _import_kb(job: Job) -> str:
    return tables.import_kb(job.workspace, job.settings)


def _send(job: Job) -> list[str]:
    """A Secret block's value is a token, or a mapping with a user and a password."""
    secret: Any = job.settings.store_secret and Secret.load(job.settings.store_secret)
    value = secret.get() if secret else credentials_from_environment("KGPOP_STORE")
    return remote.send(job.workspace, job.settings, value if isinstance(value, dict) else {"token": str(value)})


read_corpus = stage("read corpus", _read_corpus)
drop_forgotten = stage("list documents", _drop_forgotten)
import_kb = stage("read KB", _import_kb)
refuse_early = stage("try the inputs", planning.refuse_early)
digest_names = stage("index KB", shard.digest_names)
annotate = stage("annotate", shard.annotate_shard, "annotate {shard}")
fit_linker = stage("fit the linker", linking.fit)
link = stage("link", shard.link_shard, "link {shard}")
plan = stage("choose the readers", planning.plan, runs_model=True)
fit_checker = stage("fit the checker", describing.fit, runs_model=True)
refit = stage("fit the checker again", describing.refit, runs_model=True)
seal = stage("seal the model", describing.seal)
announce = stage("estimate the reading", describing.announce, runs_model=True)
score = stage("score", shard.score_shard, "score {shard}", runs_model=True)
pool_bags = stage("pool and select", graph.pool_bags, runs_model=True)
fuse = stage("fuse", graph.fuse)
list_doubts = stage("list doubts", checks.list_doubts)
check = stage("check", checks.check_shard, "check {shard}", runs_model=True)
collect_checks = stage("collect checks", checks.collect)
write_snapshot = stage("publish", graph.write_snapshot)
commit = stage("commit", history.commit)
commit_in_place = stage("replace an earlier graph", erasure.commit_in_place)
erase = stage("erase", _erase)
send = stage("send to the store", _send)
