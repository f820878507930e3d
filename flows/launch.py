"""Run a flow in a process of its own, so that the caller needs no `__main__` guard and keeps its Prefect settings."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from kgpop import errors
from kgpop.flows.lifetime import child
from kgpop.flows.server import announce_ui, prefect_environment

# A failure reaches the terminal as one message, and reaches Prefect in full.
_LOGGING = {
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW": "ignore",
    "PREFECT_LOGGING_TO_API_BATCH_INTERVAL": "0.5",
}


def launch(flow: str, workspace: Path, threads: int, /, **parameters: Any) -> dict[str, Any]:
    """Run one of the flows in `kgpop.flows.ingest` to its end, and return its report."""
    with prefect_environment(workspace) as environment:
        environment |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
        arguments = (flow, json.dumps(parameters))
        with child("kgpop.flows.main", *arguments, env=_LOGGING | environment, stdout=subprocess.PIPE) as process:
            answer = process.stdout.readline() if process.stdout else b""
    if not answer:
        raise errors.KgpopError(
            "The run stopped before it could finish. The last graph is intact; run again to resume."
        )
    outcome = json.loads(answer)
    if "error" in outcome:
        raise getattr(errors, outcome["error"])(outcome["message"])
    return dict(outcome["report"])


def serve_schedule(workspace: Path, *, port: int, **plan: Any) -> None:
    """Keep the Prefect UI and the scheduled flows up until this process is stopped. `plan` is `scheduler.main`'s."""
    with (
        prefect_environment(workspace, ui_port=port) as environment,
        child("kgpop.flows.scheduler", json.dumps(plan), env=environment, stdout=sys.stderr) as process,
    ):
        announce_ui(environment)
        if process.wait():
            raise errors.KgpopError("The scheduler stopped, for the reason above.")
