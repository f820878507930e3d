"""A whole ingestion against stock spaCy on the same cores and documents, and how it scales.

    python benchmarks/ingestion.py --corpus FOLDER --kb KB --model MODEL --scratch DIR

The corpus is a folder of Parquet files of about one size, with a `text` column. Each side starts cold, and its time
includes starting and loading. The workspaces stay in the scratch folder.
"""

import argparse
import os
import time
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import pyarrow.parquet as pq
from stages import measure

from kgpop.settings import Settings

COMPARISONS = ("spacy", "one-file", "one-worker")


def texts_of(files):
    return [text for file in files for text in pq.read_table(file)["text"].to_pylist()]


def stock_share(files, part, parts):
    import spacy

    from kgpop.annotate.pipeline import locate

    return sum(len(doc.ents) for doc in spacy.load(locate("en_core_web_sm")).pipe(texts_of(files)[part::parts]))


def stock_seconds(files, workers):
    """Each process has its own share of the texts, which spares spaCy the copying that `n_process` does."""
    started = time.monotonic()
    with (
        patch.dict(os.environ, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1"),
        get_context("spawn").Pool(workers) as pool,
    ):
        pool.starmap(stock_share, [(files, part, workers) for part in range(workers)])
    return time.monotonic() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "kb", "model", "scratch"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    parser.add_argument("--files", type=int, default=5, help="for the comparisons with spaCy and with one worker")
    parser.add_argument("--against", nargs="+", choices=COMPARISONS, default=COMPARISONS)
    args = parser.parse_args()
    files, workers, runs = sorted(args.corpus.glob("*.parquet")), Settings().workers, {}

    def ingest(count, processes=workers):
        if (name := f"{count}-files-{processes}-workers") not in runs:
            inputs = [f"--corpus={file}" for file in files[:count]] + [f"--kb={args.kb}", f"--model={args.model}"]
            (args.scratch / name).mkdir(parents=True)
            runs[name] = measure([*inputs, f"--workspace={args.scratch / name}", f"--workers={processes}"])
            print(f"\n{name}\n\n{runs[name]}\n", flush=True)
        return runs[name]

    if "spacy" in args.against:
        ours, stock = ingest(args.files).wall, stock_seconds(files[: args.files], workers)
        counts = [len(text.split()) for text in texts_of(files[: args.files])]
        print(f"{len(counts):,} documents, {sum(counts):,} words. Words a second on {workers} cores:")
        print(
            f"kgpop {sum(counts) / ours:,.0f}, stock spaCy {sum(counts) / stock:,.0f}: {stock / ours:.2f}x", flush=True
        )
    if "one-file" in args.against:
        many, one = ingest(10), ingest(1)
        print(f"Ten files against one: {many.wall / one.wall:.1f}x the time, {many.peak / one.peak:.2f}x the memory")
    if "one-worker" in args.against:
        print(f"Against one worker: {ingest(args.files, 1).wall / ingest(args.files).wall:.2f}x the speed")


if __name__ == "__main__":
    main()
