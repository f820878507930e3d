"""The process that `launch` starts. It writes one line of JSON, a report or an error, to standard output."""

import json
import os
import signal
import sys
import time
import traceback
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any

lazy from prefect import get_client
lazy from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
lazy from prefect.events.worker import EventsWorker
lazy from prefect.logging.handlers import APILogWorker

from kgpop.errors import KgpopError, is_disk_full
from kgpop.flows.lifetime import exit_with_parent
lazy from kgpop.flows import ingest
lazy from kgpop.flows.runner import Runner

_SECONDS_FOR_HISTORY = 15
_INTACT = "The last graph is intact, and the next run resumes from what is done."


def _run(name: str, parameters: dict[str, Any]) -> dict[str, Any]:
    state = getattr(ingest, name)(**parameters, return_state=True)
    with suppress(Exception):  # the run's outcome matters more than its history
        _wait_for_history(state.state_details.flow_run_id)
    return dict(state.result())


def _wait_for_history(flow_run: Any) -> None:
    """The server learns of tasks through a queue of events. Wait until it has seen every one end."""
    EventsWorker.drain_all(timeout=_SECONDS_FOR_HISTORY)
    APILogWorker.drain_all(timeout=_SECONDS_FOR_HISTORY)
    deadline, own = time.monotonic() + _SECONDS_FOR_HISTORY, FlowRunFilter.model_validate({"id": {"any_": [flow_run]}})
    ended = TaskRunFilter.model_validate({"state": {"type": {"any_": ["COMPLETED", "FAILED", "CRASHED"]}}})
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            if not Runner.ended or client.read_task_runs(
                flow_run_filter=own, task_run_filter=ended, offset=Runner.ended - 1
            ):
                return
            time.sleep(0.1)


def _outcome(name: str, parameters: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"report": _run(name, parameters)}
    except KgpopError as error:
        return {"error": type(error).__name__, "message": str(error)}
    except Exception as error:
        if isinstance(error, BrokenProcessPool):
            message = f"A worker died, perhaps for lack of memory; try fewer --workers. {_INTACT}"
        elif is_disk_full(error):
            message = f"The disk is full. Free some space. {_INTACT}"
        else:
            traceback.print_exc()
            message = f"The run failed with {type(error).__name__}: {error}\n{_INTACT}"
        return {"error": "KgpopError", "message": message}


if __name__ == "__main__":
    exit_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with os.fdopen(os.dup(1), "w") as answer:
        os.dup2(2, 1)  # whatever a library prints goes to standard error
        print(json.dumps(_outcome(sys.argv[1], json.loads(sys.argv[2]))), file=answer)
