"""What a training file shows of its entities. It stands in for the types that a KB would give."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np

from kgpop.bagfiles.reading import Row
from kgpop.models.instances import CUES, TEXT_CUES

EntityCues = Literal["none", "names", "roles"]
type Pair = tuple[str, str]
_MIN_PAIRS = 3  # for an entity to get a vector of its own


@dataclass(frozen=True)
class Entities:
    named: list[str]  # the ids that have a vector of their own, as the paper's concatenated names do
    facts: list[tuple[str, str, str]]  # which give each entity its roles, such as the tail of "born in"

    @classmethod
    def of(cls, rows: list[Row], wanted: EntityCues) -> Self:
        pairs = Counter(entity for pair in {row.pair for row in rows} for entity in pair)
        named = sorted(entity for entity, count in pairs.items() if count >= _MIN_PAIRS and wanted != "none")
        facts = {(row.pair[0], name, row.pair[1]) for row in rows for name in row.relations if wanted == "roles"}
        return cls(named, sorted(facts))

    @property
    def count(self) -> int:
        """Of the cues, with the one that stands for nothing."""
        return 1 + len(self.named) + 3 * len(self._role_numbers)

    def cues(self, pairs: list[Pair]) -> np.ndarray:
        """[pairs, 2, CUES]. The facts between a pair's own two entities are left out, so no label shows through."""
        cues = np.zeros((len(pairs), 2, CUES), np.int64)
        for number, pair in enumerate(pairs):
            for side, (entity, other) in enumerate((pair, pair[::-1])):
                own = self._between.get((entity, other))
                roles = self._commonest(self._roles[entity] - own) if own else self._usual.get(entity, [])
                cues[number, side, : len(roles)] = roles
                cues[number, side, TEXT_CUES] = self._name_numbers.get(entity, 0)
        return cues

    def _commonest(self, roles: Counter[int]) -> list[int]:
        """A cue for each of the commonest roles, which also tells whether it is held once, a few times or often."""
        first = 1 + len(self.named)
        return [first + 3 * role + (count > 1) + (count > 5) for role, count in roles.most_common(TEXT_CUES)]

    @cached_property
    def _name_numbers(self) -> dict[str, int]:
        return {entity: number for number, entity in enumerate(self.named, 1)}

    @cached_property
    def _role_numbers(self) -> dict[tuple[str, int], int]:
        roles = sorted({(name, side) for _, name, _ in self.facts for side in (0, 1)})
        return {role: number for number, role in enumerate(roles)}

    @cached_property
    def _between(self) -> dict[Pair, Counter[int]]:
        found: dict[Pair, Counter[int]] = defaultdict(Counter)
        for head, name, tail in self.facts:
            found[head, tail][self._role_numbers[name, 0]] += 1
            found[tail, head][self._role_numbers[name, 1]] += 1
        return dict(found)

    @cached_property
    def _roles(self) -> dict[str, Counter[int]]:
        found: dict[str, Counter[int]] = defaultdict(Counter)
        for (entity, _), roles in self._between.items():
            found[entity].update(roles)
        return dict(found)

    @cached_property
    def _usual(self) -> dict[str, list[int]]:
        return {entity: self._commonest(roles) for entity, roles in self._roles.items()}
