"""Word a relation as claims about {subject} and {object}, from the grammar of its English label and comment."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kgpop.link.lexicon import lexicon
from kgpop.link.schema import Description, kind_named, words_of

PREPOSITIONS = frozenset("of by in at on to for from with after into as under near within against".split())
_IRREGULAR_PARTICIPLES = frozenset(
    "born known written made given held built sold led run drawn shown found won bought taught spoken".split()
)
_BELONGING = frozenset({"member", "part", "citizen", "native", "graduate"})
_TERRITORIES = frozenset({"country", "continent", "state", "region", "city", "nationality", "citizenship"})
_NOUN_ENDINGS = ("ss", "us", "sis", "ics", "ries", "ties", "ters", "rts", "ors", "ees", "ments", "ions", "ients")
_ANYTHING = frozenset({"subject", "item", "entity", "thing", "resource", "something", "someone", "somebody"})

_LEAD_IN = re.compile(
    r"(?i)^(?:(?:this |the )?(?:property|relation|relationship) )?(?:used to )?(?:"
    r"(?:links?|relates?|connects?|associates?) .*? (?:to|with) |"
    r"(?:indicates?|specif(?:y|ies)|identif(?:y|ies)|gives?|denotes?|records?|states?|names?|refers? to) (?:that )?)"
)
_ASIDE = re.compile(r" ?\(.*?\)|,? (?:e\.g\.|i\.e\.|such as|for example)\b.*")
_RELATIVES = "that|which|who|whom|whose|where|when"
_HEAD = re.compile(rf"(?i)^(?:an?|the|any) +|(?: +(?:{_RELATIVES}|an?|the|this|it|they|{'|'.join(PREPOSITIONS)})\b.*)")


class Wording(NamedTuple):
    claims: list[str]  # the label's first
    subject: str  # what the description calls the subject, if it does
    object: str  # and the object, as in "school or university"
    is_explained: bool  # whether the comment gave a claim


def with_article(noun: str) -> str:
    return f"{'an' if re.match('(?!uni|use|eu)[aeiou]', noun.lower()) else 'a'} {noun}"


def swapped(claim: str) -> str:
    return re.sub("{(subject|object)}", lambda slot: "{object}" if slot[1] == "subject" else "{subject}", claim)


def template_of(label: str) -> str:
    return next(_from_label(words_of(label)))


def word(description: Description) -> Wording:
    words = words_of(description.label)
    first, *others = _from_label(words, description.object.kinds)
    claim, subject, object_ = _from_comment(description)
    if not object_ and not description.object.classes and (first.startswith("{object} is") or "'s" in first):
        object_ = " ".join(words[words[0] == "has" :])
    elif not object_ and (last := re.search(r" the (.*) {object}", first)):
        object_ = last[1]
    return Wording(list(dict.fromkeys(filter(None, [first, claim, *others]))), subject, object_, bool(claim))


def _from_label(words: list[str], object_kinds: Sequence[str] = ()) -> Iterator[str]:
    if words[0] == "has" and len(words) > 1 and words[-1] not in PREPOSITIONS:
        words = words[1:]
    first, last, phrase, english = words[0], words[-1], " ".join(words), lexicon("en")
    is_one_noun = len(words) == 1 or (kind_named(first) == "person" and words[1] not in PREPOSITIONS)
    kind = kind_named(first) if is_one_noun else ""
    is_plural = bool(kind) and (not object_kinds or kind in object_kinds)  # "coaches" is a verb if it takes a team
    is_verb = first.endswith("s") and not first.endswith(_NOUN_ENDINGS) and not is_plural and words[1:2] != ["of"]
    if is_verb or (_is_participle(first) and len(words) == 1):
        yield f"{{subject}} {phrase} {{object}}."
        if _is_participle(first):
            yield f"{{object}} was {phrase} by {{subject}}."
    elif first in _BELONGING and words[1:2] == ["of"] and len(words) > 2:
        yield f"{{subject}} is a {first} of the {' '.join(words[2:])} {{object}}."
        yield f"{{subject}} was a {first} of {{object}}."
    elif last == "of" and not _is_participle(words[-2:][0]):
        yield f"{{subject}} is {with_article(phrase)} {{object}}."
        yield f"{{subject}} is {{object}}'s {' '.join(words[:-1])}."
    elif last in PREPOSITIONS or first == "starring" or (_is_participle(first) and words[1] in PREPOSITIONS):
        yield f"{{subject}} is {phrase} {{object}}."
        if last == "by" and len(words) == 2:
            yield f"{{object}} has {first} {{subject}}."
        else:  # "died in" or "born in"
            yield f"{{subject}} {'was ' * (not first.endswith('ed'))}{phrase} {{object}}."
    elif (
        len(words) == 2
        and kind_named(" ".join(w for w in words if not _is_participle(w))) in ("date", "place")
        and (verb := next(filter(_is_participle, words), None))
    ):
        yield f"{{subject}} was {verb} in {{object}}."
        yield f"{{object}} is the {phrase} of {{subject}}."
    elif _is_participle(last):
        yield f"{{subject}} {last} the {' '.join(words[:-1])} {{object}}."
        yield f"{{subject}} {last} {{object}}."
    else:
        noun = english.singular(phrase) if is_plural and len(words) == 1 else phrase
        both = [f"{{object}} is the {noun} of {{subject}}.", f"{{subject}}'s {noun} is {{object}}."]
        yield from reversed(both) if first in _TERRITORIES else both  # in the first, it minds best whose it is


def _from_comment(description: Description) -> tuple[str, str, str]:
    """The claim, and the nouns for its subject and object. "A school where a person studied" names both."""
    text = re.split(r"(?<!\b\w)\.(?: |$)|[;:\n]", _ASIDE.sub("", re.sub(r"[{}\[\]]", "", description.comment)))[0]
    text = _LEAD_IN.sub("", " ".join(text.split()))
    if not text or len(text.split()) > 30:
        return "", "", ""
    text = text[0].lower() + text[1:]
    if own := re.match(r"(?:an?|the|this) ((?:\w+ )?\w+)['’]s (.+)", text):
        return f"{{object}} is {{subject}}'s {own[2].split(',')[0]}.", own[1], ""
    head = _HEAD.sub("", text)
    rest = text[text.find(head) + len(head) :].strip()
    if sentence := _as_a_sentence(text, description):
        return sentence, "", ""
    is_of_subject = (
        _names(head, description.subject.classes)
        and not _names(head, description.object.classes)
        and description.object.classes
    )
    if not (slot := _find_slot(rest, description.object.classes if is_of_subject else description.subject.classes)):
        return "", "", "" if is_of_subject or not kind_named(head) else head
    start, end, noun = slot
    if is_of_subject:
        return swapped(_unfolded(head, rest[:start], rest[end:].split(",")[0])), head, ""
    verb = re.fullmatch(r"(.+?) (\w+(?:ed|ing))", head)  # "person employed by the company"
    is_verb = verb and rest.split()[0] in PREPOSITIONS and rest.split()[0] != "of"
    return _unfolded(head, rest[:start], rest[end:].split(",")[0]), noun, verb[1] if verb and is_verb else head


def _as_a_sentence(text: str, description: Description) -> str:
    """The claim in a comment such as "the person works for the company"."""
    subject = _find_slot(text, description.subject.classes or ["subject"])
    if (
        not subject
        or subject[0]
        or re.match(rf" (?:{_RELATIVES}|{'|'.join(PREPOSITIONS)}|or|an?|the)\b", text[subject[1] :])
    ):
        return ""
    rest = text[subject[1] :].split(",")[0]
    found = re.match(r" \w+(?:s|ed)\b", rest) and _find_slot(rest, [*description.object.classes, "object"])
    return f"{{subject}}{rest[: found[0]]}{{object}}{rest[found[1] :]}." if found else ""


def _find_slot(text: str, classes: Sequence[str]) -> tuple[int, int, str] | None:
    """Where a phrase stands for a member of the classes, and its noun."""
    found = []
    for opening in re.finditer(r"\b(?:(?:an?|the|this) |(?=some(?:one|thing|body)))", text):
        words = re.findall(r"[\w-]+", text[opening.end() :])[:3]
        for noun in (" ".join(words[:count]) for count in range(len(words), 0, -1)):
            is_plain = lexicon("en").words["function"].isdisjoint(noun.split()) and text.startswith(noun, opening.end())
            is_plain &= " " not in noun or not noun.endswith(("s", "ed")) or noun in classes
            is_any = not classes and (kind_named(noun) or " " not in noun)
            if noun in _ANYTHING or (is_plain and (_names(noun, classes) or is_any)):
                end = opening.end() + len(noun)
                other = re.match(r" or (?:an? )?(\w+)", text[end:])  # "the person or company"
                end += other.end() if other and kind_named(other[1]) else 0
                found.append((opening[0] != "this ", opening.start(), end, "" if noun in _ANYTHING or other else noun))
                break
    if found:
        return min(found)[1:]
    pronoun = re.search(r"\b(?:it|they|them)\b", text)
    return (*pronoun.span(), "") if pronoun else None


def _names(phrase: str, classes: Sequence[str]) -> bool:
    kind = kind_named(phrase)
    return any(phrase == name.lower() or (kind and kind == kind_named(name)) for name in classes)


def _unfolded(head: str, before: str, after: str) -> str:
    """Undo a relative clause: "a town where {subject} was born" becomes "{subject} was born in {object}"."""
    link, after = before.split(), after.rstrip()
    if link in (["where"], ["when"]):
        return f"{{subject}}{after} {'at' if kind_named(head) == 'organisation' else 'in'} {{object}}."
    if len(link) == 2 and link[0] in PREPOSITIONS and link[1] in ("which", "whom") and after:
        return f"{{subject}}{after} {link[0]} {{object}}."
    if link in ([], ["that"], ["which"], ["who"], ["whom"]) and after.startswith(" "):
        if after == " has":
            return f"{{subject}} has the {head} {{object}}."
        is_stranded = after.split()[-1] in PREPOSITIONS
        phrase = None if is_stranded else re.search(rf" (?:{'|'.join(PREPOSITIONS)}) (?!or\b)", after)
        at = phrase.start() if phrase else len(after)
        return f"{{subject}}{after[:at]} {{object}}{after[at:]}."
    if link[:1] in (["that"], ["which"], ["who"]):
        return f"{{object}} {' '.join(link[1:])} {{subject}}{after}."
    return f"{{object}} is {with_article(head)} {before}{{subject}}{after}."


def _is_participle(word: str) -> bool:
    return (word.endswith("ed") and not word.endswith("eed") and len(word) > 3) or word in _IRREGULAR_PARTICIPLES
