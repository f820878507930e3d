"""Find a document's names, from its title, its abbreviations, the KB, NER and capitals."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kgpop.link.disambiguation import may_be_a_term
from kgpop.link.entities import Name
from kgpop.link.index import KbIndex
from kgpop.link.names import name_key, split_qualifier
from kgpop.link.text import Mention, Text

NER_KINDS = {
    "PERSON": "person",
    "PER": "person",
    "GPE": "place",
    "LOC": "place",
    "FAC": "place",
    "LOCATION": "place",
    "ORG": "organisation",
    "ORGANIZATION": "organisation",
    "WORK_OF_ART": "work",
    "LAW": "work",
    "PRODUCT": "product",
    "EVENT": "event",
    "NORP": "concept",
    "LANGUAGE": "language",
    "MISC": "",
}
_NUMBERS = frozenset({"DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"})
MAX_NAME_TOKENS = 16
# The first two always win. Of other spans as long as each other, the earlier source does.
_CUSTOM, _TITLE, _ABBREVIATION, _DEMONYM, _TERM, _KB, _NER, _CAPITALS = range(8)
_POSSESSIVES = frozenset({"'s", "’s", "'", "’"})
_DEFINING = frozenset({",", "is", "was", "are", "were"})
_BREAKS = frozenset("()[];/")  # as a token's first character
_OPEN_A_CLAUSE = frozenset(':"“')
_STOPS = _BREAKS | {",", ":"}
_DAY = re.compile(r"(january|february|march|april|may|june|july|august|(septem|octo|novem|decem)ber) \d+")
_NAMED_BY_PLACE = frozenset({"person", "country", "region", "district", "settlement"})
_JOINERS = frozenset({"-", "&", "of"})


class _Span(NamedTuple):
    first: int
    last: int
    source: int
    form: str = "name"


def find_names(text: Text, index: KbIndex, abbreviations: dict[str, tuple[int, int]]) -> list[Mention]:
    """Return the mentions by name, in order and without overlaps."""
    return _Finder(text, index, abbreviations).mentions()


def is_custom(label: str) -> bool:
    """Whether a label is one of the user's own pipeline or records, such as DISEASE."""
    return bool(label) and label not in NER_KINDS and label not in _NUMBERS


def _is_proper_phrase(name: Name) -> bool:
    """As "Bronze Age" is, though a KB may have it as a class."""
    return name.is_label and " " in name.text and name.text.istitle()


class _Finder:
    def __init__(self, text: Text, index: KbIndex, abbreviations: dict[str, tuple[int, int]]) -> None:
        self.abbreviations, self.offices = abbreviations, index.lexicon.words["offices"]
        self.text, self.index, self.lexicon = text, index, index.lexicon
        self.function = self.lexicon.words["function"]
        self.plain = self.function | self.lexicon.words["calendar"]
        self.free = [True] * len(text.words)
        self.labels = [""] * len(text.words)
        for first, last, label in text.entities:
            self.labels[first:last] = [label] * (last - first)
        self.in_headline = False
        self.name_ends: set[str] = set()
        self.title = name_key(split_qualifier(text.title)[0])

    def mentions(self) -> list[Mention]:
        found: list[Mention] = []
        entities, at = self.text.entities, 0
        for number, (start, end) in enumerate(self.text.sentences):
            spans = [*self._listed(start, end), *self._terms(start, end), *(self._opening(end) if number == 0 else ())]
            spans += self._abbreviated(start, end) if self.abbreviations else ()
            # Capitals say nothing in a headline, so there NER is heard only where the KB has no name.
            self.in_headline = self._is_headline(number, start, end)
            self._pass_over_heading(start, end)
            while at < len(entities) and entities[at][0] < end:
                first, last, label = entities[at]
                if is_custom(label) or (first, last) in self.text.given_ids:
                    spans.append(_Span(first, min(last, end), _CUSTOM))
                elif label in NER_KINDS and not (self.in_headline and any(first <= s.first < last for s in spans)):
                    spans += self._recognised(first, min(last, end), label, spans)
                at += 1
            chosen = self._choose(spans)
            chosen += self._choose(list(self._capitals(start, end)))
            joined = self._joined(self._extended(sorted(chosen), start, end))
            found += (self._mention(span, number, start, end) for span in joined)
            self.name_ends.update(self.text.keys[span.last - 1] for span in joined if not self._sort(span.last - 1))
        return found

    def _is_headline(self, sentence: int, start: int, end: int) -> bool:
        words, minor = self.text.words[start:end], self.lexicon.words["minor"]
        if words[-1] == "." and sentence != self.text.title_sentence:
            return False
        return sum(self.text.capital[start:end]) > 1 and not any(word.islower() and word not in minor for word in words)

    def _pass_over_heading(self, start: int, end: int) -> None:
        """Capitals that open a sentence and end in a colon, as in "BACKGROUND AND AIM:", name nothing."""
        words = self.text.words
        if words[start].isupper() and ":" in words[start : min(end, start + 8)]:
            colon = words.index(":", start)
            if "".join(words[start:colon]).isupper() and self.text.key(start, colon) not in self.index.names:
                self.free[start:colon] = [False] * (colon - start)

    def _choose(self, spans: list[_Span]) -> list[_Span]:
        chosen = []
        for span in sorted(
            spans, key=lambda s: (s[2:] == (_KB, "common"), min(s.source, _ABBREVIATION), s.first - s.last, s.source)
        ):
            if all(self.free[span.first : span.last]) and (
                span.last - span.first <= MAX_NAME_TOKENS or span.source == _CUSTOM
            ):
                self.free[span.first : span.last] = [False] * (span.last - span.first)
                chosen.append(span)
        return chosen

    def _listed(self, start: int, end: int) -> Iterator[_Span]:
        """Matches of the title, the KB's names and demonyms."""
        keys, capital = self.text.keys, self.text.capital
        names, prefixes, demonyms, title = self.index.names, self.index.prefixes, self.lexicon.demonyms, self.title
        opener = title.partition(" ")[0]
        for first in [at for at in range(start, end) if capital[at] or keys[at] == opener or "0" <= keys[at] < ":"]:
            key = keys[first]
            if not key or key == "the" or (key in self.function and not capital[first]):
                continue
            for last in range(first + 1, min(end, first + MAX_NAME_TOKENS) + 1):
                if last > first + 1:
                    if self.text.words[last - 1][0] in _BREAKS:
                        break
                    if not keys[last - 1]:
                        continue
                    key = f"{key} {keys[last - 1]}"
                if key in demonyms and capital[first] and (key != title or first):
                    yield _Span(first, last, _DEMONYM, "demonym")
                elif key == title and self._is_title(first, last, start, end):
                    yield _Span(first, last, _TITLE if first < 2 else _KB)
                elif first == start and keys[first] in self.function and not self.labels[first]:
                    pass  # "In July" is no film
                elif key in names and (form := self._form(first, last, key, names[key])):
                    yield _Span(first, last, _KB, form)
                if not (key in prefixes or title.startswith(key) or (capital[first] and last == first + 1)):
                    break

    def _terms(self, start: int, end: int) -> Iterator[_Span]:
        """Matches of the KB's terms in any of their forms. In a terminology they rank as names do, in any case."""
        keys, words, capital, terms = self.text.keys, self.text.words, self.text.capital, self.index.terms
        stems, is_terminology = self.lexicon.stems, terms.is_terminology
        for first in range(start, end):
            if not (key := keys[first]) or key in self.function:
                continue
            if not is_terminology and capital[first] and (first > start or self.labels[first]):
                continue
            joined, last = stems(key), first + 1
            while True:
                if joined in terms.by_stems and self._is_a_term(first, last, joined):
                    yield _Span(first, last, _TERM if is_terminology else _KB, "common")
                if joined not in terms.prefixes:
                    break
                while last < end and (words[last] in _POSSESSIVES or (not keys[last] and words[last] not in _STOPS)):
                    last += 1
                if last == end or not keys[last] or last - first >= MAX_NAME_TOKENS:
                    break
                joined, last = joined + stems(keys[last]), last + 1

    def _is_a_term(self, first: int, last: int, stems: str) -> bool:
        key, known = self.text.key(first, last), self.index.possible_terms
        if key not in known:
            # A phrase that is a class, as "ice hockey team" is, mostly names what is within it.
            is_class = " " in key and self.lexicon.sort(key) not in ("", "person", "concept", "award")
            is_unused = is_class and not any(name.entity.fame for name in self.index.terms.by_stems[stems])
            is_plain = not (key[0].isdigit() or is_unused) and may_be_a_term(key, self.index)
            known[key] = len(stems) > 2 and not stems.isdigit() and (self.index.terms.is_terminology or is_plain)
        return known[key]

    def _abbreviated(self, start: int, end: int) -> Iterator[_Span]:
        """Each use of a short form, and each long form that is capitalised."""
        text = self.text
        for first in range(start, end):
            for last in (
                range(first + 1, min(first + 4, end + 1))
                if text.capital[first] or text.words[first][0].isdigit()
                else ()
            ):
                surface = text.text[text.starts[first] : text.ends[last - 1]]
                if surface in self.abbreviations or surface.removesuffix("s") in self.abbreviations:
                    yield _Span(first, last, _ABBREVIATION, "acronym")
        for first, last in self.abbreviations.values():
            is_proper = all(
                text.capital[at] or not text.keys[at] or text.keys[at] in self.function for at in range(first, last)
            )
            if start <= first < end and last - first > 1 and is_proper and text.capital[first]:
                yield _Span(first, last, _NER)

    def _is_title(self, first: int, last: int, start: int, end: int) -> bool:
        """Whether words like the title's name something. A headline that the text repeats does not."""
        words = self.text.words[first:last]
        if len(words) > 1 and not any(self.text.keys[start:first] + self.text.keys[last:end]):
            return False
        if any(word.islower() and word not in self.function for word in words[1:-1]):
            is_noun = self.text.word(first - 1).lower() == "the" or self.text.word(last) in {*_DEFINING, "("}
            if not is_noun:
                return False
        if "," in words:  # "Rome, Georgia" is two places
            qualifier = self.index.names.get(self.text.key(first + words.index(",") + 1, last), ())
            return self.labels[last - 1] != "GPE" and not any(name.entity.kind == "place" for name in qualifier)
        return not "".join(words).islower()

    def _form(self, first: int, last: int, key: str, names: list[Name]) -> str:
        """How the tokens name a KB entity that has their key, or the empty string if they only resemble its name."""
        surface = self.text.surface(first, last)
        if surface.islower() or self.labels[first:last].count("DATE") == last - first:
            return ""
        if key in self.lexicon.words["legal"] and self.text.word(first - 1) == ",":
            return ""
        if "," in surface and all(name.entity.kind in ("place", "") or "," not in name.text for name in names):
            return ""  # "Rome, Georgia" is two places
        if "," in surface and self.labels[first] == self.labels[last - 1] == "GPE":
            return ""
        if last > first + 1 and self._is_of_a_country(first, last):
            return ""
        known = self.index.possible_names
        if surface not in known:
            known[surface] = self._is_spelled_as(surface, key, names)
        return "name" * known[surface]

    def _is_spelled_as(self, surface: str, key: str, names: list[Name]) -> bool:
        if key.replace(" ", "").isdigit() or len(key) < 2 or _DAY.fullmatch(key):
            return False
        if key in self.plain and not surface.isupper():
            return False
        proper = (n for n in names if not n.entity.is_class or n.entity.sort == "award" or _is_proper_phrase(n))
        return any(self._cased_alike(surface, name.text) for name in proper)

    def _is_of_a_country(self, first: int, last: int) -> bool:
        """As "Malaysian Prime Minister" and "Canadian province" are, in which the country is the name."""
        keys, head = self.text.keys, last - 1
        is_common = self._sort(head) in ("region", "district") and not self.text.capital[head]
        is_after_a_country = keys[first] in self.lexicon.demonyms or self.labels[first] == "GPE"
        return is_after_a_country and (is_common or keys[head] in self.lexicon.people)

    def _cased_alike(self, surface: str, name: str) -> bool:
        if surface == name or (surface.isupper() and len(surface) > 4):
            return True
        if name.islower() or (len(name) < 6 and name.isupper() != surface.isupper()):
            return False
        ours, theirs = surface.split(), name.removeprefix("The ").removeprefix("the ").split()
        return all(ours[at][0].isupper() or not theirs[at][0].isupper() for at in (0, -1)) if theirs else False

    def _opening(self, end: int) -> Iterator[_Span]:
        """The full name with which a text opens, as in "Augusta Ada King (1815-1852) was" under "Ada King"."""
        words, keys = self.text.words, self.text.keys
        last = next(
            (at for at in range(1, min(end, MAX_NAME_TOKENS)) if words[at] in _DEFINING or words[at][0] == "("), 0
        )
        first = int(keys[0] == "the" or keys[0] in self.lexicon.words["titles"] - set(self.title.split()))
        while last > first and (not keys[last - 1] or keys[last - 1] in self.lexicon.words["suffixes"] - {"ii", "iii"}):
            last -= 1
        inner = {*self.lexicon.words["particles"], *self.title.split()}
        is_name = all(not words[at].islower() or keys[at] in inner for at in range(first, last))
        title, own = set(self.title.split()) - self.function, set(self.text.key(first, last).split())
        introduces = keys[0] in self.function and keys[0] != "the" and keys[0] not in self.title.split()
        introduces |= own <= self.plain and own != title  # "He was"
        if last > first and is_name and not introduces and 2 * len(title & own) >= min(len(title), len(own) + 1) > 0:
            yield _Span(first, last, _TITLE)

    def _recognised(self, first: int, last: int, label: str, listed: list[_Span]) -> list[_Span]:
        """NER's span, trimmed. Where it strings known names together, they are used instead."""
        words, keys, capital = self.text.words, self.text.keys, self.text.capital
        while first < last and (not keys[first] or keys[first] == "the" or words[first].islower()):
            first += 1
        while first < last and (not keys[last - 1] or words[last - 1] in _POSSESSIVES or words[last - 1].islower()):
            last -= 1
        if last - first > 2 and words[last - 2] in ("in", "since", "from", "until") and keys[last - 1].isdigit():
            return self._recognised(first, last - 2, label, listed)
        if last - first > 2 and keys[first] in self.offices and words[first + 1] == "of":
            return self._recognised(first + 2, last, label, listed)
        if last - first > 1 and keys[first] in self.lexicon.words["honorifics"]:
            return self._recognised(first + 1, last, label, listed)
        if first == last or not any(capital[first:last]) or self.text.key(first, last) in self.plain:
            return []
        inside = [s for s in listed if first <= s.first and s.last <= last and s.form != "common"]
        cuts = [at for at in range(first, last) if words[at][0] in _BREAKS or words[at] == ":" or self._is_verb(at)]
        cuts += [
            at for at in range(first, last) if words[at] == "," and keys[at + 1] not in self.lexicon.words["legal"]
        ]
        if not cuts and any(s.first == first for s in inside) and any(s.last == last for s in inside):
            cuts = [
                at
                for at in range(first, last)
                if (words[at] in _POSSESSIVES or words[at] in ("and", "&", "-", "–", "in"))
                and any(s.first == first and s.last == at for s in inside)
                and any(s.first == at + 1 and s.last == last for s in inside)
            ]
        cuts += [at for at in range(first + 1, last - 1) if self._ends_a_phrase(at, last, inside)]
        cuts += [  # "Punjab Province of Pakistan", "Atlanta Dream of the WNBA"
            at
            for at in range(first + 2, last - 1)
            if words[at] == "of"
            and (self._sort(at - 1) in _NAMED_BY_PLACE - {"person", "country"} or words[at + 1] == "the")
            and any(s.first in (at + 1, at + 2) and s.last == last for s in inside)
            and not any(s[:2] == (first, last) for s in inside)
        ]
        if cuts:
            cut = min(cuts)
            return self._recognised(first, cut, label, listed) + self._recognised(cut + 1, last, label, listed)
        if keys[first] in self.lexicon.words["compass"] and words[first + 1 : first + 2] == ["of"]:
            return self._recognised(first + 2, last, label, listed)
        if keys[first] in self.lexicon.words["compass"] and any(s[:2] == (first + 1, last) for s in inside):
            return [_Span(first, last, _NER)] if label == "ORG" or len(keys[first]) < 6 else []
        return [_Span(first, last, _NER)]

    def _ends_a_phrase(self, token: int, last: int, inside: list[_Span]) -> bool:
        """As "President" does in "U.S. President Obama", and "of" in "Baldwin Locomotive Company of Ohio"."""
        word, follows = self.text.words[token], token + 1 + (self.text.words[token + 1] == "the")
        if not any(s[:2] == (follows, last) for s in inside) or any(s.first <= token < s.last for s in inside):
            return False
        is_company = self._sort(token - 1) == "company" and token > 2 and all(self.text.capital[token - 3 : token])
        is_title = self.text.keys[token] in self.lexicon.words["titles"]
        return is_title or (word == "of" and is_company) or (word == "for" and follows > token + 1)

    def _is_verb(self, token: int) -> bool:
        word = self.text.words[token]
        return self.lexicon.english and word.islower() and word.endswith(("ed", "ing")) and len(word) > 4

    def _capitals(self, start: int, end: int) -> Iterator[_Span]:
        """Capitalised words that nothing else has claimed: two or more, an acronym, or an earlier name's last."""
        if not self.lexicon.english:
            return
        capital, free, last = self.text.capital, self.free, start - 1
        for first in [at for at in range(start, end) if capital[at] and free[at]]:
            if first <= last:
                continue
            last = first
            while last < end and self._is_loose(last):
                last += 1
                if last + 1 < end and self.text.words[last] in _JOINERS and self._is_loose(last + 1):
                    last += 1
            is_acronym = last > first and self.text.word(first - 1) == "(" and self.text.words[first].isupper()
            is_acronym = is_acronym and self.text.word(last) != ":"
            is_name = last - first > 1 or is_acronym or (last > first and self._is_a_name_alone(first, start))
            if is_name and self.text.keys[first] not in self.lexicon.words["titles"]:
                yield _Span(first, last, _CAPITALS)

    def _is_a_name_alone(self, token: int, start: int) -> bool:
        """As the last word of an earlier name is, and any within a sentence that is no common noun or title."""
        key, word = self.text.keys[token], self.text.words[token]
        is_noun = key in self.lexicon.people or self.lexicon.is_generic(key) or self.labels[token] in _NUMBERS
        is_inner = token > start and self.text.words[token - 1] not in _OPEN_A_CLAUSE and len(word) > 2
        return key in self.name_ends or (not is_noun and (is_inner or word[0].islower()))

    def _is_loose(self, token: int) -> bool:
        """Whether a token is a capitalised word that is in no name yet."""
        word = self.text.words[token]
        is_plain = self.text.keys[token] in self.plain and not (word.isupper() and len(word) > 1)
        return self.text.capital[token] and self.free[token] and not is_plain and not self.in_headline

    def _extended(self, spans: list[_Span], start: int, end: int) -> Iterator[_Span]:
        """Let a name take in the capitalised noun after it, as in "Floyd County", and a title's "The"."""
        for span in spans:
            first, last = span.first, span.last
            if span.form in ("name", "demonym") and span.source > _TITLE:
                while last < end and self._is_loose(last) and self._sort(last) not in ("", "person"):
                    last += 1
                last += self._legal_form(last, end)
                if span.form == "name" and self._is_of_phrase(first - 2, start):
                    first -= 2
                elif span.source == _NER and last == first + 1 and first > start and self._is_forename(first - 1):
                    first -= 1
            if (
                first - 1 > start
                and self.text.words[first - 1] == "The"
                and self.free[first - 1]
                and span.source not in (_CUSTOM, _ABBREVIATION, _TERM)
            ):
                first -= 1
            yield _Span(first, last, span.source, span.form if last == span.last else "name")

    def _legal_form(self, token: int, end: int) -> int:
        """How many tokens from here on make a company's legal form, as in "Acme plc"."""
        is_legal = token < end and self.free[token] and self.text.keys[token] in self.lexicon.words["legal"]
        return int(is_legal and (self.text.capital[token] or self.text.keys[token] in ("plc", "ltd")))

    def _is_forename(self, token: int) -> bool:
        """As "Emmy" is where NER finds only "Noether": a surname hardly stands alone the first time."""
        key, surname = self.text.keys[token], self.text.keys[token + 1]
        is_first_use = surname not in self.name_ends and surname not in self.title.split()
        is_word = (
            key in self.lexicon.words["titles"] or key in self.lexicon.sort_of or key.endswith(("ly", "ing", "ed"))
        )
        return self.labels[token + 1] == "PERSON" and is_first_use and self._is_loose(token) and not is_word

    def _is_of_phrase(self, noun: int, start: int) -> bool:
        """As in "Bank of Ireland", which is not Ireland. "King of Spain" does name Spain."""
        if noun <= start or self.text.words[noun + 1] != "of" or not self._is_loose(noun):
            return False
        is_office = self.text.keys[noun] in self.lexicon.words["titles"] or self.text.keys[noun] in self.offices
        return not is_office and self._sort(noun) not in _NAMED_BY_PLACE

    def _joined(self, spans: Iterator[_Span]) -> list[_Span]:
        """Join names that touch, as in "Big West" or "Irkutsk Airport", where they are one name rather than two."""
        joined: list[_Span] = []
        for span in spans:
            if joined and self._is_one_name(joined[-1], span):
                span = _Span(joined.pop().first, span.last, _CAPITALS)
            joined.append(span)
        return joined

    def _is_one_name(self, left: _Span, right: _Span) -> bool:
        if (
            left.last != right.first
            or right.last - left.first > MAX_NAME_TOKENS
            or min(left.source, right.source) <= _TITLE
        ):
            return False
        if self.text.word(left.first - 1) == "," and self.labels[left.first] == "GPE" and left.source == _KB:
            return False  # the second place of "Budapest, Hungary" is whole
        if self.text.keys[right.last - 1] in self.lexicon.people and self.labels[right.first] != "PERSON":
            return False  # "U.S. Senator"
        if {left.form, right.form} != {"name"} or self.text.keys[left.last - 1] in self.lexicon.words["titles"]:
            return False
        if self.labels[right.first] == "PERSON" and self.labels[left.first] != "PERSON":
            return False  # "Apple founder" has a word between, but "Microsoft CEO Satya Nadella" has none
        is_person = self.labels[left.first] == self.labels[right.first] == "PERSON" and not self.in_headline
        is_part = self.lexicon.is_generic(self.text.key(right.first, right.last))  # "Ohio House of Representatives"
        return self.lexicon.english and (
            is_person or is_part or 1 in (left.last - left.first, right.last - right.first)
        )

    def _sort(self, token: int) -> str:
        return self.lexicon.sort_of.get(self.text.keys[token], "")

    def _mention(self, span: _Span, sentence: int, start: int, end: int) -> Mention:
        first, last, text = span.first, span.last, self.text
        label = self.labels[last - 1] if self.labels[last - 1] not in _NUMBERS else ""
        label = "" if label == "NORP" and text.words[first].isupper() else label
        mention = Mention(first, last, sentence, span.form, label, is_topic=span.source == _TITLE)
        mention.in_headline = self.in_headline and span.source != _CUSTOM
        if span.source == _CUSTOM or span.form == "acronym":
            return mention
        if span.form == "common":
            return mention
        if span.form == "name" and span.source != _TITLE and last - first == 1 and self._is_common_noun(first, start):
            mention.form = "common"
            return mention
        if span.form == "demonym" and self._names_a_language(first, last):
            mention.form, mention.label = "name", "LANGUAGE"
        if span.source == _KB and span.form == "name" and last - first == 1:
            titles = self.lexicon.words["titles"] | self.lexicon.words["compass"]
            beside = (at for at in (first - 1, last) if start < at < end)
            in_longer_name = any(self._continues_a_name(at) and text.keys[at] not in titles for at in beside)
            in_longer_name |= self._is_hyphenated(first - 1, first - 2) or self._is_hyphenated(last, last + 1)
            mention.doubtful = in_longer_name or (first == start and not label)
        if last - first == 1 and text.keys[first] in self.lexicon.words["titles"]:
            mention.doubtful = True  # "the Queen"
        elif text.word(first - 1) == ":" and text.word(first - 2).isupper() and text.words[first].isupper():
            mention.doubtful = True  # a code, as in "(NYSE: ACM)"
        elif text.word(first - 1) == ":" and text.word(first - 2).lower() in self.lexicon.demonyms:
            mention.doubtful = True  # a translation, as in "(German: Köln)"
        return mention

    def _is_common_noun(self, token: int, start: int) -> bool:
        """As in "served as Mayor": the KB knows the word best in lower case, and no other capital is beside it."""
        text = self.text
        names = self.index.names.get(text.keys[token], ())
        if not names or not may_be_a_term(text.keys[token], self.index):
            return False
        if self.labels[token] in ("PERSON", "GPE") or text.word(token + 1)[:1].isupper():
            return False
        best = max(names, key=lambda name: (name.entity.fame, name.is_label))
        return best.text == text.words[token].lower() and not (token > start + 1 and text.capital[token - 1])

    def _continues_a_name(self, token: int) -> bool:
        is_apart = self.labels[token] == "PERSON" or self.text.keys[token] in self.lexicon.demonyms
        return self._is_loose(token) or (self.text.capital[token] and not self.free[token] and not is_apart)

    def _is_hyphenated(self, hyphen: int, other: int) -> bool:
        """Whether a hyphen without spaces ties a name to another capitalised word, as in "Hesse-Darmstadt"."""
        text = self.text
        if text.word(hyphen) != "-" or not text.word(other)[:1].isupper():
            return False
        return text.ends[min(hyphen, other)] == text.starts[max(hyphen, other)]

    def _names_a_language(self, first: int, last: int) -> bool:
        after = self.text.word(last + (self.text.word(last) == "-")).lower()
        if after == ":" or after in self.lexicon.words["language_uses"]:
            return True
        stands_alone = not after.isalpha() or after in self.function
        return stands_alone and self.text.word(first - 1).lower() in ("in", "into", "from", "speaks", "spoke")
