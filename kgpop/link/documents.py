"""Link a shard of documents, and keep the sentences that mention two entities or more."""

import hashlib
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import pyarrow as pa

from kgpop.dates import DATE_IRI
from kgpop.link import assertion
from kgpop.link.anaphora import add_anaphors
from kgpop.link.dates import add_dates
from kgpop.link.disambiguation import disambiguate
from kgpop.link.index import KbIndex
from kgpop.link.minting import mint
from kgpop.link.referents import group_names
from kgpop.link.spans import find_names
from kgpop.link.text import Mention, Referent, Text
from kgpop.workspace.schemas import SENTENCES

_KB_TYPES = 3  # given to the networks for each entity
_SURELY_NEW = 0.6  # below this certainty, an unlinked name may yet be a KB entity's, so it is not minted


def find_mentions(text: Text, index: KbIndex) -> list[Mention]:
    """Return a document's mentions in order, each with its referent."""
    names = find_names(text, index)
    disambiguate(text, group_names(text, names, index), index)
    mentions = [mention for mention in add_anaphors(text, names, index.lexicon) if _is_entity(mention.referent, index)]
    return add_dates(text, mentions, english=index.lexicon.english) if index.has_dates else mentions


def link(documents: pa.Table, annotations: pa.Table, index: KbIndex, *, base_iri: str) -> pa.Table:
    """Return `SENTENCES` for tables of `DOCUMENTS` and `ANNOTATIONS` in the same order."""
    tables = [SENTENCES.empty_table()]
    for at in range(0, len(documents), 200):
        pairs = zip(documents.slice(at, 200).to_pylist(), annotations.slice(at, 200).to_pylist(), strict=True)
        rows = [row for document, found in pairs for row in _sentences(document | found, index, base_iri)]
        tables.append(pa.Table.from_pylist(rows, SENTENCES))
    return pa.concat_tables(tables)


def _is_entity(referent: Referent | None, index: KbIndex) -> bool:
    if referent is None or referent.entity:
        return referent is not None
    if referent.kind in ("concept", "language") or not referent.named_at or referent.named_at.doubtful:
        return False
    if not referent.kind and " " not in referent.name and not referent.is_topic:
        return False  # a lone capitalised word, which NER does not take for a name
    words = index.lexicon.words
    is_plain = all(word in words["titles"] or word in words["suffixes"] for word in referent.keys[0].split())
    return not is_plain and referent.keys[0] not in index.lexicon.sort_of and referent.certainty >= _SURELY_NEW


def _sentences(row: dict[str, Any], index: KbIndex, base_iri: str) -> Iterator[dict[str, Any]]:
    text = Text(row)
    mentions = find_mentions(text, index)
    entities: dict[Referent | None, dict[str, Any]] = {}
    for number, grouped in groupby(mentions, lambda mention: mention.sentence):
        inside, (first, last) = list(grouped), text.sentences[number]
        if len({mention.referent for mention in inside}) < 2 or all(mention.form == "date" for mention in inside):
            continue
        for referent in (mention.referent for mention in inside):
            if referent and referent not in entities:
                entities[referent] = _entity(referent, text, index, base_iri)
        marks: dict[str, list[Any]] = {
            "is_hedged": assertion.hedged(text, first, last, inside, index.lexicon),
            "list": assertion.lists(text, inside),
            "describes": assertion.described(text, first, inside, index.lexicon),
        }
        described = [
            _mention(mention, entities[mention.referent], text, first) | {name: marks[name][at] for name in marks}
            for at, mention in enumerate(inside)
        ]
        words = text.words[first:last]
        shown = [(m["first"], m["last"], m["entity"], m["kind"], m["cues"], m["types"]) for m in described]
        yield {
            "version": row["version"],
            "document": text.id,
            "start": text.starts[first],
            "page": bisect_right(row["pages"], text.starts[first]) if row.get("pages") else None,
            "text": text.text[text.starts[first] : text.ends[last - 1]],
            "key": _hash(" ".join(words)),
            "input": _hash(repr((words, shown, marks))),
            "words": words,
            "starts": text.starts[first:last],
            "mentions": described,
        }


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def _entity(referent: Referent, text: Text, index: KbIndex, base_iri: str) -> dict[str, Any]:
    entity = referent.entity
    if referent.kind == "date":  # every date counts as known to the KB
        known = {"entity": DATE_IRI + referent.name, "label": referent.name, "lot": 0, "types": ["kb:date"]}
        cues = ["kind:date", "sort:year" if referent.name.isdecimal() else "sort:day"]
        return known | {"kind": "date", "sort": "date", "cues": cues, "linking": 1.0}
    cues = [f"kind:{referent.kind}", f"sort:{referent.sort}", *(["topic"] if referent.is_topic else [])]
    return {
        "entity": entity.iri if entity else mint(referent, text.id, base_iri, index.lexicon),
        "label": entity.label if entity else referent.name,
        "lot": entity.lot if entity else None,
        "kind": referent.best_kind,
        "sort": (entity.sort if entity else "") or referent.sort,
        "cues": cues,
        "types": [f"kb:{entity.sort}", *entity.types[:_KB_TYPES]] if entity else [],
        "linking": referent.certainty,
    }


def _mention(mention: Mention, entity: dict[str, Any], text: Text, sentence_start: int) -> dict[str, Any]:
    named = mention.referent.named_at if mention.referent and mention.form in ("pronoun", "nominal") else None
    return entity | {
        "first": mention.first - sentence_start,
        "last": mention.last - sentence_start,
        "span": [text.starts[mention.first], text.ends[mention.last - 1]],
        "antecedent": [text.starts[named.first], text.ends[named.last - 1]] if named else None,
        "form": mention.form,
        "cues": [f"form:{mention.form}", *entity["cues"]],
        "coreference": mention.certainty,
    }
