"""The cost of later runs, as shares of the ingestion that made a workspace.

    python benchmarks/incremental.py --corpus DIR --kb FILE --workspace DIR --scratch DIR [--days N]

The workspace, which is changed, must come from one cold run on that corpus and KB. Its time without the training
stages is the base. New documents are existing ones with another name for their topic, so their facts are new too.
"""

import argparse
import json
import os
import random
import time
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq

from kgpop import Project
from kgpop.workspace.folder import Workspace
from kgpop.workspace.shards import DOCUMENTS

INGESTION = (
    "read corpus",
    "read KB",
    "annotate",
    "index KB",
    "link",
    "score",
    "pool and select",
    "fuse",
    "list doubts",
    "check",
    "collect checks",
    "publish",
)


def write_new_documents(path, documents, suffix):
    with path.open("w", encoding="utf-8") as lines:
        for document in documents:
            word = document["title"].split(" (")[0].split()[-1]
            renamed = {name: document[name].replace(word, word + suffix) for name in ("title", "text")}
            print(json.dumps(renamed | {"id": f"{document['id']}-{suffix}"}), file=lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "kb", "workspace", "scratch"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    parser.add_argument("--days", type=int, default=0, help="then make this many small runs")
    parser.add_argument("--cold-seconds", type=float, help="the base, if the cold run shared its machine")
    args = parser.parse_args()
    workspace, draw = Workspace.open(args.workspace), random.Random(0)
    cold = next(run.report for run in reversed(workspace.catalog.runs(10_000)) if run.state == "completed")
    snapshot = workspace.current()
    base = args.cold_seconds or sum(cold["seconds"].get(stage, 0) for stage in INGESTION)
    documents = pq.read_table(workspace.shards.paths(DOCUMENTS, snapshot.shards), columns=["id", "title", "text"])
    facts = pq.read_table(workspace.snapshots / snapshot.run / "facts.parquet")
    more, kb = args.scratch / "more", [args.kb]
    more.mkdir(parents=True)

    def add(count, suffix):
        chosen = documents.take(draw.sample(range(len(documents)), count)).to_pylist()
        write_new_documents(more / f"{suffix}.jsonl", chosen, suffix)

    def run(name):
        started, spent = time.monotonic(), sum(os.times()[:4])
        report = Project(corpus=[args.corpus, more], kb=kb, workspace=args.workspace).run()
        took = time.monotonic() - started
        files = {path.stat().st_ino: path.stat().st_size for path in args.workspace.rglob("*")}
        print(
            f"{name}: {took:.1f} s, {took / base:.1%}; {sum(os.times()[:4]) - spent:.1f} CPU s; "
            f"{sum(files.values()) / 1e6:,.0f} MB; {report.seconds}",
            flush=True,
        )

    print(f"cold ingestion: {base:.0f} s")
    run("no change")
    add(len(documents) // 100, "son")
    run("1% new documents")
    is_new = [pc.starts_with(facts[side], snapshot.settings["base_iri"]) for side in ("subject", "object")]
    between_known = facts.filter(pc.invert(pc.or_(pc.or_(*is_new), facts["in_kb"])))
    between_known = between_known.filter(pc.equal(between_known["status"], "published")).to_pylist()
    kb.append(args.scratch / "edit.nt")
    kb[-1].write_text(
        "".join("<{subject}> <{predicate}> <{object}> .\n".format(**f) for f in draw.sample(between_known, 10))
    )
    run("ten more facts in the KB")
    for day in range(args.days):
        add(20, "a" + "".join(draw.choices("lmnrst", k=2)) + "ie" * (1 + day // 10) + "bcdfgkpvwz"[day % 10])
        run(f"day {day + 1}")


if __name__ == "__main__":
    main()
