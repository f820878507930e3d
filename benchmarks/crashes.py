"""Kill runs at random moments, fill the disk once, and check the graph each time.

    python benchmarks/crashes.py DEMO --scratch DIR [--kills 50] [--small-disk DIR]

DEMO is a folder that `kgpop demo` has run in. Each trial starts from a copy with one document edited, one added and
a fact added to the KB. `--small-disk` is an empty folder on a file system of about 300 MB, which will be filled.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from kgpop import Project
from kgpop.flows.server import prefect_environment

KGPOP = str(Path(sys.executable).with_name("kgpop"))


def changed_copy(demo, folder):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(demo, folder, ignore=shutil.ignore_patterns("prefect"))
    (folder / "corpus/new.txt").write_text("Lise Meitner was born in Vienna.")
    people, kb = folder / "corpus/people.jsonl", folder / "kb.ttl"
    people.write_text(people.read_text("utf-8").replace("born in London", "raised in London"), "utf-8")
    kb.write_text(kb.read_text("utf-8") + "ex:Vienna ex:country ex:Austria .\n", "utf-8")
    return folder


def graph(folder):
    """The facts with their evidence, once the store is seen to hold just those."""
    project = Project(workspace=folder / "workspace")
    rows = {(f["subject"], f["predicate"], f["object"], e["text"]) for f in project.facts() for e in f["evidence"]}
    stored = project.query(
        "SELECT ?s ?p ?o ?text { ?f rdf:subject ?s ; rdf:predicate ?p ; rdf:object ?o ; "
        "prov:wasDerivedFrom/oa:hasSelector/oa:exact ?text . ?s ?p ?o }"
    )
    assert {tuple(term.value for term in row) for row in stored} == rows
    return frozenset(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("demo", type=Path)
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--small-disk", type=Path)
    args = parser.parse_args()
    args.scratch.mkdir(parents=True, exist_ok=True)
    draw, outcomes = random.Random(0), Counter()
    with prefect_environment(args.scratch, ui_port=0) as environment:
        options = {"env": environment | {"KGPOP_WORKERS": "1"}, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}

        def finish(folder):
            subprocess.run([KGPOP, "run"], cwd=folder, check=True, **options)
            return graph(folder)

        old, new = graph(args.demo), finish(changed_copy(args.demo, args.scratch / "trial"))
        folder, started = changed_copy(args.demo, args.scratch / "trial"), time.monotonic()
        assert finish(folder) == new != old
        took, names = time.monotonic() - started, {old: "old", new: "new"}
        for _ in range(args.kills):
            with psutil.Popen([KGPOP, "run"], cwd=changed_copy(args.demo, folder), **options) as run:
                time.sleep(draw.uniform(0, took))
                for process in (*run.children(recursive=True), run):
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
                stage = [b"start", *(line[:-4] for line in run.stderr.read().splitlines() if line.endswith(b" ..."))][
                    -1
                ]
            outcomes[stage.decode(), names[graph(folder)]] += 1
            assert finish(folder) == new
        print(
            f"{args.kills} kills, each followed by a run that reached the new graph. Stage, and graph left:",
            dict(outcomes),
        )

        if args.small_disk:
            folder, filler = changed_copy(args.demo, args.small_disk / "trial"), args.small_disk / "filler"
            with filler.open("wb") as stream:
                os.posix_fallocate(stream.fileno(), 0, shutil.disk_usage(folder).free - 600_000)
            failed = subprocess.run([KGPOP, "run"], cwd=folder, **options)
            assert failed.returncode == 1 and graph(folder) == old
            filler.unlink()
            assert finish(folder) == new
            print("A full disk left the old graph, and said:", failed.stderr.decode().splitlines()[-1])


if __name__ == "__main__":
    main()
