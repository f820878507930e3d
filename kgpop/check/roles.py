"""Whether a mention may serve as a relation's subject or object, and what the checker has to confirm of it."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from kgpop.link.lexicon import lexicon
from kgpop.link.schema import NAMED_KINDS, Role

type Mention = Mapping[str, Any]  # as `MENTION` has it
UNFIT, DOUBTED, FIT = range(3)
_GENERAL = frozenset({*NAMED_KINDS, "organization", "location", "creative work", "agent"})


def fit(role: Role, mention: Mention) -> int:
    """NER often errs about a name's kind, so one that neither the KB nor the wording vouches for is only doubted."""
    kind, is_typed, is_name = mention["kind"], len(mention["types"]) > 1, mention["form"] not in ("phrase", "common")
    if not set(role.types).isdisjoint(mention["types"]):
        return FIT
    if "date" in (kind, *role.kinds):
        return FIT if kind in role.kinds else UNFIT
    if role.types and role.is_declared and is_typed and not role.is_open:
        return UNFIT
    if kind in role.kinds or (role.takes_anything and is_name):
        return FIT
    is_sure = mention["sort"] == "person" or mention["form"] == "demonym" or (is_typed and kind and is_name)
    return DOUBTED if (is_name or role.is_open) and (role.classes or role.kinds) and not is_sure else UNFIT


def noun_to_check(role: Role, mention: Mention) -> str:
    """The role's class, unless the KB or the wording shows that the mention is of it."""
    if "date" in role.kinds or not set(role.types).isdisjoint(mention["types"]):
        return ""
    sorts = _sorts(tuple(role.classes))
    is_shown = mention["sort"] in sorts if sorts else bool(mention["sort"] or mention["antecedent"])
    return "" if is_shown and mention["kind"] in role.kinds else " or ".join(role.classes or role.kinds)


def is_of_another_sort(role: Role, mention: Mention) -> bool:
    """As a film is where an album is wanted."""
    sorts, is_listed = _sorts(tuple(role.classes)), not set(role.types).isdisjoint(mention["types"])
    return bool(sorts) and not is_listed and mention["sort"] not in {*sorts, *_GENERAL, "", "date"}


@cache
def _sorts(classes: tuple[str, ...]) -> frozenset[str]:
    """The sorts that the classes name, or none if one is as wide as a kind."""
    nouns, english = [noun for one in classes for noun in one.replace(",", " or").split(" or ")], lexicon("en")
    sorts = (english.sort(noun) or english.sort(english.singular(noun)) or noun for noun in nouns)
    return frozenset(sorts) if _GENERAL.isdisjoint(map(english.singular, nouns)) else frozenset()
