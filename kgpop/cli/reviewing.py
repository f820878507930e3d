"""`kgpop review`: verdicts from the command line."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import kgpop
from kgpop.cli import display, options
from kgpop.cli.options import Part

Asked = Annotated[bool, Option("--asked", help="The triple came from the queue or a random sample.")]
app = Typer(help="Accept or reject triples, and export or import such verdicts.", no_args_is_help=True)


@app.command()
def accept(
    subject: Part, predicate: Part, object: Part, asked: Asked = False, workspace: options.Workspace = None
) -> None:
    """Publish a triple, whatever its confidence."""
    _say(kgpop.Project(workspace=workspace).review(subject, predicate, object, "accept", asked=asked))


@app.command()
def reject(
    subject: Part, predicate: Part, object: Part, asked: Asked = False, workspace: options.Workspace = None
) -> None:
    """Keep a triple out of the graph."""
    _say(kgpop.Project(workspace=workspace).review(subject, predicate, object, "reject", asked=asked))


@app.command()
def undo(subject: Part, predicate: Part, object: Part, workspace: options.Workspace = None) -> None:
    """Withdraw the verdict on a triple."""
    _say(kgpop.Project(workspace=workspace).review(subject, predicate, object, None))


@app.command()
def queue(count: options.Count = 50, workspace: options.Workspace = None) -> None:
    """Write the triples whose verdicts would teach most, as JSON Lines."""
    for triple in kgpop.Project(workspace=workspace).review_queue(count):
        print(json.dumps(triple))


@app.command()
def precision(workspace: options.Workspace = None) -> None:
    """Show each relation's precision by the verdicts, with its 95% interval."""
    display.precisions(kgpop.Project(workspace=workspace).precisions())


@app.command()
def export(workspace: options.Workspace = None) -> None:
    """Write the verdicts to standard output, as JSON Lines."""
    for review in kgpop.Project(workspace=workspace).reviews():
        print(json.dumps(review))


@app.command("import")
def import_(
    file: Annotated[Path, Argument(help="JSON Lines, as `kgpop review export` writes them.")],
    workspace: options.Workspace = None,
) -> None:
    """Add verdicts. Of two on one triple, the later stays."""
    _say(kgpop.Project(workspace=workspace).import_reviews(file))


def _say(is_published: bool) -> None:
    print("The graph is up to date." if is_published else "Recorded. The graph will show it after the next run.")
