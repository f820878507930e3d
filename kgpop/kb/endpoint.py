"""Copy a KB from a SPARQL endpoint, page by page."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kgpop.endpoint import Endpoint, connect, credentials_from_environment
from kgpop.errors import InputError

type Term = dict[str, Any]  # as SPARQL's JSON results have it
_PAGE = 50_000  # rows asked for; a server may give fewer
# The default graph may or may not be the union of the named ones, so it is asked only for what none of them has.
_QUADS = """{ GRAPH ?g { ?s ?p ?o } FILTER (!STRSTARTS(STR(?g), %s) && STR(?g) != %s) }
    UNION { ?s ?p ?o FILTER NOT EXISTS { GRAPH ?any { ?s ?p ?o } } }"""
_VIRTUOSO = "http://www.openlinksw.com/schemas/virtrdf#"  # the graph of that server's own configuration
_HAS_BLANK = "(isBlank(?s) || isBlank(?o))"
_UNWRITABLE = re.compile(r'[\x00-\x20<>"{}|^`\\]')


def download(url: str, target: Path, base_iri: str) -> None:
    """Write all but the graphs under `base_iri` as N-Quads.

    A blank node's label need only hold within one answer, so all triples that have one are asked for at once.
    """
    with connect(credentials_from_environment("KGPOP_KB")) as endpoint, target.open("w", encoding="utf-8") as lines:
        left_out = json.dumps(f"{base_iri}graph/"), json.dumps(_VIRTUOSO)
        pattern = _QUADS % left_out if endpoint.has_named_graphs(url) else "?s ?p ?o"
        for rows in _pages(endpoint, url, f"{pattern} FILTER (!{_HAS_BLANK})", _PAGE):
            lines.writelines(map(_line, rows))
        labels, answers = set[str](), 0
        for rows in _pages(endpoint, url, f"{pattern} FILTER {_HAS_BLANK}", None):
            lines.writelines(map(_line, rows))
            labels |= {row[part]["value"] for row in rows for part in "so" if row[part]["type"] == "bnode"}
            answers += 1
        sides = (f"{{ SELECT (?{part} AS ?node) {{ {pattern} FILTER isBlank(?{part}) }} }}" for part in "so")
        if answers > 1 and len(labels) != _count(endpoint, url, " UNION ".join(sides), "DISTINCT ?node"):
            raise InputError(
                f"{url} cuts its answers short, and names its blank nodes anew in each, so they cannot be told apart. "
                "Raise its limit on rows, or pass --kb a dump of it."
            )


def _pages(endpoint: Endpoint, url: str, pattern: str, size: int | None) -> Iterator[list[dict[str, Term]]]:
    """Sorting for each page would take quadratic time, and some servers refuse it.

    So the pages are taken in the server's own order, and checked against its count.
    """
    total, offset, seen = _count(endpoint, url, pattern), 0, set[int]()
    query = f"SELECT ?s ?p ?o ?g {{ {pattern} }} LIMIT {size or total}"
    while offset < total and (rows := endpoint.bindings(url, f"{query} OFFSET {offset}")):
        offset += len(rows)
        seen.update(hash(str(row)) for row in rows)
        yield rows
    if len(seen) != total:
        raise InputError(
            f"{url} counts {total:,} triples, but its pages gave {len(seen):,}. It may have changed meanwhile. "
            "Run again, or pass --kb a dump of it."
        )


def _count(endpoint: Endpoint, url: str, pattern: str, counted: str = "*") -> int:
    return sum(int(row["n"].value) for row in endpoint.select(url, f"SELECT (COUNT({counted}) AS ?n) {{ {pattern} }}"))


def _line(row: dict[str, Term]) -> str:
    terms = [row[part] for part in "spog" if part in row]
    return "" if any(term["type"] == "triple" for term in terms) else f"{' '.join(map(_written, terms))} .\n"


def _written(term: Term) -> str:
    """An invalid IRI is written all the same, to be counted when the copy is read."""
    if term["type"] == "bnode":  # Virtuoso's labels are such as nodeID://b1
        return f"_:b{term['value'].encode().hex()}"
    if term["type"] == "uri":
        return f"<{_UNWRITABLE.sub(lambda mark: f'\\u{ord(mark[0]):04X}', term['value'])}>"
    quoted = json.dumps(term["value"], ensure_ascii=False)
    if language := term.get("xml:lang"):
        return f"{quoted}@{language}"
    return f"{quoted}^^{_written({'type': 'uri', 'value': term['datatype']})}" if "datatype" in term else quoted
