"""What a sentence's grammar rules out: facts within a list, under a negation or a plan, or by a stray demonym."""

from kgpop.link.lexicon import Lexicon
from kgpop.link.text import Mention, Text

NEIGHBOURS = 20  # as in sql/pairs.sql
_CLAUSE_ENDS = frozenset({",", ";", ":", "(", ")", "—", "but", "however", "although", "though", "while", "instead"})
ARTICLES = frozenset({"a", "an", "the"})
COPULAS = frozenset({"is", "was", "are", "were"})
_PREPOSITIONS = frozenset({"in", "at", "of", "by", "from", "to", "for", "on", "with", "near"})
_CONJUNCTIONS = frozenset({"and", "or", "&", "nor"})
_ASSERTIVE = {
    "not": {"only", "just", "until", "far", "long"},
    "considered": {"the", "a", "an", "one", "to", "by", "as"},
}


def hedged(text: Text, start: int, end: int, mentions: list[Mention], lexicon: Lexicon) -> list[bool]:
    """For each mention, whether it follows a cue such as "not", "might" or "plans to" in the same clause."""
    words, lists = text.words, lexicon.words
    if lexicon.hedges.isdisjoint(text.keys[start:end]):
        return [False] * len(mentions)
    firsts, lasts = {m.first: m for m in mentions}, {m.last for m in mentions}
    found, active, at = [], False, start
    while at < end:
        if mention := firsts.get(at):
            is_compound = text.word(mention.last) == "-" and text.word(mention.last + 1).endswith("ed")
            active = active and not is_compound  # "failed to prevent cisplatin-induced nausea" takes the rest as given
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


def use_of_term(text: Text, mention: Mention, lexicon: Lexicon) -> str:
    """Whether a term is a verb ("may lead to"), a modifier ("criminal record"), modified ("brain cancer"), or none."""
    before, after, function = text.word(mention.first - 1), text.word(mention.last), lexicon.words["function"]
    is_short = mention.last == mention.first + 1 and len(text.keys[mention.first]) < 8
    if is_short and before in lexicon.words["before_verbs"] and (after == "to" or before not in ("to", "that")):
        return "verb"
    if after.islower() and after not in function and not after.endswith(("ed", "ing")):
        return "modifier"
    return "modified" if before.islower() and before not in function and not before.endswith(("ed", "ing")) else ""


def unrelated(text: Text, mentions: list[Mention], numbers: list[int]) -> list[list[int]]:
    """For each mention, the places of those that it cannot have a fact with, on account of a list.

    Members of a list are unrelated, except for two people ("A and B married") and a place with its qualifier, as in
    "Lille, France and Ghent". In "her brother Al, Bo and Cy", only the first is her brother.
    """
    barred: list[list[int]] = [[] for _ in mentions]
    members = {number: [at for at, own in enumerate(numbers) if own == number] for number in set(numbers) - {0}}
    sorts = [mention.referent.best_sort if mention.referent else "" for mention in mentions] if members else []
    for places in members.values():
        first, second = mentions[places[0]], mentions[places[-1]]
        is_couple = len(places) == 2 and text.word(first.last) == "and" and _is_human(first) and _is_human(second)
        for at in () if is_couple else places:
            # A list that ends with a country lists countries, so there one qualifies nothing.
            outer = sorts[at + 1] if at + 1 in places else ""
            is_qualified = (
                outer in ("region", "country")
                and outer not in (sorts[at], sorts[places[-1]])
                and sorts[at] != "country"
            )
            near = (other for other in places if abs(other - at) <= NEIGHBOURS or 0 in (at, other))
            barred[at] += [other for other in near if other != at + is_qualified]
        owner = places[0] - 1
        if (
            owner >= 0
            and text.keys[mentions[owner].last - 1] in ("his", "her")
            and first.first - mentions[owner].last in (1, 2)
        ) and not text.words[first.first - 1].endswith(("s", "children")):
            barred[owner] += places[1:]
            for at in places[1:]:
                barred[at].append(owner)
    return barred


def _is_human(mention: Mention) -> bool:
    return mention.referent is not None and mention.referent.best_kind == "person"


def lists(text: Text, mentions: list[Mention]) -> list[int]:
    """For each mention, a number that it shares with the others of its list, as in "A, B and C", or else 0."""
    numbers, run = [0] * len(mentions), 0
    for at in range(1, len(mentions)):
        gap = text.words[mentions[at - 1].last : mentions[at].first]
        if len(gap) > 3:
            run = at
            continue
        joints = [word for word in gap if word != "the"]
        joined = 0 < len(joints) <= 2 and all(word == "," or word in _CONJUNCTIONS for word in joints)
        if not joined or any(
            (mentions[at - 1].form == form) != (mentions[at].form == form) for form in ("common", "date")
        ):
            run = at
        elif joints != [","] and mentions[at].form != "pronoun":
            numbers[run : at + 1] = [run + 1] * (at + 1 - run)
            run = at + 1
        elif _is_person(mentions[at - 1]) and _is_person(mentions[at]):  # a list of people needs no "and"
            numbers[at - 1] = numbers[at] = run + 1
    return numbers


def _is_person(mention: Mention) -> bool:
    return mention.form == "name" and mention.referent is not None and mention.referent.best_kind == "person"


def described(text: Text, start: int, mentions: list[Mention], lexicon: Lexicon) -> list[list[int]]:
    """For each demonym, the places in `mentions` of those that it describes; for other mentions, none.

    "American" describes X in "X is an American film" and in "the American director X", but not Y in "an American
    film by Y".
    """
    if all(mention.form != "demonym" for mention in mentions):
        return [[]] * len(mentions)
    names = [at for at, mention in enumerate(mentions) if mention.form not in ("demonym", "common", "date", "phrase")]
    found: list[list[int]] = []
    for mention in mentions:
        found.append([])
        if mention.form != "demonym" or "born" in text.words[mention.last : mention.last + 2]:
            continue
        if _is_of_another_people(text, mention, lexicon):
            continue
        before = [at for at in names if mentions[at].last <= mention.first]
        after = [at for at in names if mentions[at].first >= mention.last]
        if after and _leads_to(text.words[mention.last : mentions[after[0]].first], lexicon):
            found[-1].append(after[0])
        article = mention.first - 1
        while article > start and _is_modifier(text.words[article], lexicon):
            article -= 1
        verb = text.word(article - (text.word(article) in ARTICLES))
        if before and verb in COPULAS:
            found[-1].append(_subject(text, mentions, before, article))
        elif before and verb == "," and mentions[before[-1]].last == article - 1:
            found[-1].append(before[-1])
    return found


def _is_of_another_people(text: Text, demonym: Mention, lexicon: Lexicon) -> bool:
    """As both words are in "American Indian", and the second in "Latin American"."""
    before = text.word(demonym.first - 1 - (text.word(demonym.first - 1) == "-"))
    after, own = text.word(demonym.last + (text.word(demonym.last) == "-")), text.key(demonym.first, demonym.last)
    is_second = f"{before.lower()}_{own}" in lexicon.words["peoples"]
    return is_second or f"{own}_{after.lower()}" in lexicon.words["peoples"]


def _is_modifier(word: str, lexicon: Lexicon) -> bool:
    return word in ("-", "and", "first") or (word[0].isalnum() and word not in lexicon.words["function"])


def _leads_to(words: list[str], lexicon: Lexicon) -> bool:
    """Whether words such as "rock band" or "state of" only introduce the name after them."""
    words = words[:-1] if words and words[-1] in ("the", ",", '"', "“") else words
    if words[-1:] == ["of"] and lexicon.kind_of[lexicon.sort_of.get("".join(words[-2:-1]), "")] == "place":
        words = words[:-1]
    is_verb = any(word.endswith("ing") or word == "stars" for word in words[-1:])
    return len(words) <= 7 and not is_verb and all(_is_modifier(word, lexicon) for word in words)


def _subject(text: Text, mentions: list[Mention], before: list[int], verb: int) -> int:
    """The first of the mentions before a copula that is not in an opening phrase such as "Born in Lyon,"."""
    free = (at for at in before if text.word(mentions[at].first - 1).lower() not in _PREPOSITIONS)
    relative = text.word(verb - 2) in ("who", "which") or text.word(mentions[before[-1]].first - 1) in ("and", "while")
    topics = (at for at in before if (referent := mentions[at].referent) and referent.is_topic)
    return before[-1] if relative else next(topics, next(free, before[0]))
