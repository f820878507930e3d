"""Run a flow's stages, in a pool of processes or beside the flow, and show how far each has come."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from prefect import Task
from prefect.futures import as_completed
from prefect.task_runners import ProcessPoolTaskRunner
from prefect.utilities.annotations import quote

from kgpop.flows.monitoring import start_worker
from kgpop.progress import logger, track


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

    def map(self, task: Task, calls: list[dict[str, Any]]) -> list[Any]:
        """Run a task in the pool once for each set of arguments, and return the results in order."""
        if not calls:
            return []
        with self._timed(task.name):
            if not self._pool:
                self._pool = self._stack.enter_context(ProcessPoolTaskRunner(self._workers, initializer=start_worker))
            futures = [self._pool.submit(task, _quoted(arguments)) for arguments in calls]
            for future in track(as_completed(futures), task.name, unit="tasks", total=len(futures)):
                Runner.ended += 1
                future.result()
            return [future.result() for future in futures]

    def release(self) -> None:
        """End the pool's processes, and so free what they have loaded."""
        self._stack.close()
        self._pool = None

    @contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        logger.info(f"{name} ...")
        started = time.monotonic()
        yield
        self.seconds[name] = round(self.seconds.get(name, 0) + time.monotonic() - started, 1)


def _quoted(arguments: dict[str, Any]) -> dict[str, Any]:
    """Keep Prefect from walking through the arguments in search of futures."""
    return {name: value if isinstance(value, str) else quote(value) for name, value in arguments.items()}
