import io

import pyoxigraph as ox
import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore

from kgpop import KgpopError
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


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT ?s WHERE {\n  ?s ?p }", "line 2, column 9: there is an error at }"),
        ("SELEC * {}", "line 1, column 1: there is an error at SELEC. Give a SELECT"),
        ("SELECT * {\r\n ?s foo:bar ?o }", "line 2, column 5: the prefix of foo:bar is not declared"),
        ("SELECT ?service {\n ?s ?p ?o\n", "line 2, column 10: it ends too soon"),
        ("SELECT * { ?s ?p 'é 😀' ?from } LIMIT 1", "line 1, column 24: there is an error at ?from"),
        ("SELECT ?x { ?s ?p ?o } GROUP BY ?s", "contains a variable that is unbound"),
        ("ASK { SERVICE <urn:a> {} }", "line 1, column 7: SERVICE is not allowed"),
        ("", "line 1, column 1: it ends too soon"),
    ],
)
def test_a_syntax_error_is_named_with_its_place(query, message):
    with pytest.raises(KgpopError) as error:
        run_query(ox.Store(), query)
    assert message in str(error.value)
