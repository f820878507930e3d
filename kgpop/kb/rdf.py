"""Parse an RDF file. Nothing that it points to is fetched."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyoxigraph as ox
lazy from lxml import etree

from kgpop.errors import InputError
from kgpop.files import extension, open_bytes, open_utf8
from kgpop.kb.notes import Notes

type Quad = tuple[str, str, str, str | None, str | None, str | None]  # a row of `QUADS`
_EXTENSIONS = {"owl": "rdf"}
_BASE = "urn:kgpop:kb/"  # for relative IRIs; the file's own location would change them when it moves
_XML = re.compile(r"\s*<(?:[?!]|[\w.:-]+\s+[\w:]+\s*=)")
_OTHER_OWL = re.compile(r"(?m)^\s*(?:Prefix|Ontology)\s*[(:]|<Ontology\s[^>]*(?:ontologyIRI|>\s*<Prefix)")
_NOT_UTF8 = re.compile(rb"""\xff\xfe|\xfe\xff|<\?xml[^>]*encoding\s*=\s*["'](?!(?i:utf-?8))""")


def format_of(path: Path) -> ox.RdfFormat | None:
    suffix = extension(path).removeprefix(".")
    return None if suffix == "txt" else ox.RdfFormat.from_extension(_EXTENSIONS.get(suffix, suffix))


def read(path: Path, notes: Notes) -> Iterator[Quad]:
    """A triple with an invalid IRI is left out and counted. Any other fault stops the run."""
    is_valid: Callable[[str], bool] = lru_cache(1 << 18)(is_iri)
    try:
        with _opened(path) as (source, syntax):
            for subject, predicate, value, graph in ox.parse(
                source, syntax, base_iri=_BASE, rename_blank_nodes=True, lenient=True
            ):
                name = subject.value if type(subject) is ox.NamedNode else str(subject)
                named, relation = graph.value if type(graph) is ox.NamedNode else None, predicate.value
                if type(value) is ox.Literal:
                    quad: Quad = name, relation, value.value, value.datatype.value, value.language, named
                elif type(value) is ox.Triple:
                    continue
                else:
                    quad = name, relation, value.value if type(value) is ox.NamedNode else str(value), None, None, named
                if is_valid(name) and is_valid(relation) and is_valid(quad[3] or quad[2]):
                    yield quad
                else:
                    invalid = next(iri for iri in (name, relation, quad[3] or quad[2]) if not is_valid(iri))
                    notes.leave_out(str(path), "triples with an invalid IRI", f"<{invalid}>", "Percent-encode it.")
    except SyntaxError as error:
        is_remote = "remote context" in error.msg.lower() or "loaddocumentcallback" in error.msg.lower()
        remedy = "kgpop fetches no context, so paste it into the file" if is_remote else "Mend that place and run again"
        raise InputError(f"The KB {path} cannot be parsed. {error.msg}. {remedy}.") from None


def is_iri(node: str) -> bool:
    """Whether it is a valid IRI or a blank node."""
    try:
        return node.startswith("_:") or bool(ox.NamedNode(node))
    except ValueError:
        return False


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, ox.RdfFormat | None]]:
    """Files named .owl and .rdf come in several syntaxes. Oxigraph reads XML only in UTF-8, so lxml recodes it."""
    syntax = format_of(path)
    if syntax == ox.RdfFormat.RDF_XML:
        with open_bytes(path) as stream:
            head = stream.read(4096)
        if _NOT_UTF8.match(head):
            with open_bytes(path) as stream:
                tree = etree.parse(stream, etree.XMLParser(resolve_entities="internal"))
            yield io.BytesIO(etree.tostring(tree.getroot(), encoding="utf-8")), syntax
            return
        if _OTHER_OWL.search(start := head.decode("utf-8-sig", "replace")):
            raise InputError(f"The KB {path} is OWL in a syntax that is not RDF. Save it as RDF/XML or Turtle.")
        syntax = syntax if _XML.match(start) else ox.RdfFormat.TURTLE
    with open_utf8(path) as text:
        yield text, syntax
