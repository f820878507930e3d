import json

import httpx
import pytest

from formats import named_facts
from kgpop import endpoint
from kgpop.errors import InputError, OutageError
from kgpop.kb import endpoint as kb_endpoint
from stores import front, store
from support import EX, Kb

PEOPLE = [f"Person {n}" for n in range(6)]
BORN = {(name, "born", name.replace("Person", "Town")) for name in PEOPLE}
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
TRIPLES = " ".join(f'<{EX}{n}> {LABEL} "{s}" ; <{EX}born> [ {LABEL} "{o}" ] .' for n, (s, _, o) in enumerate(BORN))


@pytest.fixture(scope="module")
def oxigraph(tmp_path_factory):
    """A function that passes a form on to a real store."""
    with store("oxigraph", tmp_path_factory.mktemp("kb") / "store") as (update, query, _):

        def ask(form):
            accept = {"Accept": "application/sparql-results+json"}
            answer = httpx.post(update if "update" in form else query, data=form, headers=accept)
            return answer.status_code, {}, answer.content

        ask({"update": f"INSERT DATA {{ {TRIPLES} }}"})
        yield ask


def rewriting(ask, *, rows=None, renames):
    """A server that gives at most `rows`, and may number the blank nodes of each answer from 0, as Fuseki does."""

    def answer(_, form):
        results, labels = json.loads(ask(form)[2]), {}
        del results["results"]["bindings"][rows or 10**9 :]
        for term in (term for row in results["results"]["bindings"] for term in row.values()):
            if renames and term["type"] == "bnode":
                term["value"] = labels.setdefault(term["value"], f"b{len(labels)}")
        return 200, {}, json.dumps(results).encode()

    return answer


@pytest.mark.parametrize("habits", [{"renames": True}, {"renames": False, "rows": 3}])
def test_blank_nodes_keep_apart_across_pages(oxigraph, tmp_path, monkeypatch, habits):
    monkeypatch.setattr(kb_endpoint, "_PAGE", 4)
    with front(rewriting(oxigraph, **habits)) as url:
        assert named_facts(Kb(tmp_path, "", url)) == BORN


def test_blank_nodes_that_cannot_be_told_apart_stop_the_run(oxigraph, tmp_path):
    with front(rewriting(oxigraph, renames=True, rows=3)) as url, pytest.raises(InputError, match="blank nodes anew"):
        Kb(tmp_path, "", url)


def test_virtuoso_s_blank_nodes_are_read_beyond_its_limit_on_rows(tmp_path):
    towns = {(f"Person {n}", "born", f"Town {n}") for n in range(2600)}
    with store("virtuoso", tmp_path / "store") as (update, query, credentials), endpoint.connect(credentials) as client:
        for start in range(0, len(towns), 100):
            triples = (
                f'<{EX}{n}> {LABEL} "Person {n}" ; <{EX}born> [ {LABEL} "Town {n}" ] .'
                for n in range(start, start + 100)
            )
            client.update(update, f"INSERT {{ GRAPH <urn:g> {{ {' '.join(triples)} }} }} WHERE {{}}")
        assert {fact for fact in named_facts(Kb(tmp_path, "", query)) if fact[1] == "born"} == towns


def test_a_store_without_named_graphs_is_known_and_serves_as_a_kb(oxigraph, tmp_path):
    with front(lambda _, form: (400, {}, b"triples mode") if "GRAPH" in form["query"] else oxigraph(form)) as url:
        assert named_facts(Kb(tmp_path, "", url)) == BORN
        with endpoint.connect({}) as client:
            assert not client.has_named_graphs(url)


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_followed_with_the_form(oxigraph, status):
    def answer(path, form):
        return (status, {"Location": "/new"}, b"") if path == "/old" else oxigraph(form)

    with front(answer) as url, endpoint.connect({"token": "sesame"}) as client:
        client.update(f"{url}/old", f"INSERT DATA {{ <urn:moved> <urn:p> {status} }}")
        assert [row["o"].value for row in client.select(f"{url}/old", "SELECT ?o { <urn:moved> ?p ?o }")] == [
            str(status)
        ]
        client.update(f"{url}/old", "DELETE WHERE { <urn:moved> ?p ?o }")


def test_another_server_is_sent_only_queries_without_credentials(oxigraph):
    with front(lambda _, form: oxigraph(form)) as new, front(lambda *_: (307, {"Location": new}, b"")) as old:
        with endpoint.connect({}) as client:
            assert len(client.select(old, "SELECT * { ?s ?p ?o } LIMIT 1")) == 1
            with pytest.raises(InputError, match=f"redirects to {new}"):
                client.update(old, "CLEAR ALL")
        with endpoint.connect({"token": "sesame"}) as client, pytest.raises(InputError, match="set that URL"):
            client.select(old, "SELECT * {}")


def test_a_circle_of_redirects_ends():
    circle = front(lambda *_: (302, {"Location": "/"}, b""))
    with circle as url, endpoint.connect({}) as client, pytest.raises(InputError, match="in a circle"):
        client.select(url, "SELECT * {}")


def test_retry_after_is_waited_for_within_reason(oxigraph, monkeypatch):
    waits, refusals = [], [(429, "7"), (503, "Tue, 05 Mar 2024 10:00:00 GMT"), None, (429, "3600")]
    monkeypatch.setattr(endpoint, "sleep", waits.append)

    def answer(_, form):
        return (refusal[0], {"Retry-After": refusal[1]}, b"") if (refusal := refusals.pop(0)) else oxigraph(form)

    with front(answer) as url, endpoint.connect({}) as client:
        assert len(client.select(url, "SELECT * { ?s ?p ?o } LIMIT 2")) == 2 and waits == [7, 0]
        with pytest.raises(OutageError, match="wait 3,600 seconds"):
            client.select(url, "SELECT * {}")
