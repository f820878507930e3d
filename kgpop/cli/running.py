"""The commands that set up and change a workspace."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import kgpop
from kgpop.cli import display, options


def demo(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")] = Path("demo"),
    workers: options.Workers = None,
    device: options.Device = None,
) -> None:
    """Write a sample project into DIR, and run it. Its texts are model-written."""
    project = kgpop.Project.demo(folder, workers=workers, device=device)
    display.summary(project.run(), project.settings.workspace)


def init(
    corpus: options.Corpus = None,
    kb: options.Kb = None,
    starter: Annotated[
        bool, Option("--starter", help="Write schema.ttl, for people, organisations and places. Implied without --kb.")
    ] = False,
) -> None:
    """Write a commented kgpop.toml for your paths."""
    print(f"Wrote {kgpop.Project(corpus=corpus, kb=kb).init(starter=starter)}. Try it with `kgpop check`.")


def check(
    corpus: options.Corpus = None,
    kb: options.Kb = None,
    relations: options.Relations = None,
    model: options.Model = None,
) -> None:
    """Show what a run would read, link and find, and how long it would take. Exits with 1 if it would be refused."""
    project = kgpop.Project(corpus=corpus, kb=kb, relations=relations, model=model)
    found = project.check()
    display.preview(found, project.settings.checker_price)
    raise Exit(1 if found.refusal else 0)


def run(
    corpus: options.Corpus = None,
    kb: options.Kb = None,
    relations: options.Relations = None,
    model: options.Model = None,
    retrain: Annotated[
        bool | None, Option("--retrain", help="Train a new model, and use it unless it is worse.")
    ] = None,
    prune: options.Prune = None,
    confirm_retractions: Annotated[
        bool | None, Option("--confirm-retractions", help="Publish even if much of the graph is retracted.")
    ] = None,
    readmit: Annotated[bool | None, Option("--readmit", help="Take in what was forgotten or rolled back.")] = None,
    min_confidence: options.MinConfidence = None,
    workers: options.Workers = None,
    device: options.Device = None,
    workspace: options.Workspace = None,
) -> None:
    """Read new and changed documents, and publish their facts. Trains first if there is no model."""
    project = kgpop.Project(**locals())
    display.summary(project.run(), project.settings.workspace)


def forget(document: options.Document, workspace: options.Workspace = None) -> None:
    """Erase a document from the workspace, with the facts that rest on it alone."""
    project = kgpop.Project(workspace=workspace)
    display.summary(project.forget(document), project.settings.workspace)


def rollback(workspace: options.Workspace = None) -> None:
    """Restore the previous graph and model. Later runs leave out what the undone run brought in."""
    print(f"Restored the graph and model of run {kgpop.Project(workspace=workspace).rollback()}.")


def schedule(
    cron: Annotated[str, Option(help='When to ingest, such as "0 2 * * *".')],
    retrain_cron: Annotated[str | None, Option(help="When to retrain.")] = None,
    timezone: Annotated[str, Option(help="The time zone of both, such as Europe/Paris.")] = "UTC",
    port: Annotated[int, Option(help="The Prefect UI's port on this machine.")] = 4200,
    corpus: options.Corpus = None,
    kb: options.Kb = None,
    relations: options.Relations = None,
    model: options.Model = None,
    prune: options.Prune = None,
    min_confidence: options.MinConfidence = None,
    workers: options.Workers = None,
    device: options.Device = None,
    workspace: options.Workspace = None,
) -> None:
    """Ingest on a schedule, and serve the Prefect UI, until stopped."""
    flags = dict(locals())
    timing = {name: flags.pop(name) for name in ("cron", "retrain_cron", "timezone", "port")}
    kgpop.Project(**flags).schedule(**timing)
