"""The commands that read a workspace."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import kgpop
from kgpop.cli import display, options
from kgpop.cli.options import Part
from kgpop.graph.vocabulary import ExportFormat
lazy from kgpop.graph.query import ROWS

_MEDIA = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "json": "application/json",
    "ttl": "text/turtle",
}


def status(workspace: options.Workspace = None) -> None:
    """Show the counts, model, recent runs, conflicts and skips."""
    display.status(kgpop.Project(workspace=workspace).status())


def extract(
    text: Annotated[str, Argument(help="The text, or - to read it from standard input.")],
    format: Annotated[Literal["table", "jsonl"], Option()] = "table",
    min_confidence: Annotated[
        float | None, Option(min=0, max=1, help="A lower one adds unpublished candidates.")
    ] = None,
    kb: options.Kb = None,
    relations: options.Relations = None,
    model: options.Model = None,
    workspace: options.Workspace = None,
) -> None:
    """Show the facts that the project finds in one text. Nothing is stored."""
    project = kgpop.Project(workspace=workspace, kb=kb, relations=relations, model=model)
    given = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if text == "-" else text
    facts = project.extract(given, min_confidence=min_confidence)
    if format == "jsonl":
        sys.stdout.writelines(f"{json.dumps(fact)}\n" for fact in facts)
    else:
        display.facts(facts)


def score(
    labels: Annotated[Path, Argument(help="A table of true facts: subject, relation, object and perhaps document.")],
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a line.")] = False,
    workspace: options.Workspace = None,
) -> None:
    """Give the graph's precision, recall and F1 for each relation, against your own labelled facts."""
    rows = list(map(asdict, kgpop.Project(workspace=workspace).score(labels)))
    if as_json:
        sys.stdout.writelines(f"{json.dumps(row)}\n" for row in rows)
    else:
        display.table(list(rows[0]), (list(row.values()) for row in rows))


def query(
    sparql: Annotated[str, Argument(help="A SPARQL query, or - to read one from standard input.")],
    format: Annotated[Literal["table", "csv", "tsv", "json", "ttl"], Option()] = "table",
    workspace: options.Workspace = None,
) -> None:
    """Query the graph with SPARQL."""
    text = sys.stdin.read().removeprefix("\ufeff") if sparql == "-" else sparql
    answer = kgpop.Project(workspace=workspace).answer(text, accept=_MEDIA.get(format, ROWS))
    if format == "table":
        header, *rows = json.loads(answer)
        display.table(header, rows)
    else:
        sys.stdout.buffer.write(answer)


def text(document: options.Document, workspace: options.Workspace = None) -> None:
    """Write a document's extracted text. The evidence's offsets count in it."""
    sys.stdout.buffer.write(kgpop.Project(workspace=workspace).text(document).encode())


def serve(
    port: Annotated[int, Option(help="The port of the workbench and of /sparql.")] = 8000,
    host: Annotated[str, Option(help="Any address but loopback needs a token in KGPOP_TOKEN.")] = "127.0.0.1",
    prefect_port: Annotated[int | None, Option(help="The Prefect UI's port.", show_default="any free one")] = None,
    workspace: options.Workspace = None,
) -> None:
    """Serve the SPARQL endpoint, the workbench and the Prefect UI."""
    kgpop.Project(workspace=workspace).serve(port=port, host=host, prefect_port=prefect_port)


def explain(subject: Part, predicate: Part, object: Part, workspace: options.Workspace = None) -> None:
    """Show a triple's evidence, and why it is or is not published."""
    for explanation in kgpop.Project(workspace=workspace).explain(subject, predicate, object):
        display.explanation(explanation)


def export(
    format: Annotated[ExportFormat, Option()] = "jsonl",
    min_confidence: Annotated[
        float | None, Option(min=0, max=1, help="Below the workspace's, this adds unpublished candidates.")
    ] = None,
    mentions: Annotated[bool, Option("--mentions", help="Write each mention of an entity, and its link.")] = False,
    entities: Annotated[bool, Option("--entities", help="Write the new entities and aliases, for the KB.")] = False,
    corpus: options.Corpus = None,
    kb: options.Kb = None,
    workspace: options.Workspace = None,
) -> None:
    """Write the facts, with their evidence, to standard output.

    Before there is a graph, --mentions links the corpus, which --corpus and --kb can name.
    """
    project = kgpop.Project(workspace=workspace, corpus=corpus, kb=kb)
    if mentions:
        project.export_mentions(sys.stdout.buffer, format=format)
    elif entities:
        project.export_entities(sys.stdout.buffer, format=format)
    else:
        project.export(sys.stdout.buffer, format=format, min_confidence=min_confidence)
