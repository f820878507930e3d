"""What the linker has learned. A model folder freezes it; until there is one, the shipped weights are used."""

import json
from collections import namedtuple
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import resources
from typing import Any, Self

import numpy as np

FILE = "linker.json"


@dataclass(frozen=True)
class Linker:
    weights: dict[str, float]  # log odds, for the features in disambiguation.py
    term_shares: dict[str, float] = field(default_factory=dict)  # of each class's names, those written in lower case

    @classmethod
    def parse(cls, content: bytes) -> Self:
        return cls(**json.loads(content))

    def dump(self) -> bytes:
        return json.dumps({"weights": self.weights, "term_shares": self.term_shares}, indent=1).encode()

    @cached_property
    def w(self) -> Any:
        """The weights as attributes."""
        return self._named(self.weights.values())

    @cached_property
    def units(self) -> Any:
        """Unit vectors in their place. Odds are linear in the weights, so with these they come out as the features."""
        return self._named(np.eye(len(self.weights)))

    def _named(self, values: Any) -> Any:
        return _tuple_of(tuple(self.weights))(*values)

    def __reduce__(self) -> tuple[Any, ...]:
        return Linker, (self.weights, self.term_shares)


@cache
def _tuple_of(names: tuple[str, ...]) -> Any:
    return namedtuple("Weights", names)


@cache
def shipped() -> Linker:
    return Linker.parse(resources.files("kgpop.link").joinpath(FILE).read_bytes())
