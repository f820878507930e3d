"""Linking F1 on articles in ELEVANT's format, over the mentions whose gold or predicted entity is in the KB.

    python benchmarks/linking.py ARTICLES.jsonl.gz --kb KB --workspace DIR [--model DIR] [--errors]

A link is right if its entity and span equal a gold mention's, give or take a leading "the" and a possessive. Where
the gold offers a mention or its parts, either reading counts. Optional gold mentions count neither way.
"""

import argparse
import gzip
import json
import re
from collections import Counter
from pathlib import Path

import pyarrow as pa

from kgpop.annotate import pipeline
from kgpop.annotate.documents import annotate
from kgpop.kb import tables
from kgpop.link.documents import find_mentions
from kgpop.link.index import KbIndex
from kgpop.link.lexicon import lexicon
from kgpop.link.text import Text
from kgpop.link.weights import FILE, Linker, shipped
from kgpop.settings import Settings
from kgpop.workspace import models
from kgpop.workspace.folder import Workspace


def trimmed(text, start, end):
    surface = text[start:end]
    core = re.fullmatch(r"""(?:[Tt]he |["“])?(.*?)(?:['’]s|["”.])?""", surface, re.DOTALL)
    return start + core.start(1), start + core.end(1)


def judge(article, links, known):
    """Yield (outcome, span, gold id, predicted id) for one article."""
    text, by_id = article["text"], {label["id"]: label for label in article["labels"]}
    unmatched = dict(links)

    def matched(label):
        return links.get(trimmed(text, *label["span"])) == label["entity_id"]

    def any_matched(label):
        return matched(label) or any(any_matched(by_id[child]) for child in label.get("children", []))

    def visit(label):
        children, span = [by_id[child] for child in label.get("children", [])], trimmed(text, *label["span"])
        if matched(label):
            unmatched.pop(span, None)
            if not label.get("optional"):
                yield "right", span, label["entity_id"], label["entity_id"]
        elif any(map(any_matched, children)):
            for child in children:
                yield from visit(child)
        elif label["entity_id"] in known and not label.get("optional"):
            yield "missed", span, label["entity_id"], links.get(span)

    for label in article["labels"]:
        if "parent" not in label:
            yield from visit(label)
    gold = {trimmed(text, *label["span"]): label["entity_id"] for label in article["labels"]}
    yield from (("wrong", span, gold.get(span), entity) for span, entity in unmatched.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path)
    parser.add_argument("--kb", type=Path, required=True)
    parser.add_argument("--workspace", type=Path, required=True)
    parser.add_argument("--model", type=Path, help="whose fitted weights to use, in place of the shipped ones")
    parser.add_argument("--errors", action="store_true", help="list each error")
    args = parser.parse_args()

    settings, workspace = Settings.load(kb=args.kb), Workspace.create(args.workspace)
    with workspace.writing():
        stage = tables.import_kb(workspace, settings)
    linker = Linker.parse((models.find(args.model) / FILE).read_bytes()) if args.model else shipped()
    index = KbIndex(lambda name: workspace.shards.read(stage, name), lexicon(settings.language), linker)
    known = {iri.rsplit("/", 1)[-1]: entity for iri, entity in index.entities.items()}
    with gzip.open(args.articles, "rt", encoding="utf-8") as lines:
        articles = [json.loads(line) for line in lines]
    documents = [{"version": "", "id": str(a["id"]), "title": a["title"], "text": a["text"]} for a in articles]
    annotations = annotate(pa.Table.from_pylist(documents), pipeline.load(settings.spacy_model)).to_pylist()

    counts = Counter()
    for article, document, annotation in zip(articles, documents, annotations, strict=True):
        text, (start, end) = Text(document | annotation), article["evaluation_span"]
        links = {
            trimmed(text.text, *text.span(m.first, m.last)): m.referent.entity.iri.rsplit("/", 1)[-1]
            for m in find_mentions(text, index)
            if m.referent.entity
            and m.form not in ("pronoun", "nominal")
            and start <= text.span(m.first, m.last)[0] < end
        }
        for outcome, (first, last), *entities in judge(article, links, known):
            counts[outcome] += 1
            if args.errors and outcome != "right":
                context = (
                    f"{text.text[max(0, first - 25) : first]}[{text.text[first:last]}]{text.text[last : last + 20]}"
                )
                names = [f"{known[id_].label}/{known[id_].sort}" if id_ in known else id_ for id_ in entities]
                print(outcome, repr(context), *names, sep=" | ")
    right = counts["right"]
    precision, recall = right / (right + counts["wrong"]), right / (right + counts["missed"])
    scores = {"precision": precision, "recall": recall, "f1": 2 * precision * recall / (precision + recall)}
    print(json.dumps({**counts, **{name: round(value, 3) for name, value in scores.items()}}))


if __name__ == "__main__":
    main()
