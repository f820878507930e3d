"""The KB's entities, with what sort of thing each is."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import pyarrow as pa

from kgpop.link.lexicon import Lexicon


@dataclass(slots=True, eq=False)
class Entity:
    iri: str
    label: str
    description: str
    types: list[str]
    sort: str
    kind: str
    nouns: tuple[str, ...]  # the nouns of its types and description
    fame: int  # the bit length of its popularity
    is_class: bool
    lot: int
    class_labels: frozenset[str]  # of its types, in lower case
    objects: list[Entity] = field(default_factory=list, repr=False)  # of its facts

    @property
    def main_class(self) -> str:
        return self.types[0] if self.types else ""


class Name(NamedTuple):
    entity: Entity
    text: str
    is_label: bool


def rows_of(table: pa.Table, *columns: str) -> zip:
    return zip(*(table[column].to_pylist() for column in columns), strict=True)


def read_entities(read: Callable[[str], pa.Table], lexicon: Lexicon) -> list[Entity]:
    kb_classes = read("kb_classes")
    labels = dict(rows_of(kb_classes, "iri", "label"))
    noun_of = {iri: lexicon.head_noun(label) for iri, label in labels.items()}
    sort_of = {
        iri: next(filter(None, (lexicon.sort(labels[ancestor]) for ancestor in ancestors[:4])), "")
        for iri, ancestors in rows_of(kb_classes, "iri", "ancestors")
    }
    columns = ("iri", "label", "description", "types", "popularity", "is_class", "lot")

    @cache
    def described(types: tuple[str, ...], noun: str, own_sort: str) -> tuple[str, tuple[str, ...], frozenset[str]]:
        sorts = [sort for sort in (*map(sort_of.get, types), own_sort) if sort]
        nouns = tuple(sorted({noun for noun in (*map(noun_of.get, types), noun) if noun}))
        sort = Counter(sorts).most_common(1)[0][0] if sorts else ""
        return sort, nouns, frozenset(labels.get(iri, "").lower() for iri in types)

    entities = []
    for iri, label, description, types, popularity, is_class, lot in rows_of(read("kb_entities"), *columns):
        sort, nouns, classes = described(tuple(types), lexicon.head_noun(description), lexicon.sort(description))
        if is_class or label.islower():
            sort = sort if sort == "award" else "concept"
        kind, fame = lexicon.kind_of.get(sort, ""), popularity.bit_length()
        entities.append(Entity(iri, label, description, types, sort, kind, nouns, fame, is_class, lot, classes))
    return entities
