"""Fit the checker's relations to a corpus, and to whatever facts and verdicts there are. A few move it little."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy import optimize
from scipy.special import expit, logit

from kgpop.bags.relations import attach_relations
from kgpop.check.candidates import Candidate, Candidates
from kgpop.check.checker import Checker
from kgpop.check.reading import Readings, candidates_in, read, shipped
from kgpop.check.relations import CheckedRelation
from kgpop.check.wordings import swapped
from kgpop.link.schema import Role
from kgpop.workspace.engine import Engine

type Kinds = dict[tuple[str, bool], float]  # how often each kind serves, or else each class of the KB
type Labels = dict[tuple[str, int, str], str]  # the verdicts of sql/labels.sql
_QUESTIONS = pa.schema([("subject", pa.string()), ("relation", pa.int64()), ("object", pa.string())])
_SIDES = ("subject", "object")
_ENOUGH_KINDS, _FEWEST_KINDS, _COMMON_KIND = 20, 3, 0.15  # examples, and a kind's share of the commonest's
_PROBED_SENTENCES, _PROBED_CANDIDATES = 3000, 100
_TELLING = {"each": 3, "count": 240}  # see sql/telling_sentences.sql
_TRIED_ON = 30  # known facts, and as many other pairs, for each claim
_FACTS_OF_DOUBT = 4  # so many count as much as the description does, in choosing among claims
_CLEAR = 4.0  # log odds
_SPREAD, _BIAS_SPREAD = 0.5, 1.0  # of a relation's own weights, before any example


def with_kinds(db: Engine, relations: list[CheckedRelation], checker: Checker | None) -> list[CheckedRelation]:
    """Where the schema is silent, take a role's kinds from the known facts, and from what the `checker` accepts."""
    counts: dict[tuple[str, str], Kinds] = defaultdict(lambda: defaultdict(float))
    for one in db.rows("known_kinds", predicates=[relation.iri for relation in relations]):
        counts[one["predicate"], one["role"]][one["kind"], one["is_type"]] = one["uses"]

    def is_unclear(relation: CheckedRelation, side: str) -> bool:
        return getattr(relation, side).takes_anything and sum(counts[relation.iri, side].values()) < _ENOUGH_KINDS

    def settled(relation: CheckedRelation, fewest: int) -> CheckedRelation:
        subject, object_ = (_with_kinds(getattr(relation, side), counts[relation.iri, side], fewest) for side in _SIDES)
        return replace(relation, subject=subject, object=object_)

    unclear = [settled(one, _ENOUGH_KINDS) for one in relations if any(is_unclear(one, side) for side in _SIDES)]
    if unclear and checker:
        found = candidates_in(db.table("drawn_sentences", count=_PROBED_SENTENCES), unclear, checker)
        readings = read(likeliest(found, _PROBED_CANDIDATES), unclear, checker.local)
        for row, confidence in zip(readings.rows, readings.confidences(unclear), strict=True):
            for side, mention in zip(_SIDES, row.mentions, strict=True):
                if mention["kind"] not in ("", "concept"):
                    counts[unclear[row.relation].iri, side][mention["kind"], False] += confidence**2
    return [settled(relation, _FEWEST_KINDS) for relation in relations]


def likeliest(candidates: Candidates, count: int) -> Candidates:
    """Those of each relation that the pruning ranks first."""
    relation = np.array([row.relation for row in candidates.rows], int)
    order = np.lexsort((-candidates.features @ shipped().pruning, relation))
    rank = np.arange(len(order)) - np.searchsorted(relation[order], relation[order])
    return candidates.take(np.sort(order[rank < count]))


def fit_to_facts(
    db: Engine, relations: list[CheckedRelation], own_claims: set[str], checker: Checker
) -> list[CheckedRelation]:
    """Choose among each relation's claims, unless its IRI is in `own_claims`, and then fit its confidence."""
    attach_relations(db, [relation.relation for relation in relations])
    sentences = db.table("telling_sentences", **_TELLING)
    asked = {
        (input_, one["subject"], one["relation"])
        for input_, own in zip(sentences["input"].to_pylist(), sentences["asked"].to_pylist(), strict=True)
        for one in own
    }

    def labelled(relations: list[CheckedRelation], bar: float | None) -> tuple[Candidates, Labels]:
        found = candidates_in(sentences, relations, checker, bar)
        found = found.take(
            np.flatnonzero([(r.sentence["input"], r.triple[0], r.relation) in asked for r in found.rows])
        )
        db.attach(questions=pa.table([[row.triple[at] for row in found.rows] for at in range(3)], schema=_QUESTIONS))
        return found, {(row["head"], row["relation"], row["tail"]): row["verdict"] for row in db.rows("labels")}

    if not asked:
        return relations
    found, labels = labelled(relations, -np.inf)
    found = found.take(np.argsort(-found.features @ shipped().pruning, kind="stable"))
    relations = [
        _with_best_claims(
            relation, [row for row in found.rows if row.relation == number], labels, checker, relation.iri in own_claims
        )
        for number, relation in enumerate(relations)
    ]
    readings = read(labelled(relations, None)[0], relations, checker)
    iris = [relation.iri for relation in relations]
    reviewed = {
        (row["subject"], iris.index(row["predicate"]), row["object"])
        for row in db.scan("verdicts").read_all().to_pylist()
        if row["predicate"] in iris
    }
    single = db.scan("profiles").read_all()["single"].to_pylist()
    labels = {triple: label for triple, label in labels.items() if triple not in reviewed}  # see kgpop/fuse/refit.py
    return [_with_weights(one, n, readings, labels, single[n]) for n, one in enumerate(relations)]


def _with_kinds(role: Role, counts: Kinds, fewest: int) -> Role:
    if role.is_declared or sum(counts.values()) < fewest:
        return role
    common = [key for key, count in sorted(counts.items()) if count >= _COMMON_KIND * max(counts.values())]
    kinds, types = ([name for name, is_type in common if is_type == wanted] for wanted in (False, True))
    is_as_described = not set(role.kinds).isdisjoint(kinds)
    return (
        Role(role.classes, sorted({*role.kinds, *kinds})) if is_as_described and not types else Role([], kinds, types)
    )


def _with_best_claims(
    relation: CheckedRelation, rows: list[Candidate], labels: Labels, checker: Checker, is_fixed: bool
) -> CheckedRelation:
    """Put first the claim that best tells known facts from other pairs, and turn all round if the facts say so."""
    true = list({row.triple: row for row in reversed(rows) if labels.get(row.triple) == "true"}.values())[::-1]
    others = [row for row in rows if labels.get(row.triple) == "other"][:_TRIED_ON]
    relation, true = replace(relation, facts=len(true)), sorted(true, key=lambda row: row.sentence["input"])[:_TRIED_ON]
    if not true or is_fixed:
        return relation

    def mean_odds(claim: str, chosen: list[Candidate]) -> float:
        return float(checker.quick_odds([row.question(claim) for row in chosen]).clip(-_CLEAR, _CLEAR).sum()) / (
            len(chosen) + _FACTS_OF_DOUBT
        )

    claims = relation.claims
    if (
        not relation.is_symmetric
        and mean_odds(swapped(claims[0]), true) > max(mean_odds(c, true) for c in claims) + 1.5
    ):
        claims = list(map(swapped, claims))  # and so the description's nouns are of the other side
        subject, object_ = (role if role.is_declared else replace(role, classes=[]) for role in relation.roles)
        relation = replace(relation, subject=subject, object=object_)
    merits = {
        claim: mean_odds(claim, true) - mean_odds(claim, others) / 2 - 0.5 * bool(n) for n, claim in enumerate(claims)
    }
    kept = [claim for claim in claims if merits[claim] >= max(merits.values()) - 3]
    return replace(relation, claims=sorted(kept, key=lambda claim: -merits[claim]))


def _with_weights(
    relation: CheckedRelation, number: int, readings: Readings, labels: Labels, single: float
) -> CheckedRelation:
    """Absent is not false: the KB has a stated fact only with some chance, and an unstated one with another.

    Both chances are fitted with the weights, as Elkan and Noto (2008) fit the first.
    """
    rows = [
        at
        for at, row in enumerate(readings.rows)
        if row.relation == number and labels.get(row.triple) in ("true", "other")
    ]
    if not rows:
        return relation
    features = list(map(readings.own_features, rows))
    names = sorted({name for own in features for name in own})
    x = np.array([[own.get(name, 0.0) for name in names] for own in features])
    triples = [readings.rows[at].triple for at in rows]
    is_true = np.array([labels[triple] == "true" for triple in triples])
    repeats = Counter(triples)
    shares = np.array([1 / repeats[triple] for triple in triples])
    centre = np.array([*np.zeros(len(names)), logit(0.05 + 0.75 * single**2), logit(0.05)])
    spread = np.array([*(_BIAS_SPREAD if name == "bias" else _SPREAD for name in names), 1.0, 1.5])

    def loss(flat: np.ndarray) -> float:
        stated = expit(readings.odds[rows] + x @ flat[:-2])
        known = expit(flat[-2]) * stated + expit(flat[-1]) * (1 - stated)
        likelihood = np.log(np.where(is_true, known, 1 - known) + 1e-9)
        return float((((flat - centre) / spread) ** 2).sum() / 2 - shares @ likelihood)

    fitted = optimize.minimize(loss, centre, method="L-BFGS-B").x[:-2].round(3).tolist()
    return replace(relation, weights=dict(zip(names, fitted, strict=True)))
