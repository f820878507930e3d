"""Fit the linker to a KB and a sample of a corpus, with no labels.

A long, rare name with one bearer is taken to mean that bearer. Set against decoys, which share a word of the name,
such names show how much each kind of context says. That context then shows how often each kind of name means a bearer.
The shipped weights are the prior of both fits, so a small sample moves them little.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from kgpop.link.disambiguation import Context, Usage, candidates, name_odds
from kgpop.link.documents import link_names
from kgpop.link.entities import Entity
from kgpop.link.index import KbIndex
from kgpop.link.text import Referent, Text
from kgpop.link.weights import Linker

type Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]
_PRECISION = 30.0  # of the prior on each weight
_MOST_COUNTED = 500  # names, which are not independent enough for more to outweigh the prior
_PRIOR_NAMES = 5  # of each class, taken to be written as the KB's make-up suggests
_LONGEST_TERM = 4  # words


class _Choice(NamedTuple):
    """The features of one name's candidates [candidates, weights]."""

    names: np.ndarray
    contexts: np.ndarray


def fit_linker(texts: list[Text], index: KbIndex) -> Linker:
    """`index` has the weights to start from."""
    index = index.with_linker(Linker(index.linker.weights, _term_shares(texts, index)))
    start, decoys = np.array(index.linker.w), _decoys(index)
    pairs, choices = list[list[np.ndarray]](), list[_Choice]()
    for text in texts:
        _, referents, context = link_names(text, index)
        for referent in (one for one in referents if one.options and not one.name.islower() and not one.is_custom):
            pairs += _against_decoy(referent, context, decoys, index)
            choices.append(_choice(referent, context, index))
    weights = start
    if pairs:
        weights, offset = _fit_contexts(np.array(pairs), start)
        weights = _fit_names(choices, weights, offset)
    return Linker(dict(zip(index.linker.weights, weights.round(2).tolist(), strict=True)), index.linker.term_shares)


def _term_shares(texts: list[Text], index: KbIndex) -> dict[str, float]:
    """For each class, the share of its capitalised names that texts mostly write in lower case."""
    cases: Counter[str] = Counter()
    for text in texts:
        for start, end in (sentence for sentence in text.sentences if text.words[sentence[1] - 1] == "."):
            for first in (at for at in range(start + 1, end) if text.keys[at]):
                for last in range(first + 1, min(end, first + _LONGEST_TERM) + 1):
                    if (key := text.key(first, last)) in index.names and text.keys[last - 1]:
                        cases[key] += -1 if any(text.capital[first:last]) else 1
                    if key not in index.prefixes:
                        break
    seen: dict[str, list[bool]] = defaultdict(list)
    for key, balance in cases.items():
        if not any(name.text.islower() or name.text.isupper() for name in index.names[key]):
            for own in {name.entity.main_class for name in index.names[key]}:
                seen[own].append(balance > 0)
    prior = _PRIOR_NAMES * index.terms.usual_share
    return {own: round((sum(lower) + prior) / (len(lower) + _PRIOR_NAMES), 2) for own, lower in sorted(seen.items())}


def _decoys(index: KbIndex) -> dict[str, list[Entity]]:
    """Two entities, at most, for each word that starts or ends a label."""
    found: dict[str, list[Entity]] = defaultdict(list)
    for key, names in index.names.items():
        for word in {key.partition(" ")[0], key.rpartition(" ")[2]} if names[0].is_label else ():
            if len(found[word]) < 2:
                found[word].append(names[0].entity)
    return found


def _in_context(entity: Entity, referent: Referent, context: Context, index: KbIndex) -> np.ndarray:
    units = index.linker.units
    return np.asarray(context.wording(units, entity, referent) + context.coherence(units, entity, referent))


def _against_decoy(
    referent: Referent, context: Context, decoys: dict[str, list[Entity]], index: KbIndex
) -> Iterator[list[np.ndarray]]:
    key, (entity, _) = referent.keys[0], referent.options[0]
    if len(referent.options) == 1 and " " in key and key in index.names and not index.commonness(key):
        others = (other for word in key.split() for other in decoys.get(word, ()) if other is not entity)
        if decoy := next(others, None):
            yield [_in_context(one, referent, context, index) for one in (entity, decoy)]


def _choice(referent: Referent, context: Context, index: KbIndex) -> _Choice:
    usage, options = Usage.of(referent), dict(referent.options)
    found = [candidate for candidate in candidates(usage, index) if candidate[0] in options]
    names = [name_odds(index.linker.units, name, key, usage, index) for _, _, name, key in found]
    return _Choice(np.array(names), np.array([_in_context(entity, referent, context, index) for entity, *_ in found]))


def _fit_contexts(pairs: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, float]:
    """Tell bearers from decoys [pairs, 2, weights]. The offset makes a context's odds a likelihood ratio."""
    x = np.hstack([pairs.reshape(-1, len(start)), np.ones((2 * len(pairs), 1))])
    is_bearer = np.tile([1.0, 0.0], len(pairs))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = x @ weights
        return float((np.logaddexp(0, odds) - is_bearer * odds).mean()), (special.expit(odds) - is_bearer) @ x / len(x)

    fitted = _minimise(loss, np.append(start, 0), len(pairs), free=1)
    return fitted[:-1], float(fitted[-1])


def _fit_names(choices: list[_Choice], start: np.ndarray, offset: float) -> np.ndarray:
    """Maximise the likelihood of the contexts, where each name means one of its bearers, or none."""
    x, owners = (
        np.vstack([c.names for c in choices]),
        np.repeat(np.arange(len(choices)), [len(c.names) for c in choices]),
    )
    evidence = np.vstack([choice.contexts for choice in choices]) @ start

    def marginal(odds: np.ndarray) -> tuple[float, np.ndarray]:
        totals = 1 + np.bincount(owners, np.exp(odds))
        return float(np.log(totals).mean()), np.exp(odds) / totals[owners] @ x / len(choices)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        (before, expected), (after, found) = marginal(x @ weights - offset), marginal(x @ weights + evidence)
        return before - after, expected - found

    return _minimise(loss, start, len(choices))


def _minimise(loss: Loss, start: np.ndarray, count: int, *, free: int = 0) -> np.ndarray:
    """`loss` is a mean over `count` names. The last `free` weights have no prior."""
    precision = np.append(np.full(len(start) - free, _PRECISION / min(count, _MOST_COUNTED)), np.zeros(free))

    def penalised(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(weights)
        return value + float(precision @ (weights - start) ** 2) / 2, gradient + precision * (weights - start)

    return np.asarray(optimize.minimize(penalised, start, jac=True, method="L-BFGS-B").x)
