"""The share of Re-DocRED's facts within one sentence for which the linker finds both entities there.

    python benchmarks/mentions.py FOLDER --kb KB --relations FILE --workspace DIR

FOLDER has corpus.jsonl.gz and gold.jsonl.gz.
An entity is found if a mention and one of its spans share half of their union.
"""

import argparse
import gzip
import json
from pathlib import Path

import pyarrow as pa

from kgpop.annotate import pipeline
from kgpop.annotate.documents import annotate
from kgpop.kb.tables import import_kb
from kgpop.link.documents import find_mentions, texts_of
from kgpop.settings import Settings
from kgpop.steps.job import Job
from kgpop.steps.shard import kb_index
from kgpop.workspace.folder import Workspace


def read(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def outcomes(text, mentions, gold, relations):
    """Yield, for each fact within a sentence, whether it is covered."""

    def is_found(spans):
        return any(min(b, d) - max(a, c) >= (max(b, d) - min(a, c)) / 2 for a, b in spans for c, d in mentions)

    sentences = [range(*text.span(*sentence)) for sentence in text.sentences]
    for head, _, tail in (fact for fact in gold["facts"] if fact[1] in relations):
        inside = (
            [[s for s in gold["entities"][e] if s[0] in sentence] for e in (head, tail)] for sentence in sentences
        )
        if shared := list(filter(all, inside)):
            yield any(all(map(is_found, pair)) for pair in shared)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    for name in ("kb", "relations", "workspace"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    args = parser.parse_args()
    settings = Settings.load(kb=args.kb, workspace=args.workspace)
    with (workspace := Workspace.create(settings.workspace)).writing():
        index = kb_index(Job(settings, kb=import_kb(workspace, settings)))
    relations = {line.rsplit("/", 1)[-1] for line in args.relations.read_text("utf-8").split()}
    gold = {row["id"]: row for row in read(args.folder / "gold.jsonl.gz")}
    documents = pa.Table.from_pylist([row | {"version": ""} for row in read(args.folder / "corpus.jsonl.gz")])
    covered = []
    for _, text in texts_of(documents, annotate(documents, pipeline.load(settings.spacy_model))):
        mentions = [text.span(mention.first, mention.last) for mention in find_mentions(text, index)]
        covered += outcomes(text, mentions, gold[text.id], relations)
    print(f"{sum(covered):,} of {len(covered):,}: {sum(covered) / len(covered):.3f}")


if __name__ == "__main__":
    main()
