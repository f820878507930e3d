"""Find a document's names: choose among the matches, NER's spans and runs of capitals, and mend their edges."""

import re
from collections.abc import Iterator

from kgpop.link.disambiguation import may_be_a_term
from kgpop.link.index import KbIndex
from kgpop.link.matching import Matcher
from kgpop.link.spans import (
    ABBREVIATION,
    BREAKS,
    CAPITALS,
    CUSTOM,
    KB,
    MAX_NAME_TOKENS,
    NER,
    NER_KINDS,
    NUMBERS,
    POSSESSIVES,
    TERM,
    TITLE,
    Span,
    is_custom,
)
from kgpop.link.text import Mention, Text

_NAMED_BY_PLACE = frozenset({"person", "country", "region", "district", "settlement"})
_JOINERS = frozenset({"-", "&", "of"})
_SINGULAR_VERBS = frozenset("is was has had became began grew won went left took made wrote holds lives works".split())
_COMMON_ENDINGS = tuple("s ing ion ment ly ity ism nce ure ship age ogy ness ed al ic thing body one".split())
_NICKNAME_MARKS = frozendict({'"': '"', "“": "”", "(": ")", "'": "'", "‘": "’"})
_LIFE_DATES = re.compile(r"^[^)]*(\bborn\b|\d{4}[^)]* [-–—] [^)]*\d{4})")
_HONOUR = re.compile(r"(?![IVX]+$)[A-Z]{2,5}|[A-Z]{2}[a-z]+|(?:[A-Z][a-z]?\.){2,3}")
_WITHIN_A_NAME = frozenset({"i", "-", '"', "“", "”"})
_OPEN_A_CLAUSE = frozenset(':"“')


def find_names(text: Text, index: KbIndex, abbreviations: dict[str, tuple[int, int]]) -> list[Mention]:
    """Return the mentions by name, in order and without overlaps."""
    return _Finder(text, index, abbreviations).mentions()


class _Finder:
    def __init__(self, text: Text, index: KbIndex, abbreviations: dict[str, tuple[int, int]]) -> None:
        self.text, self.index, self.lexicon, self.labels = text, index, index.lexicon, text.labels
        self.offices, self.plain = self.lexicon.words["offices"], self.lexicon.plain
        self.matcher = Matcher(text, index, abbreviations)
        self.free = [True] * len(text.words)
        self.in_headline = False
        self.name_ends: set[str] = set()

    def mentions(self) -> list[Mention]:
        found: list[Mention] = []
        entities, at = self.text.entities, 0
        for number, (start, end) in enumerate(self.text.sentences):
            spans = self.matcher.matches(start, end)
            # Capitals say nothing in a headline, so there NER is heard only where the KB has no name.
            self.in_headline = self._is_headline(number, start, end)
            self._pass_over_heading(start, end)
            while at < len(entities) and entities[at][0] < end:
                first, last, label = entities[at]
                if is_custom(label) or (first, last) in self.text.given_ids:
                    spans.append(Span(first, min(last, end), CUSTOM))
                elif label in NER_KINDS and not (self.in_headline and any(first <= s.first < last for s in spans)):
                    spans += self._recognised(first, min(last, end), label, spans)
                at += 1
            chosen = self._choose([*spans, *self._full_name(start, end)])
            chosen += self._choose(list(self._capitals(start, end)))
            joined = self._joined(self._extended(sorted([*chosen, *self._opening_name(start, end)]), start, end))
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

    def _choose(self, spans: list[Span]) -> list[Span]:
        chosen = []
        for span in sorted(
            spans, key=lambda s: (s[2:] == (KB, "common"), min(s.source, ABBREVIATION), s.first - s.last, s.source)
        ):
            if all(self.free[span.first : span.last]) and (
                span.last - span.first <= MAX_NAME_TOKENS or span.source == CUSTOM
            ):
                self.free[span.first : span.last] = [False] * (span.last - span.first)
                chosen.append(span)
        return chosen

    def _recognised(self, first: int, last: int, label: str, listed: list[Span]) -> list[Span]:
        """NER's span, trimmed. Where it strings known names together, they are used instead."""
        words, keys, capital = self.text.words, self.text.keys, self.text.capital
        while first < last and (not keys[first] or keys[first] == "the" or words[first].islower()):
            first += 1
        while first < last and (not keys[last - 1] or words[last - 1] in POSSESSIVES or words[last - 1].islower()):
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
        cuts = [at for at in range(first, last) if words[at][0] in BREAKS or words[at] == ":" or self._is_verb(at)]
        cuts += [
            at for at in range(first, last) if words[at] == "," and keys[at + 1] not in self.lexicon.words["legal"]
        ]
        if not cuts and any(s.first == first for s in inside) and any(s.last == last for s in inside):
            cuts = [
                at
                for at in range(first, last)
                if (words[at] in POSSESSIVES or words[at] in ("and", "&", "-", "–", "in"))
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
            return [Span(first, last, NER)] if label == "ORG" or len(keys[first]) < 6 else []
        return [Span(first, last, NER)]

    def _ends_a_phrase(self, token: int, last: int, inside: list[Span]) -> bool:
        """As "President" does in "U.S. President Obama", and "of" in "Baldwin Locomotive Company of Ohio"."""
        word, follows = self.text.words[token], token + 1 + (self.text.words[token + 1] == "the")
        if not any(s[:2] == (follows, last) for s in inside) or any(s.first <= token < s.last for s in inside):
            return False
        is_company = self._sort(token - 1) == "company" and token > 2 and all(self.text.capital[token - 3 : token])
        is_title = self.text.keys[token] in self.lexicon.words["titles"]
        return is_title or (word == "of" and is_company) or (word == "for" and follows > token + 1)

    def _is_verb(self, token: int, *endings: str) -> bool:
        word = self.text.words[token]
        return self.lexicon.english and word.islower() and word.endswith(endings or ("ed", "ing")) and len(word) > 4

    def _capitals(self, start: int, end: int) -> Iterator[Span]:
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
                yield Span(first, last, CAPITALS)

    def _full_name(self, start: int, end: int) -> Iterator[Span]:
        """All the capitals that open a sentence before life dates, which NER often cuts up. Honours name nothing."""
        words, keys, lists = self.text.words, self.text.keys, self.lexicon.words
        bracket = next((at for at in range(start + 2, min(end, start + MAX_NAME_TOKENS)) if words[at] == "("), 0)
        if not (bracket and self.lexicon.english and _LIFE_DATES.search(" ".join(words[bracket : bracket + 24]))):
            return
        first, last = start + (keys[start] in lists["titles"]), bracket
        while last > first and (words[last - 1] == "," or _HONOUR.fullmatch(words[last - 1])):
            last -= 1
        inner = (word for at, word in enumerate(words[first:last], first) if not self.text.capital[at])
        is_name = all(word in lists["particles"] or word in _WITHIN_A_NAME for word in inner)
        if last - first > 1 and is_name and "PERSON" in self.labels[first:last] and keys[first] not in self.plain:
            self.free[last:bracket] = [False] * (bracket - last)
            yield Span(first, last, NER)

    def _opening_name(self, start: int, end: int) -> Iterator[Span]:
        """A lone capitalised word before a verb, as in "Overend was", unless it looks like a common noun."""
        words, key = self.text.words, self.text.keys[start]
        verb = start + 1 + (self.text.word(start + 1) in ("also", "then", "later"))
        if not self.lexicon.english or verb >= end or not self._is_loose(start) or self.labels[start] in NUMBERS:
            return
        is_noun = key.endswith(_COMMON_ENDINGS) or key in self.lexicon.people or self.lexicon.is_generic(key)
        is_known = key in self.index.names or key in self.lexicon.words["openers"] or key in words
        if (words[verb] in _SINGULAR_VERBS or self._is_verb(verb, "ed")) and len(key) > 2 and not (is_noun or is_known):
            yield Span(start, start + 1, CAPITALS)

    def _is_a_name_alone(self, token: int, start: int) -> bool:
        """As the last word of an earlier name is, and any within a sentence that is no common noun or title."""
        key, word = self.text.keys[token], self.text.words[token]
        is_noun = key in self.lexicon.people or self.lexicon.is_generic(key) or self.labels[token] in NUMBERS
        is_inner = token > start and self.text.words[token - 1] not in _OPEN_A_CLAUSE and len(word) > 2
        return key in self.name_ends or (not is_noun and (is_inner or word[0].islower()))

    def _is_loose(self, token: int) -> bool:
        """Whether a token is a capitalised word that is in no name yet."""
        word = self.text.words[token]
        is_plain = self.text.keys[token] in self.plain and not (word.isupper() and len(word) > 1)
        return self.text.capital[token] and self.free[token] and not is_plain and not self.in_headline

    def _extended(self, spans: list[Span], start: int, end: int) -> Iterator[Span]:
        """Let a name take in the capitalised noun after it, as in "Floyd County", and a title's "The"."""
        for span in spans:
            first, last = span.first, span.last
            if span.form in ("name", "demonym") and span.source > TITLE:
                while last < end and self._is_loose(last) and self._sort(last) not in ("", "person"):
                    last += 1
                last += self._legal_form(last, end)
                if span.form == "name" and self._is_of_phrase(first - 2, start):
                    first -= 2
                elif span.source == NER and last == first + 1 and first > start and self._is_forename(first - 1):
                    first -= 1
            if (
                first - 1 > start
                and self.text.words[first - 1] == "The"
                and self.free[first - 1]
                and span.source not in (CUSTOM, ABBREVIATION, TERM)
            ):
                first -= 1
            yield Span(first, last, span.source, span.form if last == span.last else "name")

    def _legal_form(self, token: int, end: int) -> int:
        """How many tokens from here on make a company's legal form, as in "Acme plc"."""
        is_legal = token < end and self.free[token] and self.text.keys[token] in self.lexicon.words["legal"]
        return int(is_legal and (self.text.capital[token] or self.text.keys[token] in ("plc", "ltd")))

    def _is_forename(self, token: int) -> bool:
        """As "Emmy" is where NER finds only "Noether": a surname hardly stands alone the first time."""
        key, surname = self.text.keys[token], self.text.keys[token + 1]
        is_first_use = surname not in self.name_ends and surname not in self.matcher.title.split()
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

    def _joined(self, spans: Iterator[Span]) -> list[Span]:
        """Join names that touch, as in "Big West" or "Irkutsk Airport", where they are one name rather than two."""
        joined: list[Span] = []
        for span in spans:
            if joined and self._is_one_name(joined[-1], span):
                span = Span(joined.pop().first, span.last, CAPITALS)
            if len(joined) > 1 and self._is_around_a_nickname(joined[-2], span):
                span = Span(joined[-2].first, span.last, CAPITALS)
                del joined[-2:]
            elif joined and self._is_around_a_nickname(joined[-1], span):
                span = Span(joined.pop().first, span.last, CAPITALS)
            joined.append(span)
        return joined

    def _is_around_a_nickname(self, left: Span, right: Span) -> bool:
        """As the two parts of 'Robert "Bob" Arum' are."""
        words = self.text.words[left.last : right.first]
        is_marked = len(words) == 3 and _NICKNAME_MARKS.get(words[0]) == words[2] and words[1].istitle()
        is_short = right.last - left.first <= MAX_NAME_TOKENS and right.last - right.first < 4
        return is_marked and is_short and min(left.source, right.source) > TITLE and left.form == right.form == "name"

    def _is_one_name(self, left: Span, right: Span) -> bool:
        if (
            left.last != right.first
            or right.last - left.first > MAX_NAME_TOKENS
            or min(left.source, right.source) <= TITLE
        ):
            return False
        if self.text.word(left.first - 1) == "," and self.labels[left.first] == "GPE" and left.source == KB:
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

    def _mention(self, span: Span, sentence: int, start: int, end: int) -> Mention:
        first, last, text = span.first, span.last, self.text
        label = self.labels[last - 1] if self.labels[last - 1] not in NUMBERS else ""
        label = "PERSON" if span.source == NER and "PERSON" in self.labels[first:last] and label != "ORG" else label
        label = "" if label == "NORP" and text.words[first].isupper() else label
        mention = Mention(first, last, sentence, span.form, label, is_topic=span.source == TITLE)
        mention.in_headline = self.in_headline and span.source != CUSTOM
        if span.source == CUSTOM or span.form == "acronym":
            return mention
        if span.form == "common":
            return mention
        if span.form == "name" and span.source != TITLE and last - first == 1 and self._is_common_noun(first, start):
            mention.form = "common"
            return mention
        if span.form == "demonym" and self._names_a_language(first, last):
            mention.form, mention.label = "name", "LANGUAGE"
        if span.source == KB and span.form == "name" and last - first == 1:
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
        stands_alone = not after.isalpha() or after in self.lexicon.words["function"]
        return stands_alone and self.text.word(first - 1).lower() in ("in", "into", "from", "speaks", "spoke")
