"""The KB in memory, arranged for linking."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import pyarrow as pa
import pyarrow.compute as pc

from kgpop.dates import DATE_IRI
from kgpop.link.lexicon import Lexicon
from kgpop.link.names import name_key, split_qualifier

HUB_FAME = 8  # sharing a fact with an entity this famous shows little
_CONTAINERS = frozenset({"country", "region", "district"})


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
    objects: list[Entity] = field(default_factory=list, repr=False)  # of its facts


class Name(NamedTuple):
    entity: Entity
    text: str
    is_label: bool


class KbIndex:
    """Entities by name."""

    def __init__(self, read: Callable[[str], pa.Table], lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._hidden_lots: frozenset[int] = frozenset()
        self.entities = {entity.iri: entity for entity in _entities(read, lexicon)}
        self.names: dict[str, list[Name]] = {}
        self.prefixes: set[str] = set()  # the names' first words, first two words, and so on
        for iri, text, is_label in _rows(read("kb_names"), "iri", "name", "is_label"):
            if (entity := self.entities.get(iri)) and (is_label or not _only_describes(text, entity)):
                self._add(Name(entity, split_qualifier(text)[0], is_label))
                if is_label and ", " in text and entity.kind == "place":
                    self._add(Name(entity, text.partition(", ")[0], is_label))  # "Wareham, Dorset"
        self._word_uses = Counter(word for key in self.names for word in key.split())
        facts = read("kb_facts")
        self.has_dates = bool(pc.any(pc.starts_with(facts["object"], DATE_IRI)).as_py())
        for subject, value in _rows(facts, "subject", "object"):
            if subject in self.entities and value in self.entities:
                self.entities[subject].objects.append(self.entities[value])
        # The smaller the KB, the less often one of its names turns up in a text by accident.
        self.trust = min(2.0, max(0.0, 5.0 - math.floor(math.log10(len(self.entities) + 1))))

    @contextmanager
    def hiding(self, lots: list[int]) -> Iterator[Self]:
        """Link as if the KB lacked the facts of the subjects in these lots."""
        self._hidden_lots = frozenset(lots)
        try:
            yield self
        finally:
            self._hidden_lots = frozenset()

    def commonness(self, key: str) -> int:
        """0 for a name with a word that few other names have, such as "Vimeo", up to 2 for one such as "Lincoln"."""
        uses = min(map(self._word_uses.__getitem__, key.split()))
        return (uses > 4) + (uses > 15)

    def neighbours(self, entity: Entity) -> list[Entity]:
        return [] if entity.lot in self._hidden_lots else entity.objects

    def containers(self, entity: Entity) -> set[Entity]:
        """The larger places that an entity's facts lead to in two steps."""
        if entity.sort == "country":
            return set()
        near = {other for other in self.neighbours(entity) if other.sort in _CONTAINERS and other.sort != entity.sort}
        steps = (far for other in near if other.sort != "country" for far in self.neighbours(other))
        return near | {far for far in steps if far.sort in _CONTAINERS}

    def _add(self, name: Name) -> None:
        if not (key := name_key(name.text)):
            return
        self.names.setdefault(key, []).append(name)
        while (key := key.rpartition(" ")[0]) and key not in self.prefixes:
            self.prefixes.add(key)


def _only_describes(alias: str, entity: Entity) -> bool:
    """Whether an alias is a piece of the description, such as "Ohio" for a "county in Ohio", and so names nothing."""
    return alias in entity.description and set(alias.split()).isdisjoint(entity.label.replace(",", "").split())


def _rows(table: pa.Table, *columns: str) -> zip:
    return zip(*(table[column].to_pylist() for column in columns), strict=True)


def _entities(read: Callable[[str], pa.Table], lexicon: Lexicon) -> list[Entity]:
    labels = dict(_rows(read("kb_classes"), "iri", "label"))
    noun_of = {iri: lexicon.head_noun(label) for iri, label in labels.items()}
    sort_of = {
        iri: next(filter(None, (lexicon.sort(labels[ancestor]) for ancestor in ancestors[:4])), "")
        for iri, ancestors in _rows(read("kb_classes"), "iri", "ancestors")
    }
    columns = ("iri", "label", "description", "types", "popularity", "is_class", "lot")
    entities = []
    for iri, label, description, types, popularity, is_class, lot in _rows(read("kb_entities"), *columns):
        sorts = [sort for sort in (*map(sort_of.get, types), lexicon.sort(description)) if sort]
        sort = Counter(sorts).most_common(1)[0][0] if len(sorts) > 1 else "".join(sorts)
        if is_class or label.islower():
            sort = sort if sort == "award" else "concept"
        nouns = tuple(sorted({noun for noun in (*map(noun_of.get, types), lexicon.head_noun(description)) if noun}))
        kind = lexicon.kind_of.get(sort, "")
        entities.append(
            Entity(iri, label, description, types, sort, kind, nouns, popularity.bit_length(), is_class, lot)
        )
    return entities
