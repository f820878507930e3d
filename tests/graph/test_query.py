import io

import pyoxigraph as ox
import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore

from kgpop.graph.query import run_query, write_result
from stores import front

A, B = rdflib.URIRef("urn:a"), rdflib.URIRef("urn:b")


@pytest.mark.parametrize("default_union", [False, True])
def test_an_rdflib_dataset_sees_all_graphs_and_each_one(default_union):
    store = ox.Store()
    store.update("INSERT DATA { GRAPH <urn:a> { <urn:a> <urn:a> <urn:a> } GRAPH <urn:b> { <urn:b> <urn:b> <urn:b> } }")

    def answer(_, form):
        result = run_query(store, form["query"], [form[name] for name in form if name == "default-graph-uri"])
        return (
            200,
            {"Content-Type": write_result(result, "application/sparql-results+xml", body := io.BytesIO())},
            body.getvalue(),
        )

    with front(answer) as url:
        dataset = rdflib.Dataset(SPARQLStore(url, method="POST_FORM"), default_union=default_union)
        assert {row.s for row in dataset.query("SELECT ?s { ?s ?p ?o }")} == {A, B}
        assert {row.g for row in dataset.query("SELECT ?g { GRAPH ?g { ?s ?p ?o } }")} == {A, B}
        assert set(dataset.triples((None, None, None))) == {(A, A, A), (B, B, B)}
        assert set(rdflib.Graph(dataset.store, A)) == {(A, A, A)}
