"""Read-only SPARQL over a store, and its results as text."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, BinaryIO

import pyoxigraph as ox

from kgpop.errors import QueryError
from kgpop.graph.spreadsheet import write_csv
from kgpop.graph.syntax import misspelt, syntax_problem
from kgpop.graph.vocabulary import PREFIXES

Result = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples
MAX_QUERY_BYTES = 100_000
_EMPTY = ox.Store()
_RDFLIB_DEFAULT = "urn:x-rdflib:default"  # what an rdflib.Dataset sends when it means no graph in particular
ROWS = "application/vnd.kgpop.rows+json"  # a header and rows of plain values, for tables
# The formats of each kind of result, the default first.
_OF_SOLUTIONS = {
    "application/sparql-results+json": ox.QueryResultsFormat.JSON,
    "application/sparql-results+xml": ox.QueryResultsFormat.XML,
    "text/csv": None,
    "text/tab-separated-values": ox.QueryResultsFormat.TSV,
    "application/json": ox.QueryResultsFormat.JSON,
    "application/xml": ox.QueryResultsFormat.XML,
    ROWS: None,
}
_OF_TRIPLES = {
    "text/turtle": ox.RdfFormat.TURTLE,
    "application/n-triples": ox.RdfFormat.N_TRIPLES,
    "application/rdf+xml": ox.RdfFormat.RDF_XML,
    "application/ld+json": ox.RdfFormat.JSON_LD,
    "application/json": ox.RdfFormat.JSON_LD,
    "text/csv": None,
    ROWS: None,
}


def run_query(store: ox.Store, sparql: str, graphs: Sequence[str] = (), named: Sequence[str] = ()) -> Result:
    """Evaluate a query with the usual prefixes declared. Unless it is given a dataset, it sees all graphs' union."""
    if len(sparql.encode(errors="replace")) > MAX_QUERY_BYTES:
        raise too_long()
    try:
        if _has_keyword(sparql, "service"):
            raise QueryError(f"The query is not valid SPARQL{syntax_problem(sparql)}")
        dataset: dict[str, Any] = {"use_default_graph_as_union": not _has_keyword(sparql, "from")}
        if (graphs := [graph for graph in graphs if graph != _RDFLIB_DEFAULT]) or named:
            dataset = {"default_graph": list(map(ox.NamedNode, graphs)), "named_graphs": list(map(ox.NamedNode, named))}
        return store.query(sparql, prefixes=PREFIXES, **dataset)
    except SyntaxError:
        raise QueryError(f"The query is not valid SPARQL{syntax_problem(sparql)}") from None
    except ValueError as error:
        raise QueryError(f"The query or its dataset is not valid: {error}.") from None


def too_long() -> QueryError:
    return QueryError(f"The query is longer than {MAX_QUERY_BYTES:,} bytes. Split it into several.", 413)


def write_result(result: Result, accept: str, output: BinaryIO) -> str:
    """Write a result in the format that an HTTP Accept header likes best, and return that media type."""
    formats: dict[str, Any] = _OF_TRIPLES if isinstance(result, ox.QueryTriples) else _OF_SOLUTIONS
    if not (media := _negotiate(accept, tuple(formats))):
        kind = "A CONSTRUCT or DESCRIBE" if formats is _OF_TRIPLES else "A SELECT or ASK"
        raise QueryError(f"{kind} cannot be given as {accept}. Ask for one of {', '.join(list(formats)[:-1])}.", 406)
    if media == "text/csv":
        write_csv(*_as_table(result), output)
    elif media == ROWS:
        header, rows = _as_table(result)
        output.write(f"[{json.dumps(header)}".encode())
        for row in rows:
            output.write(f",{json.dumps(row)}".encode())
        output.write(b"]")
    elif isinstance(result, ox.QueryTriples):
        ox.serialize(result, output, formats[media], prefixes=PREFIXES)
    else:
        result.serialize(output, formats[media])
    return media


def _has_keyword(sparql: str, keyword: str) -> bool:
    """Whether Oxigraph itself would read the word as a keyword, and not as part of a string, an IRI or a name.

    Only a keyword breaks the query when it is misspelt. So no second parser can disagree with the real one.
    """
    if keyword not in sparql.lower():
        return False
    try:
        _EMPTY.query(misspelt(sparql, keyword), prefixes=PREFIXES)
    except SyntaxError:
        return True
    return False


def _as_table(result: Result) -> tuple[list[str], Any]:
    """Any result as a header and rows of plain values."""
    if isinstance(result, ox.QueryBoolean):
        return ["answer"], [[str(bool(result)).lower()]]
    is_graph = isinstance(result, ox.QueryTriples)
    header = ["subject", "predicate", "object"] if is_graph else [variable.value for variable in result.variables]  # type: ignore[union-attr]
    return header, (["" if term is None else getattr(term, "value", str(term)) for term in row] for row in result)


@lru_cache(maxsize=64)
def _negotiate(accept: str, offered: tuple[str, ...]) -> str | None:
    """The most specific range decides a type's quality. Of equals, the one that the header names first wins."""
    ranges: dict[str, tuple[float, int]] = {}
    for place, item in enumerate((accept.strip() or "*/*").lower().split(",")):
        quality = re.search(r";\s*q=([01](?:\.\d*)?)", item)
        ranges.setdefault(item.partition(";")[0].strip(), (float(quality[1]) if quality else 1.0, -place))

    def liking(media: str) -> tuple[float, int]:
        return ranges.get(media) or ranges.get(f"{media.partition('/')[0]}/*") or ranges.get("*/*", (0.0, 0))

    best = max(offered, key=liking)
    return best if liking(best)[0] else None
