"""The seconds that each command, API call and workbench request takes, on each of some workspaces.

    python benchmarks/commands.py WORKSPACE ...

Each workspace gets a verdict, which is then withdrawn, so give it copies of any that matter.
"""

import subprocess
import sys
import time
from collections import defaultdict
from functools import partial

import httpx
from stages import KGPOP

from kgpop import Project

COUNT = "SELECT (COUNT(*) AS ?facts) { ?fact kgp:confidence ?confidence }"


def command(workspace, *arguments):
    subprocess.run([KGPOP, *arguments, "--workspace", workspace], stdout=subprocess.DEVNULL, check=True)


def uses(workspace):
    """Yield each use's name, and a function that makes it."""
    project = Project(workspace=workspace)
    fact = next(fact for fact in project.facts() if not fact["in_kb"])
    triple = {part: fact[part] for part in ("subject", "predicate", "object")}
    lookup, cli = f"SELECT * {{ <{fact['subject']}> ?p ?o }}", partial(command, workspace)
    yield "kgpop --help", partial(subprocess.run, [KGPOP, "--help"], stdout=subprocess.DEVNULL)
    yield "kgpop status", partial(cli, "status")
    yield "kgpop query, an entity", partial(cli, "query", lookup)
    yield "kgpop query, a count", partial(cli, "query", COUNT)
    yield "kgpop explain", partial(cli, "explain", *triple.values())
    yield "kgpop text", partial(cli, "text", fact["evidence"][0]["document"])
    for format in ("jsonl", "csv", "parquet", "graphml", "nt", "trig"):
        yield f"kgpop export, {format}", partial(cli, "export", "--format", format)
    yield "kgpop review reject", partial(cli, "review", "reject", *triple.values())
    yield "kgpop review undo", partial(cli, "review", "undo", *triple.values())
    yield "Project.status", project.status
    yield "Project.query, an entity", lambda: list(project.query(lookup))
    yield "Project.explain", partial(project.explain, **triple)
    yield "Project.facts", lambda: sum(1 for _ in project.facts())
    serve = [KGPOP, "serve", "--port", "0", "--workspace", workspace]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            client = httpx.Client(base_url=server.stderr.readline().split()[-1], trust_env=False, timeout=60)
            client.get("api/status")
            asked = {"search": {"text": fact["subject_label"]}, "entity": {"iri": fact["object"]}, "fact": triple}
            asked |= {"document": {"id": fact["evidence"][0]["document"]}, "facts": {"status": "published"}}
            others = ("queue", "verdicts", "precisions", "duplicates", "runs")
            paths = {f"api/{name}": asked.get(name) for name in (*asked, *others)}
            for path, given in (paths | {"sparql": {"query": lookup}}).items():
                yield f"GET /{path}", lambda path=path, given=given: client.get(path, params=given).raise_for_status()
        finally:
            server.terminate()


if __name__ == "__main__":
    seconds = defaultdict(list)
    for workspace in sys.argv[1:]:
        for name, use in uses(workspace):
            started = time.perf_counter()
            use()
            seconds[name].append(f"{time.perf_counter() - started:.3f}")
    for name, row in seconds.items():
        print(f"| {' | '.join([name, *row])} |")
