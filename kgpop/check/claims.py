"""Put a triple and its sentence to the checker: the sentence becomes a premise, and the triple a claim."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

_PREPOSITIONS = frozenset("of by in at on to for from with after into as under near within".split())
_IRREGULAR_PARTICIPLES = frozenset(
    "born known written made given held built sold led run drawn shown found won".split()
)
_BELONGING = frozenset({"member", "part", "citizen", "native", "graduate"})
_TERRITORIES = frozenset({"country", "continent", "state", "region", "city", "nationality", "citizenship"})
_POSSESSIVES = frozenset({"his", "its", "their"})
_ASIDE = re.compile(r" ?(\([^()\0]*\)|\[[^\[\]\0]*\])")
_WORDS_BEFORE, _WORDS_BETWEEN, _WORDS_AFTER = 10, 28, 4


class Question(NamedTuple):
    premise: str
    claim: str


def template_of(label: str) -> str:
    """Word a relation's English label as a sentence about {subject} and {object}."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_{}]", " ", label).lower().split() or ["relative"]
    if words[0] == "has" and len(words) > 1 and words[-1] not in _PREPOSITIONS:
        words = words[1:]
    first, phrase = words[0], " ".join(words)
    is_verb = first.endswith("s") and not first.endswith(("ss", "us", "sis", "ics", "ies", "ters", "rts"))
    if (is_verb and words[1:2] != ["of"]) or (_is_participle(first) and len(words) == 1):
        return f"{{subject}} {phrase} {{object}}."
    if first in _BELONGING and words[1:2] == ["of"] and len(words) > 2:
        return f"{{subject}} is a {first} of the {' '.join(words[2:])} {{object}}."
    if words[-1] == "of" and not _is_participle(words[-2:][0]):
        return f"{{subject}} is a {phrase} {{object}}."
    if words[-1] in _PREPOSITIONS or first == "starring" or (_is_participle(first) and words[1] in _PREPOSITIONS):
        return f"{{subject}} is {phrase} {{object}}."
    if _is_participle(words[-1]):
        return f"{{subject}} {words[-1]} the {' '.join(words[:-1])} {{object}}."
    if first in _TERRITORIES:
        return f"{{subject}}'s {phrase} is {{object}}."
    return f"{{object}} is the {phrase} of {{subject}}."  # in this order the checker minds best whose it is


def question(cited: Mapping[str, Any], template: str) -> Question:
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
            mentions.append(names[side] + "'s" * (surface.lower() in _POSSESSIVES))
        else:
            mentions.append(surface if names[side] == surface else f"{surface} ({name})")
        if side == "object" and _follows_another(text[at:first]):  # the second founder is not "the" founder
            template = template.replace("{object} is the ", "{object} is one ")
        around.append(text[at:first])
        at = last
    joined = "\0".join(re.sub(r"[\s\0]+", " ", part) for part in (*around, text[at:]))
    before, between, after = (part.split(" ") for part in _ASIDE.sub("", joined).split("\0"))
    if len(between) > _WORDS_BETWEEN:
        between[_WORDS_BETWEEN // 2 : -_WORDS_BETWEEN // 2] = ["..."]
    kept = (" ".join(words) for words in (before[-_WORDS_BEFORE:], between, after[:_WORDS_AFTER]))
    premise = "".join(part + mention for part, mention in zip(kept, (*mentions, ""), strict=True))
    return Question(premise, re.sub(r"{(subject|object)}", lambda slot: names[slot[1]], template))


def _follows_another(before: str) -> bool:
    """Whether the words before a name, such as "Ann and her husband", make it a later member of a list."""
    words = before.split()[-4:]
    return (
        bool(words) and words[-1] not in _PREPOSITIONS and (words[-1][-1] == "," or not {"and", "&"}.isdisjoint(words))
    )


def _is_participle(word: str) -> bool:
    return (word.endswith("ed") and not word.endswith("eed") and len(word) > 3) or word in _IRREGULAR_PARTICIPLES
