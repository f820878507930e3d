"""The `kgpop` command: thin wrappers over `kgpop.Project`. Results go to stdout, and progress to stderr."""

import sys

import typer

from kgpop.cli import bagfiles, mending, reading, reviewing, running
from kgpop.errors import KgpopError
from kgpop.flows.lifetime import end_quietly

app = typer.Typer(
    help="Grow a knowledge graph from text, learning from the graph itself.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # the boxed help shows a switch as if it took a value
)
for command in (
    running.demo,
    running.init,
    running.check,
    running.run,
    running.forget,
    running.rollback,
    running.schedule,
    reading.extract,
    reading.score,
    reading.status,
    reading.query,
    reading.explain,
    reading.text,
    reading.export,
    reading.serve,
    bagfiles.train,
    bagfiles.evaluate,
):
    app.command()(command)
app.add_typer(reviewing.app, name="review")
app.add_typer(mending.app, name="mend")


def main() -> None:
    end_quietly()
    try:
        app()
    except KgpopError as error:
        sys.exit(f"Error: {error}")
