"""Find the documents whose links a change to the KB could affect, so that only they are linked again."""

import hashlib

import pyarrow as pa

from kgpop.link.entities import Entity
from kgpop.link.index import HUB_FAME, KbIndex
from kgpop.link.lexicon import Lexicon
from kgpop.link.names import fold

_TERM = "~"  # before the stems of a term
_MAX_CHANGED_NAMES = 2000  # searching for more would take longer than linking everything


def name_digests(index: KbIndex) -> pa.Table:
    """For each name's key, a hash of everything in the KB that the linker may consult for it."""

    def describe(entity: Entity) -> str:
        near = [(other.iri, other.label, other.sort, other.fame >= HUB_FAME) for other in index.neighbours(entity)]
        far = sorted((other.iri, other.label, other.sort) for other in index.containers(entity)) if near else []
        own = (entity.label, entity.description, entity.types, entity.sort, entity.nouns, entity.fame, entity.is_class)
        return _digest(repr((entity.iri, sorted(entity.class_labels), own, near, far, index.trust)))

    described = {entity: describe(entity) for entity in index.entities.values()}
    digests = (
        _digest(repr((index.commonness(key), [(described[name.entity], name.is_label, name.text) for name in names])))
        for key, names in index.names.items()
    )
    terms = index.terms
    of_terms = (
        _digest(repr((terms.bearers[key], [(described[name.entity], name.is_label, name.text) for name in names])))
        for key, names in terms.by_stems.items()
    )
    everywhere = repr(
        (index.has_dates, bool(index.chunker), terms.is_terminology)
    )  # the empty key stands for what bears on every document
    keys = ["", *index.names, *(_TERM + key for key in terms.by_stems)]
    return pa.table({"key": keys, "digest": [everywhere, *digests, *of_terms]})


def affected(documents: pa.Table, keys: list[str], lexicon: Lexicon) -> list[bool]:
    """For each document, whether it may hold one of the names with these keys, a demonym for one, or an entity's id."""
    if len(keys) > _MAX_CHANGED_NAMES or "" in keys:
        return [True] * len(documents)
    demonyms = [demonym for demonym, places in lexicon.demonyms.items() if not set(places).isdisjoint(keys)]
    names = [sorted(key.removeprefix(_TERM).split(), key=len, reverse=True) for key in (*keys, *demonyms)]
    rows = documents.select(
        [name for name in documents.column_names if name in ("title", "text", "mentions")]
    ).to_pylist()
    folded = (fold.__wrapped__(f"{row['title']} {row['text']}") for row in rows)
    texts = [f"{text} {''.join(map(lexicon.stem, text.split()))}" for text in folded]
    everything = " ".join(texts)
    names = [words for words in names if all(word in everything for word in words)]
    return [
        bool(row.get("mentions")) or any(words[0] in text and all(word in text for word in words) for words in names)
        for row, text in zip(rows, texts, strict=True)
    ]


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()
