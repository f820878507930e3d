"""Run a flow's stages, in a pool of processes or beside the flow, and show how far each has come."""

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

from kgpop.flows.monitoring import start_worker
from kgpop.progress import logger, track

# The pool is the parallelism, so the libraries in a worker must not start a thread for every core.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}


class Runner:
    """`seconds` gives each stage's time. The pool starts when it is first needed."""

    ended = 0  # the tasks that this process has seen end, which the history must come to show

    def __init__(self, workers: int) -> None:
        self.seconds: dict[str, float] = {}
        self._workers, self._stack = workers, ExitStack()
        self._pool: ProcessPoolTaskRunner | None = None

    def call(self, task: Task, /, **arguments: Any) -> Any:
        with self._timed(task.name):
            Runner.ended += 1
            return task(**_quoted(arguments))

    def map(self, task: Task, calls: list[dict[str, Any]], *, is_large: bool = False) -> None:
        """Run a task once for each set of arguments.

        Processes are started only if there is work for two, or if the task `is_large`, so that `release` can free
        its memory.
        """
        if not calls:
            return
        with self._timed(task.name):
            if self._pool or (self._workers > 1 and (is_large or len(calls) > 1)):
                futures: list[Any] = [self._started_pool().submit(task, _quoted(arguments)) for arguments in calls]
                results: Iterator[Callable[[], object]] = (future.result for future in as_completed(futures))
            else:
                results = (partial(task, **_quoted(arguments)) for arguments in calls)
            for result in track(
                results, task.name, unit="shards" if "shard" in calls[0] else "tasks", total=len(calls)
            ):
                Runner.ended += 1
                result()

    def release(self) -> None:
        """End the pool's processes, and so free what they have loaded."""
        self._stack.close()
        self._pool = None

    def _started_pool(self) -> ProcessPoolTaskRunner:
        if not self._pool:
            os.environ.update(_ONE_THREAD)
            self._pool = self._stack.enter_context(ProcessPoolTaskRunner(self._workers, initializer=start_worker))
        return self._pool

    @contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        logger.info(f"{name} ...")
        started = time.monotonic()
        yield
        self.seconds[name] = round(self.seconds.get(name, 0) + time.monotonic() - started, 1)


def _quoted(arguments: dict[str, Any]) -> dict[str, Any]:
    """Keep Prefect from walking through the arguments in search of futures."""
    return {name: value if isinstance(value, str) else quote(value) for name, value in arguments.items()}
