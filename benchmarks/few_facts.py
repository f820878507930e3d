"""Train on one corpus with the KB cut to a few facts a relation, and read another with each model and the whole KB.

python benchmarks/few_facts.py --train FILE --read FILE --kb kb.ttl.gz --relations FILE --scratch DIR [--facts 0 5 50]

It writes DIR/<facts>.jsonl, down to a confidence of 0.1. The facts that are kept are aligned ones, drawn by hash, and
each cut holds the smaller ones. Other relations keep their facts. The training corpus itself is not published.
"""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path

import duckdb

from kgpop import Project
from kgpop.bags.relations import read_wanted
from kgpop.corpus.intake import Intake
from kgpop.kb import tables
from kgpop.settings import Settings
from kgpop.steps import describing, shard
from kgpop.steps.job import Arithmetic, Job
from kgpop.workspace.folder import Workspace

CUT = """
WITH named AS (SELECT DISTINCT input, unnest([m.entity FOR m IN mentions]) AS entity FROM read_parquet($sentences)),
aligned AS (
    SELECT DISTINCT f.* FROM facts AS f
    JOIN named AS s ON s.entity = subject JOIN named AS o ON (o.input, o.entity) = (s.input, object)
)
FROM facts WHERE NOT list_contains($wanted, predicate)
UNION ALL (
    FROM aligned WHERE list_contains($wanted, predicate)
    QUALIFY row_number() OVER (PARTITION BY predicate ORDER BY md5(subject || object)) <= $count
)
"""


def linked(job, shards):
    for name in job.workspace.shards.missing(job.sentences, shards):
        shard.link_shard(job, name)
    return job


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "read", "kb", "relations", "scratch"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    parser.add_argument("--facts", type=int, nargs="+", default=[0, 5, 50])
    args = parser.parse_args()
    given = {"kb": args.kb, "relations": args.relations}
    settings = Settings.load(
        args.scratch, corpus=args.train, workspace=args.scratch / "train", reader="checker", **given
    )
    workspace = Workspace.create(settings.workspace)
    whole = Job(settings, kb=tables.import_kb(workspace, settings), arithmetic=Arithmetic.here(settings))
    (intake := Intake(workspace, settings)).read_corpus()
    for name in workspace.shards.missing(whole.annotations, intake.shards):
        shard.annotate_shard(whole, name)
    sentences = linked(whole, intake.shards).sentences_of(intake.shards)
    for count in args.facts:
        stage, root = f"kb-cut-{count}", workspace.root / "shards"
        shutil.copytree(root / whole.kb, root / stage, dirs_exist_ok=True)
        duckdb.read_parquet(workspace.shards.path(whole.kb, "kb_facts")).create_view("facts")
        values = {"sentences": sentences, "wanted": read_wanted(args.relations), "count": count}
        workspace.shards.write(stage, "kb_facts", duckdb.sql(CUT, params=values).to_arrow_table())
        job = linked(replace(whole, kb=stage), intake.shards)
        model = workspace.models / describing.refit(job, intake.shards)
        project = Project(
            args.scratch,
            corpus=args.read,
            workspace=args.scratch / "read",
            model=model,
            confirm_retractions=True,
            **given,
        )
        print(count, project.run().facts, flush=True)
        with (args.scratch / f"{count}.jsonl").open("wb") as output:
            project.export(output, min_confidence=0.1)


if __name__ == "__main__":
    main()
