"""Link a shard of documents, and keep the sentences that mention two entities or more."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import batched, groupby
from typing import Any

import pyarrow as pa

from kgpop.dates import DATE_IRI
from kgpop.link.abbreviations import find_abbreviations
from kgpop.link.dates import add_dates
from kgpop.link.disambiguation import Context, disambiguate
from kgpop.link.english import assertion
from kgpop.link.english.anaphora import add_anaphors
from kgpop.link.english.names import find_names
from kgpop.link.index import KbIndex
from kgpop.link.mends import Link, mended
from kgpop.link.minting import Minting
from kgpop.link.phrases import Chunker, add_phrases
from kgpop.link.referents import group_names
from kgpop.link.text import Mention, Referent, Text
from kgpop.titles import IN_TITLE
from kgpop.workspace.schemas import MENTIONS, SENTENCES

_BATCH = 200  # documents
_EXPORTED_FORMS = frozendict(short="name", acronym="name", common="name")
_KB_TYPES = 3  # given to the networks for each entity
_SURELY_NEW = 0.35  # below this certainty, an unlinked name may yet be a KB entity's, so it is not minted


def link_names(text: Text, index: KbIndex) -> tuple[list[Mention], list[Referent], Context]:
    """The linker's three steps: find the mentions, group them within the document, and link each group."""
    abbreviations = find_abbreviations(text)
    names = find_names(text, index, abbreviations)
    referents = group_names(text, names, index, abbreviations)
    return names, referents, disambiguate(text, referents, index)


def find_mentions(text: Text, index: KbIndex) -> list[Mention]:
    """Return a document's mentions in order, each with its referent."""
    names, referents, _ = link_names(text, index)
    entities = {referent for referent in referents if _is_entity(referent, index)}
    names = [mention for mention in names if mention.referent in entities or mention.form != "common"]
    mentions = [mention for mention in add_anaphors(text, names, index.lexicon) if mention.referent in entities]
    return add_dates(text, mentions, english=index.lexicon.english) if index.has_dates else mentions


def texts_of(documents: pa.Table, annotations: pa.Table) -> Iterator[tuple[dict[str, Any], Text]]:
    """Each row of `DOCUMENTS` with its `Text`, given `ANNOTATIONS` in the same order."""
    for at in range(0, len(documents), _BATCH):
        pairs = zip(documents.slice(at, _BATCH).to_pylist(), annotations.slice(at, _BATCH).to_pylist(), strict=True)
        yield from ((document, Text(document | found)) for document, found in pairs)


def link(
    documents: pa.Table, annotations: pa.Table, index: KbIndex, minting: Minting, links: Sequence[Link] = ()
) -> pa.Table:
    """Return `SENTENCES` for tables of `DOCUMENTS` and `ANNOTATIONS` in the same order."""
    rows = (
        row
        for document, text in texts_of(documents, annotations)
        for row in _sentences(document, text, _mentions(text, index, minting, links, index.chunker), index, minting)
    )
    tables = (pa.Table.from_pylist(list(batch), SENTENCES) for batch in batched(rows, 1000, strict=False))
    return pa.concat_tables([SENTENCES.empty_table(), *tables])


def described_mentions(
    text: Text, index: KbIndex, minting: Minting, links: Sequence[Link], chunker: Chunker | None = None
) -> Iterator[tuple[Mention, dict[str, Any]]]:
    """Each mention, whether or not its sentence has another, with what `SENTENCES` says of its entity."""
    mentions = _mentions(text, index, minting, links, chunker)
    return ((mention, _entity(mention.referent, text, index, minting)) for mention in mentions if mention.referent)


def list_mentions(
    documents: pa.Table, annotations: pa.Table, index: KbIndex, minting: Minting, links: Sequence[Link] = ()
) -> pa.Table:
    """Return `MENTIONS`: all that refer to an entity."""
    rows = []
    for _, text in texts_of(documents, annotations):
        for mention, entity in described_mentions(text, index, minting, links):
            if mention.form == "date" or not entity["is_wanted"]:
                continue
            start, end = text.span(mention.first, mention.last)
            shift = IN_TITLE if start < 0 else 0
            own = {
                "document": text.id,
                "start": start - shift,
                "end": end - shift,
                "field": "title" if shift else None,
                "text": text.written(mention.first, mention.last),
                "form": _EXPORTED_FORMS.get(mention.form, mention.form),
                "in_kb": entity["lot"] is not None,
            }
            rows.append(entity | own)
    return pa.Table.from_pylist(rows, MENTIONS)


def _mentions(
    text: Text, index: KbIndex, minting: Minting, links: Sequence[Link], chunker: Chunker | None
) -> list[Mention]:
    mentions = find_mentions(text, index)
    mentions = add_phrases(text, mentions, chunker) if chunker else mentions
    return mended(text, mentions, links, index, lambda referent: _entity(referent, text, index, minting)["entity"])


def _is_entity(referent: Referent, index: KbIndex) -> bool:
    if referent.entity or referent.is_custom:
        return True
    if referent.kind in ("concept", "language") or not referent.named_at or referent.named_at.doubtful:
        return False
    if referent.only_in_headlines and not referent.is_topic:
        return False
    if not referent.kind and " " not in referent.name and not referent.name[-3:].islower() and not referent.is_topic:
        return False  # an acronym or a symbol that neither NER nor the text explains
    words = index.lexicon.words
    parts, head = referent.keys[0].split(), re.split(" (?:of|for) ", referent.keys[0])[0].rpartition(" ")[2]
    is_plain = (
        all(word in words["titles"] or word in words["suffixes"] for word in parts) or "".join(parts) in words["legal"]
    )
    is_plain |= head in words["posts"] and referent.kind != "work" and not referent.is_topic  # "Managing Director"
    return not is_plain and referent.keys[0] not in index.lexicon.sort_of and referent.certainty >= _SURELY_NEW


def _sentences(
    row: dict[str, Any], text: Text, mentions: list[Mention], index: KbIndex, minting: Minting
) -> Iterator[dict[str, Any]]:
    entities: dict[Referent | None, dict[str, Any]] = {}
    for number, grouped in groupby(mentions, lambda mention: mention.sentence):
        inside, (first, last) = list(grouped), text.sentences[number]
        if len({mention.referent for mention in inside}) < 2 or all(mention.form == "date" for mention in inside):
            continue
        for referent in (mention.referent for mention in inside):
            if referent and referent not in entities:
                entity = entities[referent] = _entity(referent, text, index, minting)
                entity["shown"] = _hash(
                    repr([entity[name] for name in ("entity", "label", "kind", "sort", "cues", "types", "is_wanted")])
                )
        lists = assertion.lists(text, inside)
        marks = (
            assertion.hedged(text, first, last, inside, index.lexicon),
            lists,
            assertion.described(text, first, inside, index.lexicon),
            assertion.unrelated(text, inside, lists),
        )
        described = [
            _mention(mention, entities[mention.referent], text, first, *own)
            for mention, *own in zip(inside, *marks, strict=True)
        ]
        words = text.words[first:last]
        shown = [(m.first, m.last, m.form, entities[m.referent]["shown"]) for m in inside]
        yield {
            "version": row["version"],
            "document": text.id,
            "start": (start := text.layout.stored(text.starts[first])),
            "page": bisect_right(row["pages"], start) or None if row.get("pages") else None,
            "text": (written := text.written(first, last)),
            "key": _hash(" ".join(words)),
            "input": _hash(repr((written.split(), shown, marks))),
            "words": words,
            "starts": [at + shift for at in text.starts[first:last]]
            if (shift := start - text.starts[first])
            else text.starts[first:last],
            "mentions": described,
        }


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def _entity(referent: Referent, text: Text, index: KbIndex, minting: Minting) -> dict[str, Any]:
    entity = referent.entity
    if referent.kind == "date":  # every date counts as known to the KB
        known = {"entity": DATE_IRI + referent.name, "label": referent.name, "lot": 0, "types": ["kb:date"]}
        cues = ["kind:date", "sort:year" if referent.name.isdecimal() else "sort:day"]
        return known | {"kind": "date", "sort": "date", "cues": cues, "linking": 1.0, "is_wanted": True}
    cues = [f"kind:{referent.kind}", f"sort:{referent.sort}", *(["topic"] if referent.is_topic else [])]
    return {
        "entity": entity.iri if entity else referent.iri or minting.iri(referent, text.id, index.lexicon),
        "is_wanted": bool(entity or referent.iri) or minting.allows(referent),
        "label": entity.label if entity else referent.name,
        "lot": entity.lot if entity else None,
        "kind": referent.best_kind,
        "sort": referent.best_sort,
        "cues": cues,
        "types": [f"kb:{entity.sort}", *entity.types[:_KB_TYPES]] if entity else [],
        "linking": referent.certainty,
    }


def _mention(mention: Mention, entity: dict[str, Any], text: Text, sentence_start: int, *marks: Any) -> dict[str, Any]:
    is_hedged, list_, describes, unrelated = marks
    named = mention.referent.named_at if mention.referent and mention.form in ("pronoun", "nominal") else None
    return entity | {
        "first": mention.first - sentence_start,
        "last": mention.last - sentence_start,
        "span": text.span(mention.first, mention.last),
        "antecedent": text.span(named.first, named.last) if named else None,
        "form": mention.form,
        "cues": [f"form:{mention.form}", *entity["cues"]],
        "coreference": mention.certainty,
        "is_hedged": is_hedged,
        "list": list_,
        "describes": describes,
        "unrelated": unrelated,
    }
