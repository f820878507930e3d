"""Propose the spans that match a document's title, its abbreviations, or the KB's names and terms."""

import re
from collections.abc import Iterator

from kgpop.link.disambiguation import may_be_a_term
from kgpop.link.entities import Name
from kgpop.link.index import KbIndex
from kgpop.link.names import name_key, split_qualifier
from kgpop.link.spans import (
    ABBREVIATION,
    BREAKS,
    DEMONYM,
    KB,
    MAX_NAME_TOKENS,
    NER,
    POSSESSIVES,
    TERM,
    TITLE,
    Span,
)
from kgpop.link.text import Text

_DEFINING = frozenset({",", "is", "was", "are", "were"})
_STOPS = BREAKS | {",", ":"}
_DAY = re.compile(r"(january|february|march|april|may|june|july|august|(septem|octo|novem|decem)ber) \d+")


def _is_proper_phrase(name: Name) -> bool:
    """As "Bronze Age" is, though a KB may have it as a class."""
    return name.is_label and " " in name.text and name.text.istitle()


class Matcher:
    def __init__(self, text: Text, index: KbIndex, abbreviations: dict[str, tuple[int, int]]) -> None:
        self.text, self.index, self.lexicon, self.labels = text, index, index.lexicon, text.labels
        self.function, self.plain = self.lexicon.words["function"], self.lexicon.plain
        self.abbreviations, self.title = abbreviations, name_key(split_qualifier(text.title)[0])

    def matches(self, start: int, end: int) -> list[Span]:
        """Those of a sentence, which may overlap."""
        spans = [*self._listed(start, end), *self._terms(start, end), *(self._opening(end) if start == 0 else ())]
        return [*spans, *self._abbreviated(start, end)] if self.abbreviations else spans

    def _listed(self, start: int, end: int) -> Iterator[Span]:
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
                    if self.text.words[last - 1][0] in BREAKS:
                        break
                    if not keys[last - 1]:
                        continue
                    key = f"{key} {keys[last - 1]}"
                if key in demonyms and capital[first] and (key != title or first):
                    yield Span(first, last, DEMONYM, "demonym")
                elif key == title and self._is_title(first, last, start, end):
                    yield Span(first, last, TITLE if first < 2 else KB)
                elif first == start and keys[first] in self.function and not self.labels[first]:
                    pass  # "In July" is no film
                elif key in names and (form := self._form(first, last, key, names[key])):
                    yield Span(first, last, KB, form)
                if not (key in prefixes or title.startswith(key) or (capital[first] and last == first + 1)):
                    break

    def _terms(self, start: int, end: int) -> Iterator[Span]:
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
                    yield Span(first, last, TERM if is_terminology else KB, "common")
                if joined not in terms.prefixes:
                    break
                while last < end and (words[last] in POSSESSIVES or (not keys[last] and words[last] not in _STOPS)):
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

    def _abbreviated(self, start: int, end: int) -> Iterator[Span]:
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
                    yield Span(first, last, ABBREVIATION, "acronym")
        for first, last in self.abbreviations.values():
            is_proper = all(
                text.capital[at] or not text.keys[at] or text.keys[at] in self.function for at in range(first, last)
            )
            if start <= first < end and last - first > 1 and is_proper and text.capital[first]:
                yield Span(first, last, NER)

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
        is_common = self.lexicon.sort_of.get(keys[head]) in ("region", "district") and not self.text.capital[head]
        is_after_a_country = keys[first] in self.lexicon.demonyms or self.labels[first] == "GPE"
        return is_after_a_country and (is_common or keys[head] in self.lexicon.people)

    def _cased_alike(self, surface: str, name: str) -> bool:
        if surface == name or (surface.isupper() and len(surface) > 4):
            return True
        if name.islower() or (len(name) < 6 and name.isupper() != surface.isupper()):
            return False
        ours, theirs = surface.split(), name.removeprefix("The ").removeprefix("the ").split()
        return all(ours[at][0].isupper() or not theirs[at][0].isupper() for at in (0, -1)) if theirs else False

    def _opening(self, end: int) -> Iterator[Span]:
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
            yield Span(first, last, TITLE)
