"""SPARQL over a snapshot, and its results as text."""

from typing import BinaryIO

import pyoxigraph as ox

from kgpop.errors import InputError
from kgpop.graph.snapshot import PREFIXES
from kgpop.graph.spreadsheet import write_csv

Result = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples


def run_query(store: ox.Store, sparql: str) -> Result:
    """Evaluate a read-only query over the union of the graphs, with the usual prefixes declared."""
    try:
        return store.query(sparql, use_default_graph_as_union=True, prefixes=PREFIXES)
    except SyntaxError as error:
        reason = " ".join(str(error).split())[:200]
        raise InputError(
            f"The query is not valid SPARQL: {reason}. Give a SELECT, ASK, CONSTRUCT or DESCRIBE."
        ) from None


def as_table(result: Result) -> tuple[list[str], list[list[str]]]:
    """Any result as a header and rows of plain values."""
    if isinstance(result, ox.QueryBoolean):
        return ["answer"], [[str(bool(result)).lower()]]
    is_graph = isinstance(result, ox.QueryTriples)
    header = ["subject", "predicate", "object"] if is_graph else [variable.value for variable in result.variables]  # type: ignore[union-attr]
    return header, [["" if term is None else getattr(term, "value", str(term)) for term in row] for row in result]


def write_result(result: Result, format: str, output: BinaryIO) -> None:
    """Write a result as csv, tsv or json, or the result of a CONSTRUCT or DESCRIBE as csv, json or ttl."""
    if format == "csv":
        write_csv(*as_table(result), output)
    elif isinstance(result, ox.QueryTriples):
        if format == "tsv":
            raise InputError("A CONSTRUCT or DESCRIBE gives a graph. Use --format ttl, json, csv or table.")
        ox.serialize(
            result, output, ox.RdfFormat.TURTLE if format == "ttl" else ox.RdfFormat.JSON_LD, prefixes=PREFIXES
        )
    elif format == "ttl":
        raise InputError("Only a CONSTRUCT or DESCRIBE gives Turtle. Use --format table, csv, tsv or json.")
    else:
        result.serialize(output, ox.QueryResultsFormat.from_extension(format))
