"""Choose each referent's KB entity, or none.

Each candidate gets log odds against "not in the KB": first from its name, fame, sort and description, then from how
it coheres with the other referents' choices in the KB's graph. The odds are sums of the `Linker`'s weights `w`.
"""

import math
import re
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from kgpop.link.entities import Entity, Name
from kgpop.link.index import HUB_FAME, KbIndex
from kgpop.link.names import fold, name_key
from kgpop.link.text import Referent, Text

type Odds = Any  # a number, or with `Linker.units` the vector of its features
_CANDIDATES = 6
_NAMED_BY_ADJECTIVES = frozenset({"concept", "party", "country", "region", "continent", "team", ""})
_TERM_LETTERS = 8
_HOPELESS = -1.0  # odds, for a term; most words of a text resemble one
_HEAD_OF = 250  # entities, in whose names a word that means little by itself occurs
_YEAR = re.compile(r"1[0-9]{3}|20[0-9]{2}")
_PLACE_SIZES = frozendict(settlement=0, district=1, region=2, country=3, continent=4)
# Kinds that NER, or the wording, often takes for each other.
_CONFUSED = {frozenset(pair) for pair in [("place", "organisation"), ("work", "product"), ("organisation", "event")]}


class Context:
    """What a document shows about whether a referent is some entity, whatever its name."""

    def __init__(self, text: Text, index: KbIndex) -> None:
        self._index = index
        self._vocabulary = set(" ".join(text.keys).split()) | set(fold(text.title).split())
        self._chosen: set[Entity] = set()
        self._pointed_at: set[Entity] = set()

    def settle(self, referents: list[Referent]) -> None:
        """Take the referents' first choices as the neighbours of all candidates."""
        self._chosen = {referent.entity for referent in referents if referent.entity}
        self._pointed_at = set[Entity]().union(*map(self._index.neighbours, self._chosen))

    def wording(self, w: Any, entity: Entity, referent: Referent) -> Odds:
        if referent.name.islower() and not referent.is_custom:
            return 0.0
        odds = _sort_odds(w, entity, referent) + _description_odds(w, entity, referent, self._vocabulary, self._index)
        return (
            odds + _qualifier_odds(w, entity, referent, self._vocabulary, self._index) if referent.qualifier else odds
        )

    def coherence(self, w: Any, entity: Entity, referent: Referent) -> Odds:
        odds = w.pointed_at * (entity in self._pointed_at)
        if shared := [
            one for one in self._chosen.intersection(self._index.neighbours(entity)) if one.label != entity.label
        ]:
            hubs = sum(other.fame >= HUB_FAME for other in shared)
            odds = odds + (w.tied if hubs < len(shared) else w.tied_to_hub * min(hubs, 2))
        return odds + _containment(w, entity, referent, self._index) if referent.within or referent.qualifier else odds


def disambiguate(text: Text, referents: list[Referent], index: KbIndex) -> Context:
    """Set each referent's `entity` and `certainty`."""
    context, w = Context(text, index), index.linker.w
    for referent in (referent for referent in referents if not referent.entity):
        if names := candidates(Usage.of(referent), index):
            scored = [(entity, odds + context.wording(w, entity, referent)) for entity, odds, _, _ in names]
            referent.options = sorted(scored, key=itemgetter(1), reverse=True)[:_CANDIDATES]
            _choose(referent, referent.options)
    context.settle(referents)
    for referent in reversed(referents):  # a place is settled before the smaller one that it qualifies
        if options := referent.options:
            _choose(referent, [(entity, odds + context.coherence(w, entity, referent)) for entity, odds in options])
    return context


class Usage(NamedTuple):
    """All that the odds of a name depend on, before the context is read. Many documents share it."""

    name: str
    keys: tuple[str, ...]
    is_term: bool
    is_custom: bool = False
    use: str = ""
    is_work: bool = False
    is_adjective: bool = False
    doubtful: bool = False

    @classmethod
    def of(cls, referent: Referent) -> Usage:
        name, at = referent.name, referent.named_at
        marks = referent.kind == "work", bool(at and at.label == "NORP"), bool(at and at.doubtful)
        return cls(name, tuple(referent.keys), name.islower(), referent.is_custom, referent.use, *marks)


@lru_cache(maxsize=1 << 16)
def candidates(usage: Usage, index: KbIndex) -> list[tuple[Entity, float, Name, str]]:
    """The likeliest entities that bear a name, each with its odds, and the name and key that give those."""
    best: dict[Entity, tuple[Entity, float, Name, str]] = {}
    for key in usage.keys:
        proper = [] if usage.is_term and not usage.is_custom else index.names.get(key, [])
        terms = index.terms_like(key) if usage.is_term or usage.is_custom else []
        for name in (*terms, *(name for name in proper if not name.text.islower())):
            odds = name_odds(index.linker.w, name, key, usage, index)
            if name.entity not in best or odds > best[name.entity][1]:
                best[name.entity] = name.entity, odds, name, key
    ranked = sorted(best.values(), key=lambda found: (-found[1], found[0].iri))[: 4 * _CANDIDATES]
    return [found for found in ranked if found[1] > _HOPELESS] if usage.is_term else ranked


def may_be_a_term(key: str, index: KbIndex) -> bool:
    return bool(candidates(Usage(key, (key,), True), index))


def _choose(referent: Referent, scored: list[tuple[Entity, float]]) -> None:
    entity, score = max(scored, key=itemgetter(1)) if len(scored) > 1 else scored[0]
    referent.entity = entity if score > 0 else None
    referent.certainty = math.exp(max(score, 0)) / (1 + sum([math.exp(odds) for _, odds in scored]))


def name_odds(w: Any, name: Name, key: str, usage: Usage, index: KbIndex) -> Odds:
    """How likely a name is to mean this bearer of it, before the context is read."""
    entity, words = name.entity, key.count(" ") + 1
    odds = w.trust * index.trust
    if not name.is_label and (bearer_fame := index.bearer_fame(key)) >= 0:
        odds = odds + w.borne_by_another + w.outshone * (bearer_fame > entity.fame + 2)
    if usage.is_term or usage.is_custom:
        return odds + _term_odds(w, name, key, usage, index)
    odds = odds + w.fame * entity.fame + w.alias * (not name.is_label and words > 1)
    if words > 1:
        odds = odds + (w.two_words + w.common_words * index.commonness(key) if words == 2 else w.more_words)
        odds = odds + w.generic * index.lexicon.is_generic(key)
    else:
        odds = odds + w.one_word + w.common_word * index.commonness(key) + w.one_word_alias * (not name.is_label)
        if " " in entity.label and entity.kind in ("person", "work", "") and not name.text.isupper():
            odds = odds + w.part_of_label  # a bare surname, or one word of a title
        if not (entity.kind or entity.description):
            odds = odds + w.undescribed  # nothing could show the link to be wrong
        if name.text.isupper() and name.text.isalpha() and not name.is_label and entity.fame < HUB_FAME:
            odds = odds + w.acronym_alias * (1 + (entity.fame < 4))  # most acronyms have many readings
        if name.text.isupper() and not name.text.isalpha() and key.isalnum():
            odds = odds + w.code  # one with a digit has few
    if not name.is_label and name.text.isascii() and not usage.name.isascii():
        odds = odds + w.added_accent * entity.fame  # writers drop accents, but do not add them: "América" is a club
    if len(key) < 6 and name.text.isupper() != usage.name.isupper():
        odds = odds + w.other_case
    if entity.kind == "work" and not usage.is_work and name.text.startswith("The "):
        odds = odds + w.title_without_article
    if usage.is_adjective and entity.sort not in _NAMED_BY_ADJECTIVES:
        odds = odds + w.adjective
    return odds + w.doubtful * usage.doubtful + w.terminology * index.terms.is_terminology


def _term_odds(w: Any, name: Name, key: str, usage: Usage, index: KbIndex) -> Odds:
    """Most short words have other senses, unless the KB has a use for this one, or is made of such terms."""
    entity, is_phrase, lexicon, use = name.entity, " " in key, index.lexicon, usage.use
    own = name_key(name.text)
    is_plural = own != key and lexicon.singular(own) == lexicon.singular(key)
    is_variant = own != key and not is_plural and own.replace(" ", "") != key.replace(" ", "")
    odds = w.term_verb * (use == "verb")
    if index.terms.is_terminology or usage.is_custom:
        is_head = not is_phrase and index.terms.bearers[lexicon.stem(key)] > _HEAD_OF  # "syndrome", "acid"
        is_derived = is_variant and not is_phrase and lexicon.is_adjective(own) and not lexicon.is_adjective(key)
        odds = odds + w.terminology + w.terminology_alias * (not name.is_label) + w.terminology_variant * is_variant
        return odds + w.terminology_head * is_head + w.terminology_derived * is_derived
    is_role = lexicon.sort(own) == "person"
    return odds + (
        w.term
        + w.term_variant * (is_variant or (not is_phrase and not is_role and (is_plural or not name.is_label)))
        + w.term_fame * min(entity.fame, 6)
        + (w.term_phrase if is_phrase else w.term_long * (len(key) >= _TERM_LETTERS))
        + w.term_role * (is_role and not lexicon.words["roles"].isdisjoint(entity.nouns))
        + w.term_alias * (not name.is_label)
        + w.term_part_of_label * (not name.is_label and not is_phrase and " " in entity.label)  # "producer"
        + w.term_class * entity.is_class
        + w.term_untyped * (not entity.types and not entity.is_class and not is_phrase)
        + w.term_abstract * ("rank" in entity.nouns or key in lexicon.words["compass"])
        + w.term_modifies * (use == "modifier")
        + w.term_modified * (use == "modified")
    )


def _sort_odds(w: Any, entity: Entity, referent: Referent) -> Odds:
    if referent.kind and referent.kind in entity.class_labels:  # a label of the user's own NER
        return w.sort_same
    if not entity.kind or not referent.kind:
        return w.work_unknown if entity.kind in ("work", "concept") else w.kind_unknown
    if entity.kind != referent.kind:
        if entity.sort in ("software", "text") and referent.kind == "organisation":
            return w.kind_related  # a website or a newspaper is its company too
        if frozenset((entity.kind, referent.kind)) in _CONFUSED:
            return w.kind_confused_firm if referent.firm else w.kind_confused
        if referent.firm:
            return w.kind_other_firm
        if (entity.kind, referent.kind) == ("work", "place"):
            return w.work_for_place
        return w.kind_other_phrase if " " in referent.name else w.kind_other_word  # NER guesses at a lone word
    if not referent.sort or referent.kind == "person":
        return w.kind_same
    if entity.sort == referent.sort:
        return w.sort_same
    return w.sort_other * (referent.firm and entity.kind in ("work", "place") and not _alike(entity, referent))


def _alike(entity: Entity, referent: Referent) -> bool:
    sizes = [_PLACE_SIZES.get(sort) for sort in (entity.sort, referent.sort)]
    return referent.noun in entity.nouns or set(sizes) in ({0, 1}, {1, 2}, {3, 4}) or entity.fame >= HUB_FAME


@lru_cache(maxsize=1 << 16)
def _described_by(entity: Entity, stop_words: frozenset[str]) -> frozenset[str]:
    return frozenset(fold.__wrapped__(entity.description).split()) - stop_words - set(fold(entity.label).split())


def _description_odds(w: Any, entity: Entity, referent: Referent, vocabulary: set[str], index: KbIndex) -> Odds:
    """A document about an entity repeats most of its description. One that only mentions it may repeat some."""
    if not entity.description:
        return 0.0
    if not (words := _described_by(entity, index.lexicon.words["function"]).difference(referent.keys[0].split())):
        return 0.0
    share = len(words & vocabulary) / len(words)
    if not referent.is_topic:
        return w.described + w.description_share * share
    years = set(filter(_YEAR.fullmatch, words))
    stated = set(_YEAR.findall(referent.qualifier)) or vocabulary
    return w.topic_described + w.topic_description_share * share + w.other_year * bool(years and not years & stated)


def _qualifier_odds(w: Any, entity: Entity, referent: Referent, vocabulary: set[str], index: KbIndex) -> Odds:
    """A title such as "Don Johnson (baseball)" says that the name has several bearers, so fame alone shows nothing."""
    lexicon, qualifier = index.lexicon, fold(referent.qualifier)
    if not qualifier or (referent.qualifier.isupper() and len(qualifier) < 4):  # "Richmond, VA"
        return 0.0
    described = _described_by(entity, lexicon.words["function"])
    places = {word for place in (entity, *index.containers(entity)) for word in fold(place.label).split()}
    stems = {
        word[:5] for word in qualifier.split() if word not in lexicon.words["function"] and word not in lexicon.demonyms
    }
    if any(word[:5] in stems for word in described | places - set(referent.keys[0].split())):
        return 0.0
    if any(noun[:5] in stems for noun in entity.nouns):
        return w.qualifier_noun_only * (not described)
    telling = {word for word in described if word not in lexicon.demonyms and not lexicon.is_generic(word)}
    telling |= set(entity.nouns) - {"human"} if entity.kind == "person" else set()
    if not telling:
        return w.qualifier_untold
    if entity.kind == "place" and any(name.entity.kind == "place" for name in index.names.get(qualifier, ())):
        return w.qualifier_other_place
    return w.qualifier_unmet * (2 * len(telling & vocabulary) < len(telling))


def _containment(w: Any, entity: Entity, referent: Referent, index: KbIndex) -> Odds:
    """For "Rome, Georgia": whether this Rome lies in Georgia, or somewhere else."""
    outer = referent.within.entity if referent.within else None
    stated = (
        referent.within.keys[0] if referent.within else fold(referent.qualifier) if referent.kind == "place" else ""
    )
    if not stated or entity.kind not in ("place", ""):
        return 0.0
    containers = index.containers(entity)
    if outer in containers or stated in fold(entity.description) or any(fold(c.label) == stated for c in containers):
        return w.within
    if not outer:
        return w.within_unknown * (not index.lexicon.sort(stated))
    if _PLACE_SIZES.get(entity.sort, 0) >= _PLACE_SIZES.get(outer.sort, 4):
        return 0.0  # two places of one size are a list
    ours, theirs = (
        {c for c in places if c.sort == "country"} for places in (containers, {outer, *index.containers(outer)})
    )
    if ours and theirs and not ours & theirs:
        return w.within_other if outer.sort == "country" else w.within_other_country
    is_elsewhere = outer.sort == "region" and any(c.sort == "region" for c in containers)
    return w.within_other if is_elsewhere else w.within_unknown
