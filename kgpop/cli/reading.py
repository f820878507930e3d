"""The commands that only read a workspace."""

import sys
from typing import Annotated, Literal

from typer import Argument, Option

import kgpop
from kgpop.cli import display, options

Part = Annotated[str, Argument(help="An IRI or a label.")]


def status(workspace: options.Workspace = None) -> None:
    """Show the counts, the current model, recent runs, conflicts, and what was skipped."""
    display.status(kgpop.Project(workspace=workspace).status())


def query(
    sparql: Annotated[str, Argument(help="A SPARQL query, or - to read one from standard input.")],
    format: Annotated[Literal["table", "csv", "tsv", "json", "ttl"], Option()] = "table",
    workspace: options.Workspace = None,
) -> None:
    """Query the graph with SPARQL."""
    from kgpop.graph.query import as_table, write_result

    result = kgpop.Project(workspace=workspace).query(sys.stdin.read() if sparql == "-" else sparql)
    if format == "table":
        display.table(*as_table(result))
    else:
        write_result(result, format, sys.stdout.buffer)


def explain(subject: Part, predicate: Part, object: Part, workspace: options.Workspace = None) -> None:
    """Show a triple's evidence and keywords, and why it is or is not published."""
    for explanation in kgpop.Project(workspace=workspace).explain(subject, predicate, object):
        display.explanation(explanation)


def export(
    format: Annotated[Literal["jsonl", "csv", "parquet", "nt", "nq", "ttl", "trig"], Option()] = "jsonl",
    min_confidence: Annotated[
        float | None, Option(min=0, max=1, help="Below the workspace's, this adds unpublished candidates.")
    ] = None,
    workspace: options.Workspace = None,
) -> None:
    """Write the facts, with their evidence, to standard output."""
    kgpop.Project(workspace=workspace).export(sys.stdout.buffer, format=format, min_confidence=min_confidence)
