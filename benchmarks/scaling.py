"""Time and memory at ten times the input, for a KB, a book and a table of names. Each ratio should be about 10.

    python benchmarks/scaling.py --kb KB.ttl.gz --documents FILE.parquet --scratch DIR

The large KB is ten copies of the given one, each with its own entities and names.
"""

import argparse
import gzip
import re
import resource
import time
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from kgpop.annotate import pipeline
from kgpop.annotate.documents import annotate
from kgpop.kb.tables import import_kb
from kgpop.link.documents import link
from kgpop.link.minting import Minting
from kgpop.settings import Settings
from kgpop.steps.job import Job
from kgpop.steps.shard import kb_index
from kgpop.workspace.folder import Workspace


def compare(name, work, small, large):
    seconds = []
    for given in (small, large):
        started = time.perf_counter()
        work(given)
        seconds.append(time.perf_counter() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(
        f"{name}: {seconds[0]:.2f} s and {seconds[1]:.2f} s, {seconds[1] / seconds[0]:.1f}x; peak so far {peak:.1f} GB",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("kb", "documents", "scratch"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    args = parser.parse_args()
    workspace, turtle = Workspace.create(args.scratch / "workspace"), gzip.decompress(args.kb.read_bytes()).decode()
    copies = [args.scratch / f"{n}.ttl" for n in range(10)]
    for n, path in enumerate(copies):
        path.write_text(re.sub(r'(?<=\w)"@', f'{"abcdefghij"[n]}"@', turtle.replace("wd:Q", f"wd:Q{n}x")), "utf-8")
    del turtle
    job, jobs = Job(Settings.load(workspace=workspace.root, kb=args.kb)), []

    def load(kb):
        jobs.append(replace(job, kb=import_kb(workspace, job.settings.model_copy(update={"kb": kb}))))

    def read(text):
        documents = pa.Table.from_pylist([{"version": "", "id": "", "title": "", "text": text}])
        sentences = link(documents, annotate(documents, ner), index, Minting("urn:new:"))
        with job.engine(sentences=sentences) as db:
            db.table("pairs", known_only=False)

    with workspace.writing():
        compare("KB, read", load, [args.kb], copies)
        compare("KB, indexed for linking", kb_index, *jobs)
        job, ner, index = jobs[0], pipeline.load(job.settings.spacy_model), kb_index(jobs[0])
        table = pq.read_table(args.documents)
        book = "\n\n".join(table["text"].to_pylist())[:3_200_000]
        compare("A book of 0.32 M and 3.2 M characters", read, book[: len(book) // 10], book)
        names = table["title"].to_pylist()
        compare("One sentence of 500 and 5,000 names", read, " | ".join(names[:500]), " | ".join(names[:5000]))


if __name__ == "__main__":
    main()
