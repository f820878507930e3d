"""The checker reads: each candidate gets further questions only while the answers so far leave it a chance."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import resources

import numpy as np
import pyarrow as pa
from scipy.special import expit

from kgpop.check.candidates import PRUNING, Candidate, Candidates, find_candidates
from kgpop.check.checker import Checker
from kgpop.check.claims import Question, about_class
from kgpop.check.relations import CheckedRelation
from kgpop.check.roles import DOUBTED, fit, is_of_another_sort, noun_to_check
from kgpop.check.wordings import swapped
from kgpop.workspace.engine import engine

FEATURES = (
    *("checker", "best_claim", "explained", "pruning"),
    *("subject_class", "object_class", "doubted", "of_another_sort"),
    *("rival_relation", "bias"),
)
_HOPELESS, _POSSIBLE = -4.5, 1.5  # log odds: of the first claim plus the pruning's, and of the best claim
_CLEAR_CLASS, _AGREEMENT = 2.0, 5.0
_CONFUSED_KINDS = ("person", "organisation", "place")


@dataclass(frozen=True)
class Calibration:
    """Weights that benchmarks/calibration.py fitted on other relations."""

    pruning: np.ndarray  # [PRUNING]
    bar: float  # the log odds, by `pruning`, that a candidate needs to be asked about
    confidence: np.ndarray  # [FEATURES]


@cache
def shipped() -> Calibration:
    stored = json.loads(resources.files("kgpop.check").joinpath("calibration.json").read_bytes())
    weights = {
        part: np.array([stored[part][name] for name in names])
        for part, names in (("pruning", PRUNING), ("confidence", FEATURES))
    }
    return Calibration(bar=stored["bar"], **weights)


@dataclass(frozen=True)
class Readings:
    """The candidates that some claim may hold of."""

    rows: list[Candidate]
    features: np.ndarray  # [rows, FEATURES]
    odds: np.ndarray  # by the shipped weights

    def own_features(self, at: int) -> dict[str, float]:
        """Those of a row for which a relation has weights of its own."""
        (head, tail), values = self.rows[at].mentions, dict(zip(FEATURES, self.features[at].tolist(), strict=True))
        marks = [
            "bias",
            f"subject:{head['sort'] or head['kind']}",
            f"object:{tail['sort'] or tail['kind']}",
            f"object:{tail['form']}",
        ]
        answers = {name: (values[name] - 3) / 3 for name in ("checker", "best_claim")}
        return dict.fromkeys(marks, 1.0) | answers | {"pruning": (values["pruning"] + 1) / 2}

    def confidences(self, relations: list[CheckedRelation]) -> np.ndarray:
        shifts = [
            sum(weights.get(name, 0.0) * value for name, value in self.own_features(at).items()) if weights else 0.0
            for at, weights in enumerate(relations[row.relation].weights for row in self.rows)
        ]
        return expit(self.odds + np.array(shifts)).round(4)


def candidates_in(
    sentences: pa.Table, relations: list[CheckedRelation], checker: Checker, bar: float | None = None
) -> Candidates:
    """Those of a table of `SENTENCES` that pass the pruning."""
    with engine(threads=1, sentences=sentences) as db:
        found, distinct, pairs = db.table("pairs", known_only=False), db.rows("distinct_sentences"), defaultdict(list)
    for input_, *pair in zip(*(found[name].to_pylist() for name in ("input", "head_at", "tail_at")), strict=True):
        pairs[input_].append(tuple(pair))
    return find_candidates(
        distinct, pairs, relations, checker, shipped().pruning, shipped().bar if bar is None else bar
    )


def read(candidates: Candidates, relations: list[CheckedRelation], checker: Checker, *, hope: float = 0) -> Readings:
    """The deputy is asked about types, each claim in turn, and the reverse of the best.

    The checker has the last word, wherever its agreement would bring the log odds to `hope`.
    """
    asker, pruning = _Asker(candidates.rows, relations, checker), candidates.features @ shipped().pruning
    doubted = np.array([asker.doubted(side) for side in (0, 1)])
    live = np.ones(len(pruning), bool)
    for side in (0, 1):
        odds = asker.class_odds(live & doubted[side], side)
        live &= ~doubted[side] | ((odds >= 0) & ~(asker.kind_odds(odds >= 0, side) > odds + 1))

    claims = [asker.claim_odds(live, 0)]
    live = claims[0] + pruning >= _HOPELESS
    for turn in range(1, max((len(relation.claims) for relation in relations), default=0)):
        claims.append(asker.claim_odds(live, turn))
        live &= np.fmax.reduce(np.array(claims)) >= _POSSIBLE
    best, lead = np.fmax.reduce(np.array(claims)), np.nan_to_num(np.array(claims), nan=-np.inf).argmax(0)
    live &= best >= _POSSIBLE
    live &= ~(asker.reverse_odds(live, lead) > best)

    pairs = [(row.sentence["input"], row.head_at, row.tail_at) for row in asker.rows]
    values = {
        "checker": np.full(len(best), _AGREEMENT),
        "best_claim": best,
        "explained": np.array([relations[row.relation].is_explained for row in asker.rows]),
        "pruning": pruning,
        "subject_class": np.nan_to_num(asker.class_odds(live, 0) - _CLEAR_CLASS).clip(-6, 0),
        "object_class": np.nan_to_num(asker.class_odds(live, 1) - _CLEAR_CLASS).clip(-6, 0),
        "doubted": doubted.sum(0),
        "of_another_sort": asker.other_sorts(),
        "rival_relation": _shortfall(best, ((input_, *sorted(pair)) for input_, *pair in pairs)),
        "bias": np.ones(len(best)),
    }
    features = np.column_stack([values[name] for name in FEATURES])
    kept = np.flatnonzero(live & (features @ shipped().confidence >= hope))
    features = features[kept]
    features[:, 0] = checker.best_odds([asker.question(at, 0, is_brief=False) for at in kept.tolist()])
    return Readings([asker.rows[at] for at in kept], features, features @ shipped().confidence)


class _Asker:
    """Each kind of question. It gives log odds for the `chosen` rows that it applies to, and NaN for others."""

    def __init__(self, rows: list[Candidate], relations: list[CheckedRelation], checker: Checker) -> None:
        self.rows, self._checker = rows, checker
        self._own = [relations[row.relation] for row in rows]

    def doubted(self, side: int) -> np.ndarray:
        return np.array(
            [
                fit(own.roles[side], row.mentions[side]) == DOUBTED
                for row, own in zip(self.rows, self._own, strict=True)
            ],
            bool,
        )

    def other_sorts(self) -> np.ndarray:
        return np.array(
            [
                sum(map(is_of_another_sort, own.roles, row.mentions, strict=True))
                for row, own in zip(self.rows, self._own, strict=True)
            ]
        )

    def question(self, at: int, turn: int, *, is_brief: bool) -> Question:
        return self.rows[at].question(self._own[at].claims[turn], is_brief=is_brief)

    def claim_odds(self, chosen: np.ndarray, turn: int) -> np.ndarray:
        """The first is asked of far more candidates than the others, and so with fewer words."""
        return self._ask(
            chosen, lambda at: self.question(at, turn, is_brief=not turn) if turn < len(self._own[at].claims) else None
        )

    def reverse_odds(self, chosen: np.ndarray, turns: np.ndarray) -> np.ndarray:
        def reverse(at: int) -> Question | None:
            own, (head, tail) = self._own[at], self.rows[at].mentions
            could_swap = (
                fit(own.subject, tail)
                and fit(own.object, head)
                and (head["kind"] == tail["kind"] or own.subject.kinds == own.object.kinds)
            )
            return (
                self.rows[at].question(swapped(own.claims[turns[at]]), is_brief=not turns[at])
                if could_swap and not own.is_symmetric
                else None
            )

        return self._ask(chosen, reverse)

    def class_odds(self, chosen: np.ndarray, side: int) -> np.ndarray:
        """That a mention is of its role's class."""
        return self._ask(
            chosen,
            lambda at: self._about(at, side, noun_to_check(self._own[at].roles[side], self.rows[at].mentions[side])),
        )

    def kind_odds(self, chosen: np.ndarray, side: int) -> np.ndarray:
        """That it is what NER took it for."""
        kinds = [row.mentions[side]["kind"] for row in self.rows]
        return self._ask(chosen, lambda at: self._about(at, side, kinds[at] * (kinds[at] in _CONFUSED_KINDS)))

    def _about(self, at: int, side: int, noun: str) -> Question | None:
        return about_class(self.rows[at].sentence["words"], self.rows[at].mentions[side], noun) if noun else None

    def _ask(self, chosen: np.ndarray, question: Callable[[int], Question | None]) -> np.ndarray:
        asked = {at: one for at in np.flatnonzero(chosen).tolist() if (one := question(at))}
        odds = np.full(len(self.rows), np.nan)
        odds[list(asked)] = self._checker.quick_odds(list(asked.values()))
        return odds


def _shortfall(odds: np.ndarray, groups: Iterable[Hashable]) -> np.ndarray:
    """How far each falls short of the best of its group."""
    numbers: dict[Hashable, int] = {}
    group = np.array([numbers.setdefault(key, len(numbers)) for key in groups], int)
    np.fmax.at(best := np.full(len(numbers), -np.inf), group, odds)
    return best[group] - odds
