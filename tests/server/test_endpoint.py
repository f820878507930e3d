"""Real clients against `kgpop serve`."""

import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial

import httpx
import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import GET, JSON, POST, POSTDIRECTLY, URLENCODED, XML, SPARQLWrapper

from kgpop.graph.query_pool import _LOOKUP
from programs import program
from support import EX, SCHEMA, copy_of, kgpop, serving

COUNT = "SELECT (COUNT(*) AS ?n) { ?fact a rdf:Statement }"
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
LIMITS = {"KGPOP_QUERY_SECONDS": "3", "KGPOP_QUERY_MEGABYTES": "1"}


@pytest.fixture(scope="module")
def project(demo, tmp_path_factory):
    return copy_of(demo, tmp_path_factory.mktemp("served") / "project")


@pytest.fixture(scope="module")
def addresses(project):
    with serving(project, **LIMITS) as found:
        yield found


@pytest.fixture(scope="module")
def url(addresses):
    return f"{addresses[0]}/sparql"


def ask(url, query, **headers):
    return httpx.get(url, params={"query": query}, headers=headers, timeout=60)


def count(url, query=COUNT):
    return int(ask(url, query).raise_for_status().json()["results"]["bindings"][0]["n"]["value"])


@pytest.mark.parametrize(("method", "form"), [(GET, URLENCODED), (POST, URLENCODED), (POST, POSTDIRECTLY)])
def test_sparqlwrapper_queries_in_each_form(url, project, method, form):
    client, expected = SPARQLWrapper(url, returnFormat=JSON), str(len(list(project.facts())))
    client.setMethod(method)
    client.setRequestMethod(form)
    client.setQuery(COUNT)
    assert client.queryAndConvert()["results"]["bindings"][0]["n"]["value"] == expected
    client.setReturnFormat(XML)
    assert client.queryAndConvert().getElementsByTagName("literal")[0].firstChild.data == expected


def test_rdflib_reads_one_named_graph(url, project):
    graph = rdflib.Graph(SPARQLStore(url), identifier=f"{project.settings.base_iri}graph/facts")
    assert len(graph) == len(list(project.facts()))
    assert str(graph.value(rdflib.URIRef(f"{EX}Ada_Lovelace"), rdflib.URIRef(f"{SCHEMA}birthPlace"))) == f"{EX}London"


def test_a_from_clause_narrows_the_dataset(url, project):
    query = f"SELECT (COUNT(*) AS ?n) FROM <{project.settings.base_iri}graph/facts> {{ ?s ?p ?o }}"
    assert count(url, query) == len(list(project.facts()))


def test_a_lookup_gives_what_a_worker_gives(url):
    lookup = f"PREFIX ex: <{EX}> SELECT ?p ?o WHERE {{ ex:Ada_Lovelace ?p ?o . }}"
    assert _LOOKUP.fullmatch(lookup) and not any(map(_LOOKUP.fullmatch, (f"{lookup} #", "SELECT * { ?s ?p ?o }")))
    assert b"London" in ask(url, lookup).content == ask(url, f"{lookup} #").content


def test_curl_gets_csv(url, project):
    command = [
        program("curl"),
        "-sS",
        "--fail",
        "--noproxy",
        "*",
        "-H",
        "Accept: text/csv",
        "--data-urlencode",
        f"query={COUNT}",
        url,
    ]
    assert subprocess.check_output(command).split() == [b"n", b"%d" % len(list(project.facts()))]


@pytest.mark.parametrize(
    ("query", "accept", "media"),
    [
        (COUNT, "*/*", "application/sparql-results+json"),
        (COUNT, "text/html, application/xml;q=0.9, */*;q=0.8", "application/xml"),
        (COUNT, "text/csv;q=0.5, text/tab-separated-values", "text/tab-separated-values"),
        ("ASK {}", "text/*, text/csv;q=0", "text/tab-separated-values"),
        (f"DESCRIBE <{EX}London>", "", "text/turtle"),
        ("CONSTRUCT WHERE { ?s a ?o } LIMIT 1", "application/rdf+xml", "application/rdf+xml"),
    ],
)
def test_the_format_is_negotiated(url, query, accept, media):
    assert ask(url, query, accept=accept).headers["content-type"].partition(";")[0] == media


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"method": "GET"}, 400),
        ({"method": "GET", "params": {"query": "SELECT nonsense"}}, 400),
        ({"method": "GET", "params": {"query": "ASK {}", "default-graph-uri": "not an IRI"}}, 400),
        ({"method": "POST", "data": {"query": "LOAD <file:///etc/hostname>"}}, 400),
        ({"method": "POST", "data": {"update": "DROP ALL"}}, 403),
        ({"method": "POST", "content": "DROP ALL", "headers": {"content-type": "application/sparql-update"}}, 403),
        ({"method": "PUT"}, 405),
        ({"method": "GET", "params": {"query": COUNT}, "headers": {"accept": "text/turtle"}}, 406),
        ({"method": "POST", "data": {"query": "ASK {}" + " " * 100_000}}, 413),
        ({"method": "POST", "content": COUNT, "headers": {"content-type": "text/plain"}}, 415),
        ({"method": "GET", "params": {"query": "SELECT * { ?a ?b ?c . ?d ?e ?f }"}}, 422),
        ({"method": "POST", "data": {"query": "ASK " + "{" * 40_000 + "}" * 40_000}}, 422),
    ],
)
def test_a_refusal_has_its_status_and_the_next_query_works(url, request_, status):
    assert httpx.request(url=url, timeout=60, **request_).status_code == status and count(url)


@pytest.mark.parametrize(
    "keyword", ["SERVICE ", "sErViCe SILENT ", "?s ?p ?o.SERVICE", r"\u0053ERVICE ", "#\rSERVICE "]
)
def test_service_reaches_no_host(url, project, keyword):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        query = f"ASK {{ {keyword}<http://127.0.0.1:{listener.getsockname()[1]}/> {{ ?s ?p ?o }} }}"
        assert ask(url, query).status_code == 400
        assert kgpop("query", query, "--workspace", project.settings.workspace, check=False).returncode == 1
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_word_service_is_allowed_where_it_is_no_keyword(url):
    query = (
        'PREFIX service: <urn:service:> SELECT (COUNT(*) AS ?n) { VALUES ?service { "SERVICE <a> {}" service:from } }'
    )
    assert count(url, query) == 2


def test_from_a_file_reads_nothing(url, project):
    assert count(url, f"SELECT (COUNT(*) AS ?n) FROM <{project.settings.kb[0].as_uri()}> {{ ?s ?p ?o }}") == 0


def test_a_runaway_query_ends_with_an_error_and_blocks_no_other(url):
    with ThreadPoolExecutor() as pool:
        runaway, answered = pool.submit(ask, url, RUNAWAY), 0
        while not runaway.done():
            answered += bool(count(url))
    assert runaway.result().status_code == 504 and answered > 2


def test_the_command_has_the_same_limits(project, monkeypatch):
    monkeypatch.setenv("KGPOP_QUERY_SECONDS", "0.5")
    assert "more than 0.5 s" in kgpop("query", RUNAWAY, "--workspace", project.settings.workspace, check=False).stderr


@pytest.mark.parametrize(
    "headers",
    [{"origin": "https://example.org"}, {"origin": "null"}, {"sec-fetch-site": "same-site"}, {"host": "example.org"}],
)
def test_other_sites_can_neither_read_nor_review_nor_reach_prefect(addresses, project, headers):
    explorer, prefect = addresses
    verdict = next(project.facts()) | {"verdict": "reject"}
    assert ask(f"{explorer}/sparql", COUNT, **headers).status_code == 403
    assert httpx.post(f"{explorer}/api/review", json=verdict, headers=headers).status_code == 403
    assert httpx.post(f"{explorer}/api/review", content=json.dumps(verdict)).status_code == 415
    assert httpx.get(f"{prefect}/api/health", headers=headers, timeout=120).status_code == 403
    assert project.reviews() == []


def test_another_address_needs_a_token(project):
    refused = kgpop("serve", "--host", "0.0.0.0", "--workspace", project.settings.workspace, check=False)
    assert refused.returncode == 1 and "KGPOP_TOKEN" in refused.stderr


def test_a_token_is_taken_as_a_bearer_or_a_password(project, addresses):
    with serving(project, KGPOP_TOKEN="sesame") as (explorer, _):
        url = f"{explorer}/sparql?query=ASK{{}}"
        given = [
            {},
            {"auth": ("a", "wrong")},
            {"auth": ("a", "sesame")},
            {"headers": {"authorization": "Bearer sesame"}},
        ]
        assert [httpx.get(url, timeout=60, **options).status_code for options in given] == [401, 401, 200, 200]


def test_clients_see_only_whole_graphs_during_a_run_and_then_the_new_one(url, project, ingest):
    folder, before = project.settings.workspace.parent, count(url)
    whole = "SELECT (COUNT(*) AS ?n) { ?f rdf:subject ?s ; rdf:predicate ?p ; rdf:object ?o . ?s ?p ?o }"
    (folder / "corpus/new.txt").write_text("Lise Meitner was born in Vienna. Hedy Lamarr died in Orlando.")
    seen, is_over = set(), []

    def watch():
        while not is_over:
            seen.add(count(url, whole))

    with ThreadPoolExecutor() as pool:
        watcher = pool.submit(watch)
        try:
            ingest(folder)
        finally:
            is_over.append(True)
        watcher.result()
    after = len(list(project.facts()))
    assert before in seen and seen <= {before, after} and count(url) == after > before


def test_idle_connections_are_closed_and_shut_nobody_out(url):
    address = httpx.URL(url).host, httpx.URL(url).port
    with ExitStack() as stack:
        idle = [stack.enter_context(socket.create_connection(address, 30)) for _ in range(300)]
        idle[-1].sendall(b"POST /sparql HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
        idle[-2].sendall(b"GET /spar")
        assert count(url)
        for connection in idle:
            with suppress(ConnectionResetError):
                assert connection.recv(1) == b""


def test_abandoned_queries_give_up_their_workers(project):
    with serving(project, KGPOP_QUERY_SECONDS="600") as (explorer, _), ThreadPoolExecutor(20) as pool:
        ask_briefly = partial(httpx.get, f"{explorer}/sparql", params={"query": RUNAWAY}, timeout=2)
        assert count(f"{explorer}/sparql")
        futures = [pool.submit(ask_briefly) for _ in range(20)]
        assert all(isinstance(future.exception(), httpx.ReadTimeout) for future in futures)
        assert count(f"{explorer}/sparql")


@pytest.mark.parametrize(
    "system",
    [
        "sys.modules['resource'] = None; del signal.setitimer",  # Windows
        "import resource; resource.setrlimit = lambda *_: int('refused')",  # macOS raises ValueError
    ],
)
def test_a_worker_answers_where_its_memory_cannot_be_limited(project, system):
    store = next(project.settings.workspace.glob("snapshots/*/store"))
    request = {"store": str(store), "sparql": "ASK {}", "accept": "", "graphs": [], "named": []}
    code = f"import signal, sys; {system}; from kgpop.graph.query_worker import main; main()"
    line = json.dumps(request | {"seconds": 9, "megabytes": 1})
    assert subprocess.check_output([sys.executable, "-c", code], input=line, text=True).startswith("200 ")
