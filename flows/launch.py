"""Run a flow in a process of its own, so that the caller needs no `__main__` guard and keeps its Prefect settings."""

import json
import subprocess
from pathlib import Path
from typing import Any

from kgpop import errors
from kgpop.flows.lifetime import child
from kgpop.flows.server import prefect_environment

# Each worker has one core. Failures reach the terminal as one message, and reach Prefect in full.
FLOW_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW": "ignore",
    "PREFECT_LOGGING_TO_API_BATCH_INTERVAL": "0.5",
}


def launch(flow: str, workspace: Path, /, **parameters: Any) -> dict[str, Any]:
    """Run one of the flows in `kgpop.flows.ingest` to its end, and return its report."""
    with prefect_environment(workspace) as environment:
        arguments = (flow, json.dumps(parameters))
        with child(
            "kgpop.flows.main", *arguments, env=FLOW_ENVIRONMENT | environment, stdout=subprocess.PIPE
        ) as process:
            answer = process.stdout.readline() if process.stdout else b""
    if not answer:
        raise errors.KgpopError(
            "The run stopped before it could finish. The last graph is intact; run again to resume."
        )
    outcome = json.loads(answer)
    if "error" in outcome:
        raise getattr(errors, outcome["error"])(outcome["message"])
    return dict(outcome["report"])
