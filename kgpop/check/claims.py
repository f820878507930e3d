"""Put a triple and its sentence to the checker: the sentence becomes a premise, and the triple a claim."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from kgpop.check.wordings import PREPOSITIONS, with_article
from kgpop.link.lexicon import lexicon

_POSSESSIVES = frozenset({"his", "its", "their", "my", "our", "whose"})
_ASIDE = re.compile(r" ?(\([^()\0]*\)|\[[^\[\]\0]*\])")
_BRIEF, _FULL = (10, 28, 4), (20, 40, 10)  # words before, between and after the two mentions
_WORDS_AROUND = 8


class Question(NamedTuple):
    premise: str
    claim: str


def question(cited: Mapping[str, Any], template: str, *, is_brief: bool = True) -> Question:
    """Ask about a sentence with its `start`, `text`, each side's `_span` and `_antecedent`, and their `names`.

    A pronoun gives way to its name. A demonym is followed by it, since the checker doubts that "American" means the
    United States of America. Asides and words far from both entities are left out, which saves time.
    """
    text, start = cited["text"], cited["start"]
    sides = sorted(zip(("subject", "object"), cited["names"], strict=True), key=lambda side: cited[f"{side[0]}_span"])
    around, mentions, names, at = [], [], {}, 0
    for side, name in sides:
        first, last = (offset - start for offset in cited[f"{side}_span"])
        surface = text[first:last]
        names[side] = name or surface
        if cited[f"{side}_antecedent"]:
            is_possessive = surface.lower() in _POSSESSIVES or (
                surface.lower() == "her" and _opens_a_phrase(text[last:])
            )
            mentions.append(names[side] + "'s" * is_possessive)
        else:
            mentions.append(surface if names[side] == surface else f"{surface} ({name})")
        if side == "object" and _follows_another(text[at:first]):  # the second founder is not "the" founder
            template = template.replace("{object} is the ", "{object} is one ")
        around.append(text[at:first])
        at = last
    joined = "\0".join(re.sub(r"[\s\0]+", " ", part) for part in (*around, text[at:]))
    before, between, after = (part.split(" ") for part in _ASIDE.sub("", joined).split("\0"))
    most_before, most_between, most_after = _BRIEF if is_brief else _FULL
    if len(between) > most_between:
        between[most_between // 2 : -most_between // 2] = ["..."]
    kept = (" ".join(words) for words in (before[-most_before:], between, after[:most_after]))
    premise = "".join(part + mention for part, mention in zip(kept, (*mentions, ""), strict=True))
    return Question(premise, re.sub(r"{(subject|object)}", lambda slot: names[slot[1]], template))


def about_class(words: list[str], mention: Mapping[str, Any], noun: str) -> Question:
    """Ask whether one of a sentence's `MENTION`s names such a thing as "school or university"."""
    first, last = mention["first"], mention["last"]
    name = mention["label"] if mention["antecedent"] or mention["form"] == "demonym" else " ".join(words[first:last])
    around = [*words[max(0, first - _WORDS_AROUND) : first], name, *words[last : last + _WORDS_AROUND]]
    return Question(" ".join(around), f"{name} is {with_article(noun)}.")


def _opens_a_phrase(after: str) -> bool:
    word = "".join(after.split()[:1])
    return word.isalpha() and word not in lexicon("en").words["function"]


def _follows_another(before: str) -> bool:
    """Whether the words before a name, such as "Ann and her husband", make it a later member of a list."""
    words = before.split()[-4:]
    return (
        bool(words) and words[-1] not in PREPOSITIONS and (words[-1][-1] == "," or not {"and", "&"}.isdisjoint(words))
    )
