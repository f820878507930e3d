"""What the reader learns from. The KB says what is true, and the checker corrects that to what is stated."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from kgpop.bags.examples import Examples
from kgpop.bags.sentences import Sentences

_STATED, _NOT_STATED = 0.7, 0.2  # by the checker; between them it has no say
_CONTRADICTED = 0.9  # a denial this strong outweighs the checker
_FULL_WEIGHT_INSTANCES = 4  # a larger bag's instances share this much weight, so that hub pairs do not rule
_UNREAD = 0.3  # the weight against a relation that IKSA does not read in a pair with a new entity


@dataclass(frozen=True)
class Lessons:
    pairs: np.ndarray  # [n, 2] numbers of mentions
    bags: np.ndarray  # [n]
    targets: np.ndarray  # [n, relations] bool
    weights: np.ndarray  # [n, relations]
    shares: np.ndarray  # [n] of each pair in its bag's weight

    @classmethod
    def of(cls, examples: Examples, stated: np.ndarray) -> Self:
        """`stated` [instances, relations] marks the labels to learn. A bag's other labels count neither way."""
        bags = examples.bags
        bag = np.repeat(np.arange(len(bags)), bags.sizes)
        shares = np.minimum(1, _FULL_WEIGHT_INSTANCES / bags.sizes).astype(np.float32)[bag]
        return cls(examples.pairs, bag, stated, np.maximum(bags.denials[bag], stated), shares)

    def corrected(self, checked: pa.Table, sentences: Sentences) -> Self:
        """Apply rows of sql/lesson_candidates.sql, with the `entailment` of those that were asked.

        A pair with a new entity joins the lessons if it was asked about.
        """
        relation, is_true, entailment = (checked[name].to_numpy() for name in ("relation", "is_true", "entailment"))
        is_asked, pairs = ~np.isnan(entailment), sentences.mentions_of(checked)
        width = len(sentences.spans)
        known, codes = self.pairs @ [width, 1], pairs @ [width, 1]
        new = np.setdiff1d(codes[is_asked], known)
        grown = self._with_pairs(np.stack(np.divmod(new, width), 1))
        held = np.concatenate([known, new])
        order = np.argsort(held)
        row = order[np.searchsorted(held, codes, sorter=order).clip(max=len(held) - 1)]
        is_held, before = held[row] == codes, grown.weights[row, relation]

        # A true pair that was not asked about counts as far as its relation's true pairs tend to be stated.
        count, is_stated = self.targets.shape[1], entailment >= _STATED
        asked, passed = (np.bincount(relation[is_true & which], minlength=count) for which in (is_asked, is_stated))
        trust = (passed / np.maximum(asked, 1))[relation] ** 2
        is_denied = ~is_true & (row < len(known)) & (before > 0.6)
        is_stated &= ~(is_denied & (before >= _CONTRADICTED))
        unsettled = np.where(is_true, before * trust * ~is_asked, before * is_denied)
        weights = np.where(is_stated | (entailment <= _NOT_STATED), 1, unsettled)
        at = row[is_held], relation[is_held]
        grown.targets[at] = np.where(is_asked, is_stated, grown.targets[row, relation])[is_held]
        grown.weights[at] = weights[is_held]
        return grown

    def _with_pairs(self, pairs: np.ndarray) -> Self:
        shape = len(pairs), self.targets.shape[1]
        more = (
            pairs,
            self.bags.max() + 1 + np.arange(len(pairs)),
            np.zeros(shape, bool),
            np.full(shape, _UNREAD, np.float32),
            np.ones(len(pairs), np.float32),
        )
        return type(self)(*map(np.concatenate, zip(vars(self).values(), more, strict=True)))
