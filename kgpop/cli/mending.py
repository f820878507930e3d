"""`kgpop mend`: correct entities, links and facts from the command line."""

import re
from typing import Annotated

from typer import Argument, Option, Typer

import kgpop
from kgpop.cli import display, options
from kgpop.cli.options import Document, Part

Words = Annotated[str, Argument(help="Words that stand once in the document, or their offsets as START:END.")]
InTitle = Annotated[bool, Option("--title", help="The offsets count in the document's separate title.")]
app = Typer(help="Mend entities, links and facts. Each mend can be undone.", no_args_is_help=True)


@app.command()
def merge(entity: Part, into: Part, workspace: options.Workspace = None) -> None:
    """Make two entities one."""
    _say(project := kgpop.Project(workspace=workspace), project.mend.merge(entity, into))


@app.command()
def split(
    entity: Part,
    documents: Annotated[list[str], Argument(help="The ids of the documents that mean another entity.")],
    into: Annotated[str | None, Option(help="That entity.", show_default="a new one")] = None,
    workspace: options.Workspace = None,
) -> None:
    """Take some documents' mentions away from an entity."""
    _say(project := kgpop.Project(workspace=workspace), project.mend.split(entity, documents, into))


@app.command()
def link(
    document: Document,
    mention: Words,
    entity: Annotated[str | None, Argument(help="An IRI or a name.", show_default="a new one")] = None,
    title: InTitle = False,
    workspace: options.Workspace = None,
) -> None:
    """Link one mention, with its pronouns, to an entity."""
    project = kgpop.Project(workspace=workspace)
    _say(project, project.mend.link(document, _span(mention), entity, "title" if title else None))


@app.command()
def alias(entity: Part, name: str, workspace: options.Workspace = None) -> None:
    """Give an entity another name."""
    _say(project := kgpop.Project(workspace=workspace), project.mend.alias(entity, name))


@app.command()
def correct(
    subject: Part,
    predicate: Part,
    object: Part,
    relation: Annotated[str | None, Option(help="The relation that its evidence states.")] = None,
    reverse: Annotated[bool, Option("--reverse", help="Swap the subject and the object.")] = False,
    workspace: options.Workspace = None,
) -> None:
    """Change a fact's relation or direction."""
    project = kgpop.Project(workspace=workspace)
    _say(project, project.mend.correct(subject, predicate, object, relation, reverse))


@app.command()
def add(
    document: Document,
    subject: Words,
    predicate: Part,
    object: Words,
    title: InTitle = False,
    workspace: options.Workspace = None,
) -> None:
    """Add a fact that a sentence states."""
    project = kgpop.Project(workspace=workspace)
    _say(project, project.mend.add(document, _span(subject), predicate, _span(object), "title" if title else None))


@app.command()
def undo(mend: Annotated[str, Argument(help="The mend's id.")], workspace: options.Workspace = None) -> None:
    """Take a mend back."""
    kgpop.Project(workspace=workspace).mend.undo(mend)


@app.command("list")
def list_(workspace: options.Workspace = None) -> None:
    """Show the mends."""
    columns = ["id", "made_at", "kind", "summary"]
    display.table(columns, ([mend[name] for name in columns] for mend in kgpop.Project(workspace=workspace).mends()))


@app.command()
def duplicates(count: options.Count = 50, workspace: options.Workspace = None) -> None:
    """Suggest entities to merge."""
    columns = ["label", "into_label", "shared_facts", "entity", "into"]
    found = kgpop.Project(workspace=workspace).duplicates(count)
    display.table(["name", "may be", "shared facts", "entity", "into"], ([row[c] for c in columns] for row in found))


def _span(given: str) -> str | tuple[int, int]:
    return (int(edges[1]), int(edges[2])) if (edges := re.fullmatch(r"(\d+):(\d+)", given)) else given


def _say(project: kgpop.Project, made: str) -> None:
    display.table(["id", "mend"], [[made, mend["summary"]] for mend in project.mends() if mend["id"] == made])
