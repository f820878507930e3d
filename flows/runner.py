"""Run a flow's stages beside it, in a pool of processes or on a cluster, and show how far each has come."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from prefect import Task
from prefect.futures import as_completed
from prefect.task_runners import ProcessPoolTaskRunner
from prefect.utilities.annotations import quote

from kgpop.errors import require
from kgpop.flows.monitoring import start_worker
from kgpop.flows.tasks import MODEL
from kgpop.progress import logger, track
from kgpop.settings import Settings
from kgpop.steps.job import Arithmetic
lazy from kgpop.flows.cluster import Cluster, connect

# The pool is the parallelism, so the libraries in a worker must not start a thread for every core.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
_PrefectQuote: Any = quote  # mypy cannot follow its type variable into a subclass


class Runner:
    """`seconds` gives each stage's time. The pool starts when it is first needed."""

    ended = 0  # the tasks that this process has seen end, which the history must come to show

    def __init__(self, settings: Settings, cluster: Cluster | None) -> None:
        self.arithmetic = cluster.arithmetic if cluster else Arithmetic.here(settings)
        self.seconds: dict[str, float] = {}
        self._workers, self._cluster, self._stack = settings.workers, cluster, ExitStack()
        self._pool: ProcessPoolTaskRunner | None = None

    def call(self, task: Task, /, **arguments: Any) -> Any:
        """Run a task beside the flow, or on the cluster if it runs a model."""
        if self._cluster and MODEL in task.tags:
            return self.map(task, [arguments])[0]
        with self._timed(task.name):
            Runner.ended += 1
            return task(**_quoted(arguments))

    def map(self, task: Task, calls: list[dict[str, Any]], *, is_large: bool = False) -> list[Any]:
        """Run a task once for each set of arguments, and return the results as they came.

        Processes are started only if there is work for two, or if the task `is_large`, so that `release` can free
        its memory.
        """
        return self.start(task, calls, is_large=is_large)()

    def start(self, task: Task, calls: list[dict[str, Any]], *, is_large: bool = False) -> Callable[[], list[Any]]:
        """Let the pool begin on what `map` would do, and return a function that finishes it."""
        if not calls:
            return list
        results = self._results(task, list(map(_quoted, calls)), is_large)

        def finish() -> list[Any]:
            done, unit = [], "shards" if "shard" in calls[0] else "tasks"
            with self._timed(task.name):
                for result in track(results, task.name, unit=unit, total=len(calls)):
                    Runner.ended += 1
                    done.append(result())
            return done

        return finish

    def release(self) -> None:
        """End the pool's processes, and so free what they have loaded."""
        self._stack.close()
        self._pool = None

    def _results(self, task: Task, calls: list[dict[str, Any]], is_large: bool) -> Iterator[Callable[[], Any]]:
        if self._cluster:
            return self._cluster.results(task, calls)
        if not self._pool and (self._workers == 1 or (len(calls) == 1 and not is_large)):
            return (partial(task, **arguments) for arguments in calls)
        if not self._pool:
            os.environ.update(_ONE_THREAD)
            self._pool = self._stack.enter_context(ProcessPoolTaskRunner(self._workers, initializer=start_worker))
        futures: list[Any] = [self._pool.submit(task, arguments) for arguments in calls]
        return (future.result for future in as_completed(futures))

    @contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        logger.info(f"{name} ...")
        started = time.monotonic()
        yield
        self.seconds[name] = round(self.seconds.get(name, 0) + time.monotonic() - started, 1)


@contextmanager
def runner(settings: Settings) -> Iterator[Runner]:
    with ExitStack() as stack:
        cluster = None
        if settings.dask:
            require("dask", "prefect_dask")
            cluster = stack.enter_context(connect(settings))
        stack.callback((run := Runner(settings, cluster)).release)
        yield run


class _Quote(_PrefectQuote):
    def __getnewargs__(self) -> tuple[Any]:
        """Prefect's own comes back from a pickle as a quoted tuple."""
        return (self.unwrap(),)


def _quoted(arguments: dict[str, Any]) -> dict[str, Any]:
    """Keep Prefect from walking through the arguments in search of futures."""
    return {name: value if isinstance(value, str) else _Quote(value) for name, value in arguments.items()}
