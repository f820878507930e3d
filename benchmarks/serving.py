"""The endpoint on a large workspace: lookups beside Oxigraph's own server, and clients during a run.

    python benchmarks/serving.py --workspace DIR [-- COMMAND ...]

With a command, such as a `kgpop run` that changes the workspace, eight clients query for as long as it takes, while a
ninth sends runaway queries. Each answer has to be one that the snapshot named in its header gives.
"""

import argparse
import http.client
import json
import random
import socket
import statistics
import subprocess
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlencode

import pyarrow.parquet as pq

from kgpop.graph.snapshot import SnapshotFiles
from kgpop.workspace.folder import Workspace

BIN = Path(sys.executable).parent
LOOKUP = "SELECT ?g ?p ?o {{ GRAPH ?g {{ <{}> ?p ?o }} }}"
# Facts and their statements are in two graphs, so a half-published state would show as two different counts.
WHOLE = """SELECT ?facts ?statements {{
  {{ SELECT (COUNT(*) AS ?facts) {{ GRAPH <{}graph/facts> {{ ?s ?p ?o }} }} }}
  {{ SELECT (COUNT(*) AS ?statements) {{ ?fact kgp:confidence ?confidence }} }} }}"""
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f }"


class Client:
    """The standard library's client on one connection, which adds the least time of its own."""

    def __init__(self, port, path):
        self.connection, self.path = http.client.HTTPConnection("127.0.0.1", port), path

    def ask(self, query):
        started = time.perf_counter()
        self.connection.request(
            "GET", f"{self.path}?{urlencode({'query': query})}", headers={"Accept": "application/json"}
        )
        response = self.connection.getresponse()
        body = response.read()
        return response, body, time.perf_counter() - started


def start(stack, path, command):
    """Start a server on a free port, and return that port once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    stack.callback(stack.enter_context(subprocess.Popen(command(port), stderr=subprocess.DEVNULL)).terminate)
    while True:
        with suppress(ConnectionError):
            Client(port, path).ask("ASK {}")
            return port
        time.sleep(0.2)


def during(command, port, entities, base_iri):
    statuses, counts, seconds = Counter(), defaultdict(set), []
    with subprocess.Popen(command, stdout=sys.stderr) as run:

        def query(seed):
            client, draw = Client(port, "/sparql"), random.Random(seed)
            while run.poll() is None:
                is_count = draw.random() < 0.02
                response, body, took = client.ask(
                    WHOLE.format(base_iri) if is_count else LOOKUP.format(draw.choice(entities))
                )
                statuses[response.status] += 1
                if is_count:
                    (row,) = json.loads(body)["results"]["bindings"]
                    counts[response.headers["x-kgpop-run"]] |= {term["value"] for term in row.values()}
                else:
                    seconds.append(took)
                time.sleep(0.1)

        with ThreadPoolExecutor(9) as pool:
            runaway = pool.submit(Client(port, "/sparql").ask, RUNAWAY)
            list(pool.map(query, range(8)))
    assert run.returncode == 0 and all(len(seen) == 1 for seen in counts.values())
    print(f"During the run: statuses {dict(statuses)}; facts by snapshot {dict(counts)}")
    print(f"Lookups then: median {statistics.median(seconds) * 1e3:.1f} ms, slowest {max(seconds):.2f} s")
    print(f"The runaway query ended with {runaway.result()[0].status} after {runaway.result()[2]:.0f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workspace", type=Path, required=True)
    parser.add_argument("command", nargs="*")
    args = parser.parse_args()
    workspace = Workspace.open(args.workspace)
    files = SnapshotFiles(workspace, workspace.current())
    subjects = pq.read_table(files.facts, columns=["subject"], filters=[("status", "=", "published")])["subject"]
    entities = random.Random(0).sample(sorted(set(subjects.to_pylist())), min(3000, len(set(subjects))))
    with ExitStack() as stack:
        ours = start(
            stack, "/sparql", lambda port: [BIN / "kgpop", "serve", "--workspace", args.workspace, "--port", str(port)]
        )
        oxigraph = [BIN / "oxigraph", "serve-read-only", "--location", files.store, "--bind"]
        theirs = start(stack, "/query", lambda port: [*oxigraph, f"127.0.0.1:{port}"])
        time.sleep(15)  # for Prefect's server to finish starting
        clients = {"kgpop": Client(ours, "/sparql"), "oxigraph": Client(theirs, "/query")}
        times = {name: [] for name in clients}
        for entity in entities:
            for name, client in clients.items():
                response, _, took = client.ask(LOOKUP.format(entity))
                assert response.status == 200
                times[name].append(took)
        medians = {name: statistics.median(own) * 1e3 for name, own in times.items()}
        print("Lookup: kgpop {kgpop:.2f} ms, oxigraph {oxigraph:.2f} ms".format(**medians), end="")
        print(f", {medians['kgpop'] / medians['oxigraph']:.2f}x", flush=True)
        if args.command:
            during(args.command, ours, entities, files.snapshot.settings["base_iri"])


if __name__ == "__main__":
    main()
