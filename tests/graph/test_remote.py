import re

import httpx
import pyoxigraph as ox
import pytest
from prefect import get_client
from prefect.blocks.system import Secret

from kgpop import KgpopError, Project
from kgpop.endpoint import connect
from kgpop.flows import tasks
from stores import front, relay, store
from support import HOSTILE, forget, sample_documents, write_jsonl

ALL = "SELECT ?s ?p ?o ?g { GRAPH ?g { ?s ?p ?o } FILTER STRSTARTS(STR(?g), '%s') }"


@pytest.fixture(scope="module", params=["oxigraph", "virtuoso"])
def server(request, tmp_path_factory):
    with store(request.param, tmp_path_factory.mktemp("stores") / request.param) as found:
        yield found


@pytest.fixture
def remote(server, monkeypatch):
    for name, value in server[2].items():
        monkeypatch.setenv(f"KGPOP_STORE_{name.upper()}", value)
    monkeypatch.setattr(tasks, "send", tasks.send.with_options(retry_delay_seconds=0))
    with connect(server[2]) as endpoint:
        yield endpoint


def comparable(rows):
    """Stores write one number or truth value in different ways, and Virtuoso gives a year as its first day."""

    def value(term):
        kind = term.datatype.value.rpartition("#")[2] if isinstance(term, ox.Literal) else ""
        if kind in ("decimal", "integer", "boolean"):
            return float({"true": 1, "false": 0}.get(term.value, term.value))
        return term.value[:4] if kind == "gYear" else term.value

    return {tuple(value(row[name]) for name in "spog") for row in rows}


def assert_equal(project, remote, server):
    query = ALL % project.settings.base_iri
    ours = comparable(project.query(query))
    assert ours and comparable(remote.select(server[1], query)) == ours


def test_a_store_is_sent_the_difference_and_converges_after_an_outage(server, remote, ingest, tmp_path):
    documents = sample_documents()
    awkward = {"id": HOSTILE, "title": HOSTILE, "text": f"Lise Meitner was born in Vienna, {HOSTILE}."}
    remote.update(server[0], "INSERT DATA { GRAPH <urn:mine> { <urn:a> <urn:b> <urn:c> } }")
    with relay(server[0]) as way:

        def run(held):
            write_jsonl(tmp_path / "corpus/a.jsonl", held)
            return ingest(tmp_path, store_url=way.url, base_iri="urn:one:", prune=True, confirm_retractions=True)

        assert_equal(run([*documents[:12], awkward]), remote, server)
        way.updates.clear()
        run([*documents[:12], awkward])
        assert way.updates == []
        way.updates_left = 2
        with pytest.raises(KgpopError, match="cannot be reached"):
            run([*documents[6:30], awkward])
        way.updates_left = 10**9
        project = run([*documents[:3], *documents[20:24], awkward])
        assert_equal(project, remote, server)

        way.updates.clear()
        forget(project, HOSTILE)
        assert [update[:13] for update in way.updates] == [b"update=DELETE"]
        project.review(*(next(project.facts())[part] for part in ("subject", "predicate", "object")), "reject")
        assert_equal(project, remote, server)
        remote.update(server[0], "CLEAR GRAPH <urn:one:graph/labels>")
        assert_equal(run(documents[:3]), remote, server)
    assert len(remote.select(server[1], ALL % "urn:mine")) == 1


def test_graphs_that_another_workspace_sent_are_not_replaced_unasked(server, remote, ingest, tmp_path):
    remote.update(server[0], "INSERT DATA { GRAPH <urn:two:graph/facts> { <urn:a> <urn:b> <urn:c> } }")
    write_jsonl(tmp_path / "corpus/a.jsonl", sample_documents()[:1])
    with pytest.raises(KgpopError, match="did not send"):
        ingest(tmp_path, store_url=server[0], base_iri="urn:two:")
    assert_equal(ingest(tmp_path, store_url=server[0], base_iri="urn:two:", confirm_retractions=True), remote, server)


@pytest.mark.parametrize("server", ["virtuoso"], indirect=True)  # Oxigraph has no passwords
def test_a_prefect_secret_opens_the_store_and_a_password_is_written_nowhere(server, ingest, tmp_path):
    write_jsonl(tmp_path / "corpus/a.jsonl", sample_documents()[:1])
    settings = {"store_url": server[0], "base_iri": "urn:three:", "store_secret": "store"}
    Secret(value=server[2] | {"password": "open-sesame"}).save("store", overwrite=True)
    with pytest.raises(KgpopError, match="refused access") as refusal:
        ingest(tmp_path, **settings)
    Secret(value=server[2]).save("store", overwrite=True)
    assert re.match(r"Sent to .*: [1-9]", ingest(tmp_path, **settings).report.notes[-1])
    with get_client(sync_client=True) as client:
        shown = [refusal.value, client.read_logs(), client.read_artifacts(), client.read_flow_runs()]
    stored = [path.read_bytes() for path in (tmp_path / "workspace").rglob("*") if path.is_file()]
    assert not any(b"open-sesame" in content for content in (repr(shown).encode(), *stored))


@pytest.mark.parametrize(("status", "message"), [(400, "refuses queries of named"), (200, "shows none of them")])
def test_a_store_that_refuses_or_loses_named_graphs_is_told_to_hold_quads(
    server, remote, ingest, tmp_path, status, message
):
    def answer(_, form):
        if "update" in form or (status != 200 and "GRAPH" in form["query"]):
            return status, {}, b""
        return 200, {}, httpx.post(server[1], data=form, headers={"Accept": "application/sparql-results+json"}).content

    write_jsonl(tmp_path / "corpus/a.jsonl", sample_documents()[:1])
    with front(answer) as url, pytest.raises(KgpopError, match=f"{message}.*quads mode"):
        ingest(tmp_path, store_url=url, base_iri="urn:four:")


def test_a_url_with_a_password_is_refused_without_repeating_it(tmp_path):
    for settings in ({"store_url": "https://me:sesame@example.org/"}, {"kb": "https://me:sesame@example.org/"}):
        with pytest.raises(KgpopError, match="environment variables") as refusal:
            Project(tmp_path, **settings)
        assert "sesame" not in str(refusal.value)
