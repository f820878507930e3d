"""The names that the graph's readers and writers share. kgpop's own terms are described in `schema/`."""

import math
from typing import Literal

ExportFormat = Literal["jsonl", "csv", "parquet", "nt", "nq", "ttl", "trig", "graphml"]
PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "prov": "http://www.w3.org/ns/prov#",
    "oa": "http://www.w3.org/ns/oa#",
    "dcterms": "http://purl.org/dc/terms/",
    "kgp": "urn:kgpop:",
}
GRAPHS = ("facts", "labels", "provenance", "kb")  # each is named base_iri + "graph/" + this


def shown(confidence: float) -> str:
    """As people read it. It is rounded down, so that none below the threshold seems to reach it."""
    return f"{math.floor(confidence * 100 + 1e-6) / 100:.2f}"
