"""Mark the mentions of a sentence between which it asserts nothing: those in a list, or under a negation or a plan."""

from kgpop.link.lexicon import Lexicon
from kgpop.link.text import Mention, Text

_CLAUSE_ENDS = frozenset({",", ";", ":", "(", ")", "—", "but", "however", "although", "though", "while", "instead"})
_CONJUNCTIONS = frozenset({"and", "or", "&", "nor"})
_ASSERTIVE = {
    "not": {"only", "just", "until", "far", "long"},
    "considered": {"the", "a", "an", "one", "to", "by", "as"},
}


def hedged(text: Text, start: int, end: int, mentions: list[Mention], lexicon: Lexicon) -> list[bool]:
    """For each mention, whether it follows a cue such as "not", "might" or "plans to" in the same clause."""
    words, lists = text.words, lexicon.words
    firsts, lasts = {m.first: m for m in mentions}, {m.last for m in mentions}
    found, active, at = [], False, start
    while at < end:
        if mention := firsts.get(at):
            found.append(active)
            at = mention.last
            continue
        word, after = words[at].lower() if at == start else words[at], text.word(at + 1)
        if word in lists["negations"] or word in lists["hypotheticals"]:
            active = active or not (after in _ASSERTIVE.get(word, ()) or after[:1].isdigit())
        elif (word in lists["attempts"] and after == "to") or (word == "would" and after in ("have", "be")):
            active = True
        elif word in _CLAUSE_ENDS and not (word == "," and at in lasts and at + 1 in firsts):
            active = False
        at += 1
    return found


def lists(text: Text, mentions: list[Mention]) -> list[int]:
    """For each mention, a number that it shares with the others of its list, as in "A, B and C", or else 0."""
    numbers, run = [0] * len(mentions), 0
    for at in range(1, len(mentions)):
        gap = text.words[mentions[at - 1].last : mentions[at].first]
        joints = [word for word in gap if word != "the"]
        joined = 0 < len(joints) <= 2 and all(word == "," or word in _CONJUNCTIONS for word in joints)
        if not joined or (mentions[at - 1].form == "common") != (mentions[at].form == "common"):
            run = at
        elif joints != [","] and mentions[at].form != "pronoun":
            numbers[run : at + 1] = [run + 1] * (at + 1 - run)
            run = at + 1
    return numbers
