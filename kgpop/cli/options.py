"""The options that several commands share. One that is left out is None, so that it overrides no other source."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Part = Annotated[str, Argument(help="An IRI or a label.")]
Document = Annotated[str, Argument(help="The document's id.")]
Count = Annotated[int, Option(min=1, help="The most to list.")]
Workspace = Annotated[Path | None, Option(help="The workspace's folder.", show_default="./workspace")]
Corpus = Annotated[list[Path] | None, Option(metavar="<path>", help="A file, folder or glob of documents. Repeatable.")]
Kb = Annotated[
    list[str] | None,
    Option(metavar="<path>", help="An RDF file, a table, a folder of them, or an endpoint's URL. Repeatable."),
]
Relations = Annotated[Path | None, Option(help="A file with the IRI of each relation to extract, one a line.")]
Model = Annotated[Path | None, Option(help="A model folder, or a workspace whose current model to use.")]
Prune = Annotated[bool | None, Option("--prune", help="Drop the documents that have left the corpus.")]
MinConfidence = Annotated[float | None, Option(help="The confidence that a fact needs.", show_default="0.8")]
Workers = Annotated[int | None, Option(help="Worker processes.", show_default="the cores, up to 4")]
Device = Annotated[Literal["auto", "cpu", "cuda"] | None, Option(help="Where the networks run.", show_default="auto")]
