"""Copy a KB from a SPARQL endpoint, page by page."""

import json
from pathlib import Path

import pyoxigraph as ox

from kgpop.endpoint import connect, credentials_from_environment
from kgpop.errors import InputError

_PAGE = 50_000  # rows asked for; a server may give fewer
# The default graph may or may not be the union of the named ones, so it is asked only for what none of them has.
_PATTERN = """{ GRAPH ?g { ?s ?p ?o } FILTER (!STRSTARTS(STR(?g), %s)) }
    UNION { ?s ?p ?o FILTER NOT EXISTS { GRAPH ?any { ?s ?p ?o } } }"""


def download(url: str, target: Path, base_iri: str) -> None:
    """Write all but the graphs under `base_iri` as N-Quads.

    Sorting for each page would take quadratic time, and some servers refuse it. So the pages are taken in the
    server's own order, and checked against its count.
    """
    pattern, offset, seen = _PATTERN % json.dumps(f"{base_iri}graph/"), 0, set()
    with connect(credentials_from_environment("KGPOP_KB")) as endpoint, target.open("w", encoding="utf-8") as lines:
        (counted,) = endpoint.select(url, f"SELECT (COUNT(*) AS ?n) {{ {pattern} }}")
        total = int(counted["n"].value)
        while offset < total and (
            rows := endpoint.select(url, f"SELECT ?s ?p ?o ?g {{ {pattern} }} LIMIT {_PAGE} OFFSET {offset}")
        ):
            offset += len(rows)
            for row in rows:
                line = f"{ox.Quad(row['s'], row['p'], row['o'], row['g'])} .\n"
                seen.add(hash(line))
                lines.write(line)
    if len(seen) != total:
        raise InputError(
            f"{url} counts {total:,} triples, but its pages gave {len(seen):,}. It may have changed meanwhile. "
            "Run again, or pass --kb a dump of it."
        )
