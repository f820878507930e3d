"""Parse an RDF file. Nothing that it points to is fetched."""

from collections.abc import Iterator
from pathlib import Path

import pyoxigraph as ox

from kgpop.errors import InputError
from kgpop.files import extension, open_utf8

type Quad = tuple[str, str, str, str | None, str | None, str | None]  # a row of `QUADS`
_EXTENSIONS = {"owl": "rdf"}
_BASE = "urn:kgpop:kb/"  # for relative IRIs; the file's own location would change them when it moves


def format_of(path: Path) -> ox.RdfFormat | None:
    suffix = extension(path).removeprefix(".")
    return None if suffix == "txt" else ox.RdfFormat.from_extension(_EXTENSIONS.get(suffix, suffix))


def read(path: Path) -> Iterator[Quad]:
    try:
        with open_utf8(path) as text:
            for subject, predicate, value, graph in ox.parse(
                text, format_of(path), base_iri=_BASE, rename_blank_nodes=True
            ):
                name = subject.value if type(subject) is ox.NamedNode else str(subject)
                named = graph.value if type(graph) is ox.NamedNode else None
                if type(value) is ox.Literal:
                    yield name, predicate.value, value.value, value.datatype.value, value.language, named
                elif not isinstance(value, ox.Triple):
                    yield (
                        name,
                        predicate.value,
                        value.value if type(value) is ox.NamedNode else str(value),
                        None,
                        None,
                        named,
                    )
    except SyntaxError as error:
        is_remote = "remote context" in error.msg.lower() or "loaddocumentcallback" in error.msg.lower()
        remedy = "kgpop fetches no context, so paste it into the file" if is_remote else "Mend that place and run again"
        raise InputError(f"The KB {path} cannot be parsed. {error.msg}. {remedy}.") from None
