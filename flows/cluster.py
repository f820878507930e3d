"""A Dask cluster that runs a flow's tasks. The scheduler gives a dead worker's tasks to the others."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

import distributed
from prefect import Task
from prefect.settings import get_current_settings
from prefect_dask.client import PrefectDaskClient

from kgpop.errors import InputError, KgpopError, OutageError
from kgpop.flows.monitoring import show_progress
from kgpop.flows.server import QUIET
from kgpop.flows.tasks import MODEL
from kgpop.server.guard import is_loopback
from kgpop.settings import Settings
from kgpop.steps.job import Arithmetic
from kgpop.workspace.folder import Workspace

_GPU = "GPU"  # the resource that a worker declares
_SECONDS_TO_JOIN = 60


class Cluster:
    def __init__(self, client: PrefectDaskClient, arithmetic: Arithmetic, *, has_gpu: bool) -> None:
        self.arithmetic, self._client, self._has_gpu = arithmetic, client, has_gpu

    def results(self, task: Task, calls: list[dict[str, Any]]) -> Iterator[Callable[[], Any]]:
        """As each call ends, yield a function that returns its result or raises its error."""
        resources = {_GPU: 1} if self._has_gpu and MODEL in task.tags else None
        submit = partial(self._client.submit, task, resources=resources, pure=False, return_type="state")
        futures = [submit(parameters=arguments) for arguments in calls]
        return (partial(_result, future, task) for future in distributed.as_completed(futures, loop=self._client.loop))


@contextmanager
def connect(settings: Settings) -> Iterator[Cluster]:
    """Join the scheduler that `dask` names, once its workers have shown that they can do the work."""
    try:
        client = PrefectDaskClient(settings.dask, set_as_default=False)
        client.wait_for_workers(1, _SECONDS_TO_JOIN)
    except OSError as error:
        raise OutageError(f"The Dask cluster at {settings.dask} is not ready: {error}. Start it.") from None
    with client:
        workers = client.scheduler_info(n_workers=-1)["workers"]
        problems = client.run(_prepare, settings, version("kgpop"), on_error="return")
        for address, worker in workers.items():
            if problem := problems.get(address) or _misfit(worker):
                raise InputError(f"The Dask worker {address} cannot be used. {problem}")
        with_gpu = [address for address, worker in workers.items() if _GPU in worker["resources"]]
        has_gpu = settings.device != "cpu" and bool(with_gpu)
        if settings.device == "cuda" and not has_gpu:
            raise InputError(f"--device cuda was given, but no worker was started with --resources {_GPU}=1.")
        ner = client.run(Arithmetic.here, settings.model_copy(update={"device": "cpu"}))
        networks = client.run(Arithmetic.here, settings, workers=with_gpu if has_gpu else list(workers))
        shared = Arithmetic(
            _common(one.ner for one in ner.values()), _common(one.networks for one in networks.values())
        )
        yield Cluster(client, shared, has_gpu=has_gpu)


def _common(precisions: Iterable[str]) -> str:
    """Workers of several kinds agree only in fp32."""
    first, *others = set(precisions)
    return "fp32" if others else first


def _prepare(settings: Settings, wanted_version: str) -> None:
    """Runs on each worker."""
    if version("kgpop") != wanted_version:
        raise InputError(f"It has kgpop {version('kgpop')}. Install {wanted_version} there.")
    if not Workspace.is_one(settings.workspace):
        raise InputError(f"It does not see {settings.workspace}. Put the workspace on S3 or on a shared disk.")
    os.environ.update(QUIET)
    show_progress()


def _misfit(worker: dict[str, Any]) -> str:
    if worker["nthreads"] > 1:
        return "Start it with --nthreads 1, and with --nworkers for more cores."
    server = urlsplit(get_current_settings().api.url or "").hostname or ""
    if is_loopback(server) and not is_loopback(worker["host"]):
        return "It cannot reach a Prefect server on loopback. Set PREFECT_API_URL to one that every machine reaches."
    return ""


def _result(future: distributed.Future, task: Task) -> Any:
    try:
        return future.result().result()
    except distributed.KilledWorker:
        raise KgpopError(f'Each worker that ran "{task.name}" died. Give them more memory, and run again.') from None
