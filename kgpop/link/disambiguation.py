"""Choose each referent's KB entity, or none.

Each candidate gets log odds against "not in the KB": first from its name, fame, sort and description, then from how
it coheres with the other referents' choices in the KB's graph.
"""

import math
import re
from functools import lru_cache
from operator import itemgetter

from kgpop.link.index import HUB_FAME, Entity, KbIndex, Name
from kgpop.link.names import fold
from kgpop.link.text import Referent, Text

_CANDIDATES = 6
_ROLES = frozenset({"profession", "occupation", "position"})
_NAMED_BY_ADJECTIVES = frozenset({"concept", "party", "country", "region", "continent", "team", ""})
_TERM_LETTERS = 8
_YEAR = re.compile(r"1[0-9]{3}|20[0-9]{2}")
_PLACE_SIZES = {"settlement": 0, "district": 1, "region": 2, "country": 3, "continent": 4}
# Kinds that NER, or the wording, often takes for each other.
_CONFUSED = {frozenset(pair) for pair in [("place", "organisation"), ("work", "product"), ("organisation", "event")]}


def disambiguate(text: Text, referents: list[Referent], index: KbIndex) -> None:
    """Set each referent's `entity` and `certainty`."""
    vocabulary = set(" ".join(text.keys).split()) | set(fold(text.title).split())
    referents = [referent for referent in referents if not index.names.keys().isdisjoint(referent.keys)]
    for referent in referents:
        referent.options = _options(referent, vocabulary, index)
        _choose(referent, referent.options)
    chosen = {referent.entity for referent in referents if referent.entity}
    pointed_at = set[Entity]().union(*map(index.neighbours, chosen))
    for referent in reversed(referents):  # a place is settled before the smaller one that it qualifies
        scored = [
            (entity, score + _coherence(entity, chosen, pointed_at, index) + _containment(entity, referent, index))
            for entity, score in referent.options
        ]
        _choose(referent, scored)


def _choose(referent: Referent, scored: list[tuple[Entity, float]]) -> None:
    entity, score = max(scored, key=itemgetter(1))
    referent.entity = entity if score > 0 else None
    referent.certainty = math.exp(max(score, 0)) / (1 + sum(math.exp(odds) for _, odds in scored))


def _options(referent: Referent, vocabulary: set[str], index: KbIndex) -> list[tuple[Entity, float]]:
    best: dict[Entity, float] = {}
    for key in referent.keys:
        names = index.names.get(key, ())
        bearer_fame = max((name.entity.fame for name in names if name.is_label), default=-1)
        for name in names:
            score = _name_odds(name, key, referent, index) + _sort_odds(name.entity, referent)
            if not name.is_label and bearer_fame >= 0:  # the name is another entity's own
                score -= 3.0 if bearer_fame > name.entity.fame + 2 else 0.8
            best[name.entity] = max(score, best.get(name.entity, score))
    scored = []
    for entity in sorted(best, key=lambda entity: (-best[entity], entity.iri))[: 4 * _CANDIDATES]:
        odds = index.trust + best[entity] + _description_odds(entity, referent, vocabulary, index)
        scored.append((entity, odds + _qualifier_odds(entity, referent, vocabulary, index)))
    return sorted(scored, key=itemgetter(1), reverse=True)[:_CANDIDATES]


def _name_odds(name: Name, key: str, referent: Referent, index: KbIndex) -> float:
    entity, words = name.entity, key.count(" ") + 1
    if referent.name.islower() != name.text.islower():
        return -10.0
    if referent.name.islower():
        return _common_noun_odds(name, key, index) - bool(referent.named_at and referent.named_at.doubtful)
    odds = 0.55 * entity.fame + (1.0 if name.is_label else 0.4, 1.6, 2.0)[min(words, 3) - 1]
    odds -= index.commonness(key) * (1.25, 0.4, 0.0)[min(words, 3) - 1]
    if not name.is_label:
        odds -= 0.6 if words > 1 else 1.6
    if words == 1 and " " in entity.label and entity.kind in ("person", "work", "") and not name.text.isupper():
        odds -= 2.0  # a bare surname, or one word of a title
    if not name.is_label and name.text.isascii() and not referent.name.isascii():
        odds -= 0.6 * entity.fame  # writers drop accents, but do not add them: "América" is a club
    if words == 1 and not (entity.kind or entity.description):
        odds -= 1.5  # nothing could show the link to be wrong
    if words == 1 and name.text.isupper() and name.text.isalpha() and not name.is_label:
        odds -= 1.0 + (entity.fame < 4) if entity.fame < HUB_FAME else 0.0  # most acronyms have many readings
    if name.text.isupper() and not name.text.replace(" ", "").isalpha() and key.isalnum():
        odds += 1.5  # one with a digit has few
    if referent.named_at and referent.named_at.label == "NORP" and entity.sort not in _NAMED_BY_ADJECTIVES:
        odds -= 3.0
    if words > 1 and index.lexicon.is_generic(key):
        odds -= 1.0
    if name.text.isupper() != referent.name.isupper() and len(key) < 6:
        odds -= 3.0
    if name.text.startswith("The ") and entity.kind == "work" and referent.kind != "work":
        odds -= 2.0
    if referent.named_at and referent.named_at.doubtful:
        odds -= 2.5
    return odds


def _common_noun_odds(name: Name, key: str, index: KbIndex) -> float:
    """Most short words have other senses, unless the KB has a use for this one. Long ones are terms."""
    entity, is_phrase = name.entity, " " in key
    if not name.is_label and not is_phrase and " " in entity.label:
        return -10.0  # not every "producer" is a film producer
    is_role = not _ROLES.isdisjoint(entity.nouns) and index.lexicon.sort(key) == "person"
    return (
        0.45 * min(entity.fame, 6)
        + (-0.3 if is_phrase else -0.7 if len(key) >= _TERM_LETTERS else -1.3)
        + 2.5 * is_role
        - 1.2 * (not name.is_label)
        - 0.4 * entity.is_class
        - 1.0 * (not entity.types and not entity.is_class and not is_phrase)
        - 3.0 * ("rank" in entity.nouns or key in index.lexicon.words["compass"])
    )


def _sort_odds(entity: Entity, referent: Referent) -> float:
    if referent.sort == "concept":
        return 0.0
    if not entity.kind or not referent.kind:
        return 0.3 if entity.kind not in ("work", "concept") else -1.0
    if entity.kind != referent.kind:
        if entity.sort in ("software", "text") and referent.kind == "organisation":
            return 0.5  # a website or a newspaper is its company too
        if frozenset((entity.kind, referent.kind)) in _CONFUSED:
            return -2.0 if referent.firm else -0.8
        if not referent.firm:  # NER guesses at a lone word
            return -2.5 if (entity.kind, referent.kind) == ("work", "place") else -1.5 if " " in referent.name else -0.6
        return -5.0
    if not referent.sort or referent.kind == "person":
        return 1.0
    if entity.sort == referent.sort:
        return 1.5
    return -2.5 if referent.firm and entity.kind in ("work", "place") and not _alike(entity, referent) else 0.0


def _alike(entity: Entity, referent: Referent) -> bool:
    sizes = [_PLACE_SIZES.get(sort) for sort in (entity.sort, referent.sort)]
    return referent.noun in entity.nouns or set(sizes) in ({0, 1}, {1, 2}, {3, 4}) or entity.fame >= HUB_FAME


@lru_cache(maxsize=1 << 16)
def _described_by(description: str, label: str, stop_words: frozenset[str]) -> frozenset[str]:
    return frozenset(fold.__wrapped__(description).split()) - stop_words - set(fold(label).split())


def _description_odds(entity: Entity, referent: Referent, vocabulary: set[str], index: KbIndex) -> float:
    """A document about an entity repeats most of its description. One that only mentions it may repeat some."""
    words = _described_by(entity.description, entity.label, index.lexicon.words["function"])
    words = words.difference(referent.keys[0].split())
    if not words or referent.sort == "concept":
        return 0.0
    share = len(words & vocabulary) / len(words)
    if not referent.is_topic:
        return 1.8 * share - 0.4
    years = set(filter(_YEAR.fullmatch, words))
    stated = set(_YEAR.findall(referent.qualifier)) or vocabulary
    return 5.0 * share - 2.0 - (4.0 if years and not years & stated else 0.0)


def _qualifier_odds(entity: Entity, referent: Referent, vocabulary: set[str], index: KbIndex) -> float:
    """A title such as "Don Johnson (baseball)" says that the name has several bearers, so fame alone shows nothing."""
    lexicon, qualifier = index.lexicon, fold(referent.qualifier)
    if not qualifier or (referent.qualifier.isupper() and len(qualifier) < 4):  # "Richmond, VA"
        return 0.0
    described = _described_by(entity.description, entity.label, lexicon.words["function"])
    places = {word for place in (entity, *index.containers(entity)) for word in fold(place.label).split()}
    stems = {
        word[:5] for word in qualifier.split() if word not in lexicon.words["function"] and word not in lexicon.demonyms
    }
    if any(word[:5] in stems for word in described | places - set(referent.keys[0].split())):
        return 0.0
    if any(noun[:5] in stems for noun in entity.nouns):
        return 0.0 if described else -2.0
    telling = {word for word in described if word not in lexicon.demonyms and not lexicon.is_generic(word)}
    telling |= set(entity.nouns) - {"human"} if entity.kind == "person" else set()
    if not telling:
        return -4.0
    if entity.kind == "place" and any(name.entity.kind == "place" for name in index.names.get(qualifier, ())):
        return -8.0
    return 0.0 if 2 * len(telling & vocabulary) >= len(telling) else -6.0


def _coherence(entity: Entity, chosen: set[Entity], pointed_at: set[Entity], index: KbIndex) -> float:
    shared = chosen.intersection(index.neighbours(entity))
    odds = sum(0.7 if other.fame >= HUB_FAME else 1.8 for other in shared if other.label != entity.label)
    return min(3.0, odds + 1.5 * (entity in pointed_at))


def _containment(entity: Entity, referent: Referent, index: KbIndex) -> float:
    """For "Rome, Georgia": whether this Rome lies in Georgia, or somewhere else."""
    outer = referent.within.entity if referent.within else None
    stated = (
        referent.within.keys[0] if referent.within else fold(referent.qualifier) if referent.kind == "place" else ""
    )
    if not stated or entity.kind not in ("place", ""):
        return 0.0
    containers = index.containers(entity)
    if outer in containers or stated in fold(entity.description) or any(fold(c.label) == stated for c in containers):
        return 3.0
    if not outer:
        return -1.0 if not index.lexicon.sort(stated) else 0.0
    if _PLACE_SIZES.get(entity.sort, 0) >= _PLACE_SIZES.get(outer.sort, 4):
        return 0.0  # two places of one size are a list
    ours, theirs = (
        {c for c in places if c.sort == "country"} for places in (containers, {outer, *index.containers(outer)})
    )
    if ours and theirs and not ours & theirs:
        return -4.0 if outer.sort == "country" else -8.0
    return -4.0 if outer.sort == "region" and any(c.sort == "region" for c in containers) else -0.5
