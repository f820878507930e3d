"""The KB in memory, arranged for linking."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import cache, cached_property
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from kgpop.dates import DATE_IRI
from kgpop.link.entities import Entity, Name, read_entities, rows_of
from kgpop.link.lexicon import Lexicon
from kgpop.link.names import name_key, split_qualifier
from kgpop.link.phrases import Chunker
from kgpop.link.schema import Description
from kgpop.link.terms import Terms
from kgpop.link.weights import Linker

HUB_FAME = 8  # sharing a fact with an entity this famous shows little
_LOCAL = re.compile(r"[^/#:]+$")
_DIGIT_THEN_LETTER = re.compile(r"^\d+(?=[a-z])")
_CONTAINERS = frozenset({"country", "region", "district"})


class KbIndex:
    """Entities by name."""

    def __init__(
        self,
        read: Callable[[str], pa.Table],
        lexicon: Lexicon,
        linker: Linker,
        schema: Sequence[Description] = (),
        chunker: Chunker | None = None,
    ) -> None:
        self.lexicon = lexicon
        self._hidden_lots: frozenset[int] = frozenset()
        self.entities = {entity.iri: entity for entity in read_entities(read, lexicon)}
        self.names: dict[str, list[Name]] = {}
        self.prefixes: set[str] = set()  # the names' first words, first two words, and so on
        for iri, text, is_label in rows_of(read("kb_names"), "iri", "name", "is_label"):
            if (entity := self.entities.get(iri)) and (is_label or not _only_describes(text, entity)):
                self._add(Name(entity, split_qualifier(text)[0], is_label))
                if is_label and ", " in text and entity.kind == "place":
                    self._add(Name(entity, text.partition(", ")[0], is_label))  # "Wareham, Dorset"
                elif entity.kind in ("person", "organisation") and (bare := lexicon.bare(text, entity.kind)) != text:
                    self._add(Name(entity, bare, False))
        self._word_uses = Counter(word for key in self.names for word in key.split())
        facts = read("kb_facts")
        roles = [role for relation in schema for role in (relation.subject, relation.object)]
        self.has_dates = any("date" in role.kinds for role in roles) or bool(
            pc.any(pc.starts_with(facts["object"], DATE_IRI)).as_py()
        )
        self.chunker = chunker if lexicon.english and any(role.is_open for role in roles) else None
        for subject, value in rows_of(facts, "subject", "object"):
            if subject in self.entities and value in self.entities:
                self.entities[subject].objects.append(self.entities[value])
        # The smaller the KB, the less often one of its names turns up in a text by accident.
        self.trust = min(2.0, max(0.0, 5.0 - math.floor(math.log10(len(self.entities) + 1))))
        self.commonness, self.bearer_fame = cache(self._commonness), cache(self._bearer_fame)
        self._adopt(linker)

    def with_linker(self, linker: Linker) -> KbIndex:
        other = copy(self)
        other._adopt(linker)
        return other

    def _adopt(self, linker: Linker) -> None:
        self.linker = linker
        vars(self).pop("terms", None)
        self.possible_terms: dict[str, bool] = {}  # what has been found of each key that matched a term,
        self.possible_names: dict[str, bool] = {}  # and of each spelling that matched a name

    @cached_property
    def terms(self) -> Terms:
        return Terms((name for names in self.names.values() for name in names), self.lexicon, self.linker.term_shares)

    def terms_like(self, key: str) -> list[Name]:
        return self.terms.by_stems.get(self.lexicon.stems(key), [])

    def identified(self, id_: str) -> Entity | None:
        """The entity with this IRI, or the only one whose IRI ends in an id such as D007022 or MESH:D007022."""
        ends = (_LOCAL.search(id_.replace(":", "_")), _LOCAL.search(id_))
        return self.entities.get(id_) or next(filter(None, (self._by_local.get(end[0]) for end in ends if end)), None)

    @cached_property
    def _by_local(self) -> dict[str, Entity | None]:
        found: dict[str, Entity | None] = {}
        for iri, entity in self.entities.items():
            if end := _LOCAL.search(iri):
                found[end[0]] = None if end[0] in found else entity
        return found

    @contextmanager
    def hiding(self, lots: list[int]) -> Iterator[Self]:
        """Link as if the KB lacked the facts of the subjects in these lots."""
        self._hidden_lots = frozenset(lots)
        try:
            yield self
        finally:
            self._hidden_lots = frozenset()

    def _bearer_fame(self, key: str) -> int:
        """That of the most famous entity whose label has this key, or -1."""
        return max((name.entity.fame for name in self.names.get(key, ()) if name.is_label), default=-1)

    def _commonness(self, key: str) -> int:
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
        if key[0].isdigit() and name.is_label and (split := _DIGIT_THEN_LETTER.sub(r"\g<0> ", key)) != key:
            self._file(split, name)  # the tokenizer takes "3M" for a number and its unit
        self._file(key, name)

    def _file(self, key: str, name: Name) -> None:
        self.names.setdefault(key, []).append(name)
        while (key := key.rpartition(" ")[0]) and key not in self.prefixes:
            self.prefixes.add(key)


def _only_describes(alias: str, entity: Entity) -> bool:
    """Whether an alias is a piece of the description, such as "Ohio" for a "county in Ohio", and so names nothing."""
    return alias in entity.description and set(alias.split()).isdisjoint(entity.label.replace(",", "").split())
