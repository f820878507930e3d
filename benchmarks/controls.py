"""Write the inputs of two checks on quality.

python benchmarks/controls.py small-kb KB.ttl.gz OUT.nt
    The KB with all names, descriptions and types, but the facts of only a random tenth of the subjects.
python benchmarks/controls.py masked WORKSPACE OUT.jsonl
    The workspace's documents with every token masked, but for the names of entities and the ends of sentences.
"""

import gzip
import json
import random
import sys
from collections import defaultdict
from pathlib import Path

import pyoxigraph as ox

from kgpop.settings import Settings
from kgpop.workspace.folder import Workspace
from kgpop.workspace.shards import DOCUMENTS


def small_kb(source, target):
    settings = Settings()
    schema = {*settings.type_predicates, *settings.subclass_predicates, "http://wikiba.se/ontology#directClaim"}

    def keeps(quad):
        is_fact = isinstance(quad.object, ox.NamedNode) and quad.predicate.value not in schema
        return not is_fact or random.Random(quad.subject.value).random() < 0.1

    with gzip.open(source) as stream:
        ox.serialize((quad.triple for quad in ox.parse(stream, ox.RdfFormat.TURTLE) if keeps(quad)), target)


def masked(source, target):
    workspace = Workspace.open(source)
    snapshot = workspace.current()
    with target.open("w", encoding="utf-8") as lines:
        for shard in snapshot.shards:
            sentences = defaultdict(list)
            for row in workspace.shards.read(snapshot.stages["sentences"], shard).to_pylist():
                words = ["blah"] * len(row["words"])
                for mention in (m for m in row["mentions"] if m["form"] != "common"):
                    start, end = (offset - row["start"] for offset in mention["span"])
                    words[mention["first"] : mention["last"]] = [""] * (mention["last"] - mention["first"])
                    words[mention["first"]] = row["text"][start:end]
                sentences[row["document"]].append(" ".join(filter(None, words)))
            for document in workspace.shards.read(DOCUMENTS, shard, ["id", "title"]).to_pylist():
                if document["id"] in sentences:
                    print(json.dumps(document | {"text": " .\n\n".join(sentences[document["id"]]) + " ."}), file=lines)


if __name__ == "__main__":
    {"small-kb": small_kb, "masked": masked}[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))
