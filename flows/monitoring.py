"""What a run shows: progress on the terminal and in the Prefect UI, artifacts, and a notice when it fails."""

import base64
import logging
import multiprocessing
import sys
from pathlib import Path
from typing import Any

from prefect import artifacts
from prefect.blocks.core import Block
from prefect.context import FlowRunContext, TaskRunContext
from prefect.logging.handlers import APILogHandler

from kgpop.flows.lifetime import end_quietly, exit_after
from kgpop.markdown import table
from kgpop.progress import logger
from kgpop.settings import Settings
from kgpop.steps.job import Job


class _ProgressBars(logging.Handler):
    """Mirrors the progress lines of `kgpop.progress` as progress artifacts."""

    def __init__(self) -> None:
        super().__init__()
        self._bars: dict[tuple[int, str], Any] = {}

    def emit(self, record: logging.LogRecord) -> None:
        stage, context = getattr(record, "stage", None), TaskRunContext.get() or FlowRunContext.get()
        if stage is None or context is None:
            return
        bar, percent = (id(context), stage), 100 * record.__dict__["share"]
        try:
            if bar in self._bars:
                artifacts.update_progress_artifact(self._bars[bar], percent)
            else:
                self._bars[bar] = artifacts.create_progress_artifact(percent, description=stage)
        except Exception:  # a progress bar is never worth a run
            self.handleError(record)


def show_progress() -> None:
    """Send kgpop's log to the terminal and to Prefect."""
    if not logger.handlers:
        end_quietly()
        logger.setLevel(logging.INFO)
        logger.propagate = False
        for handler in (logging.StreamHandler(sys.stderr), APILogHandler(), _ProgressBars()):
            logger.addHandler(handler)


def start_worker() -> None:
    show_progress()
    if parent := multiprocessing.parent_process():
        exit_after(parent.join)


def publish_artifacts(job: Job, report: dict[str, Any]) -> None:
    documents = [
        *report["documents"].items(),
        *((f"skipped: {why}", s["count"]) for why, s in report["skipped"].items()),
    ]
    skips = [(why, example) for why, skip in report["skipped"].items() for example in skip["examples"]]
    columns = ["label", "published", "new", "added", "retracted", "conflicts"]
    facts = [
        [*map(relation.get, columns), "; ".join(relation["added_examples"]), "; ".join(relation["retracted_examples"])]
        for relation in report["relations"]
    ]
    pages = {
        "documents": "\n\n".join(
            [table(["documents", "count"], documents), table(["skipped", "where"], skips) if skips else ""]
        ),
        "links": table(list(report["links"]), [list(report["links"].values())]),
        "facts": table(["relation", *columns[1:], "examples added", "examples retracted"], facts),
    }
    pages["model"], picture = (job.model_folder / "report.md").read_text("utf-8"), job.model_folder / "reliability.png"
    if picture.is_file():
        plot = "data:image/png;base64," + base64.b64encode(picture.read_bytes()).decode()
        pages["model"] = pages["model"].replace("(reliability.png)", f"({plot})")
        artifacts.create_image_artifact(plot, key="kgpop-reliability", description="Precision against confidence")
    for key, markdown in pages.items():
        artifacts.create_markdown_artifact(markdown, key=f"kgpop-{key}")


def notify(flow: Any, flow_run: Any, state: Any) -> None:
    """Report a failed run through the notification block that `notify_block` names, such as slack-webhook/alerts."""
    parameters = flow_run.parameters
    settings = Settings.load(Path(parameters.get("project", ".")), **parameters.get("options") or {})
    if settings.notify_block:
        block: Any = Block.load(settings.notify_block)
        block.notify(f"{flow_run.name} on {settings.workspace}: {state.message}", subject="A kgpop run failed")
