"""Resolve pronouns, and phrases such as "the film", to the names before them. English only."""

from collections import Counter

from kgpop.link.lexicon import Lexicon
from kgpop.link.text import Mention, Referent, Text

_PERSONAL = {"he": "m", "him": "m", "his": "m", "she": "f", "her": "f"}
_IMPERSONAL = {"it", "its"}
_PLURAL = {"they", "their"}
_EMPTY_IT = frozenset("said believed thought announced reported revealed possible likely decided clear".split())
_SPOUSES = frozenset({"wife", "husband"})
_LOOKBACK = 12  # names
_STANDS_FOR = {"group": {"band", "company"}, "series": {"software", "text"}, "station": {"broadcaster"}}


def add_anaphors(text: Text, names: list[Mention], lexicon: Lexicon) -> list[Mention]:
    """Return the names and the anaphors that could be resolved, in order."""
    return _Resolver(text, lexicon, names).resolve() if lexicon.english else names


class _Resolver:
    def __init__(self, text: Text, lexicon: Lexicon, names: list[Mention]) -> None:
        self.text, self.lexicon = text, lexicon
        self.named = {mention.first: mention for mention in names if mention.form != "common"}
        self.common = {mention.first: mention for mention in names if mention.form == "common"}
        self.topic = next((m.referent for m in names if m.is_topic), None)
        self.found: list[Mention] = []
        # A text about a person speaks of that person most.
        used = Counter(_PERSONAL[key] for key in text.keys if key in _PERSONAL)
        self.genders = {self.topic: used.most_common(1)[0][0]} if self.topic and used and text.title else {}
        self.subject: Referent | None = None  # of the current sentence, or else of the one before
        self.subject_unknown = False  # the sentence before was about something without a name

    def resolve(self) -> list[Mention]:
        words = self.text.words
        for sentence, (start, end) in enumerate(self.text.sentences):
            at, opened = start, False
            while at < end:
                word, mention = words[at].lower(), self.named.get(at)
                if not mention and (word in _PERSONAL or word in _IMPERSONAL or word in _PLURAL):
                    mention = self._pronoun(at, word, sentence)
                elif not mention and word in ("the", "this"):
                    mention = self._nominal(at, end, sentence)
                if mention := mention or self.common.get(at):
                    self.found.append(mention)
                    if not opened and self._is_subject(mention, start):
                        self.subject, opened = mention.referent, True
                at = mention.last if mention else at + 1
            self.subject_unknown = not opened
        return self.found

    def _is_subject(self, mention: Mention, start: int) -> bool:
        """Whether a mention is neither a possessor nor in a phrase such as "in Paris"."""
        before, text = mention.first - 1, self.text
        before -= text.word(before).lower() == "the"
        if mention.form in ("demonym", "common") or text.word(mention.last) in ("'s", "’s"):
            return False
        if text.keys[mention.first] in ("his", "her", "its", "their"):
            return False
        if before < start or (text.word(before).isdigit() and text.word(before - 1) != "the"):
            return True
        follows_place = text.word(before) == "," and not text.word(mention.last).islower()
        return text.word(before) == "," and not follows_place

    def _pronoun(self, at: int, word: str, sentence: int) -> Mention | None:
        if word in _PERSONAL:
            gender = _PERSONAL[word]
            fitting = [r for r in self._salient() if r.best_kind == "person" and self.genders.get(r, gender) == gender]
            fitting.sort(key=lambda r: r not in self.genders)
            if not fitting:  # a person whom no pronoun has had, named just before
                recent = {m.referent for m in self.found[-3:] if m.referent and m.referent.best_kind == "person"}
                fitting = [r for r in recent if self.genders.get(r, gender) == gender] if len(recent) == 1 else []
            if (beside := self._conjoined_person(at)) and word in ("his", "her") and [beside] != fitting[:1]:
                # "A and his wife" is A's, but "with A and his brother" may be either's
                is_couple = not _SPOUSES.isdisjoint(self.text.keys[at + 1 : at + 3])
                return Mention(at, at + 1, sentence, "pronoun", referent=beside, certainty=0.8) if is_couple else None
            if fitting:
                self.genders[fitting[0]] = gender
        elif word in _PLURAL:
            fitting = [r for r in self._salient() if r.best_kind == "organisation"]
        elif word == "it" and _EMPTY_IT & set(self.text.keys[at + 1 : at + 4]):
            return None
        else:
            fitting = [r for r in self._salient() if r.best_kind != "person"]
        if not fitting:
            return None
        certainty = 1.0 if fitting == [self.topic] or not self.topic else 0.6
        certainty *= 0.7 if self.subject_unknown and self.found[-1].sentence < sentence else 1.0
        return Mention(at, at + 1, sentence, "pronoun", referent=fitting[0], certainty=certainty)

    def _conjoined_person(self, at: int) -> Referent | None:
        """The person who is named just before "and" and this token, but for an aside such as life dates."""
        before = self.found[-1] if self.found and self.text.word(at - 1) == "and" else None
        aside = self.text.words[before.last : at - 1] if before else []
        is_adjacent = not aside or (aside[0][0], aside[-1][-1]) == ("(", ")")
        if before and is_adjacent and before.referent and before.referent.best_kind == "person":
            return before.referent
        return None

    def _salient(self) -> list[Referent]:
        """The last subject, then the topic, once they have been named."""
        topic = self.topic if self.topic and self.found and self._introduced(self.topic) else None
        return list(dict.fromkeys(filter(None, (self.subject, topic))))

    def _introduced(self, referent: Referent) -> bool:
        return referent.named_at is not None and referent.named_at.first <= self.found[-1].first

    def _nominal(self, at: int, end: int, sentence: int) -> Mention | None:
        text, noun, after = self.text, self.text.word(at + 1), self.text.word(at + 2)
        sort = self.lexicon.sort_of.get(noun)
        if not sort or at + 1 >= end or sort == "concept" or at + 2 in self.named or at + 1 in self.named:
            return None
        if after in ("of", "-", "that", "which", "where") or after in self.lexicon.sort_of or after[:1].isupper():
            return None
        if text.word(at - 1) in ("is", "was", "as", "became"):
            return None
        recent = [m.referent for m in reversed(self.found[-_LOOKBACK:]) if m.referent and m.form != "common"]
        salient = self._salient()
        for referent in (*salient, *recent):
            own = {referent.noun, *(referent.entity.nouns if referent.entity else ())}
            sorts = {referent.sort, referent.entity.sort if referent.entity else ""}
            loosely = sort != "person" and referent in salient and sorts & {sort, *_STANDS_FOR.get(noun, ())}
            if (
                noun in own
                or (loosely and self.lexicon.kind_of[sort] != "place")
                or (loosely and noun in ("city", "town"))
            ):
                certainty = 1.0 if referent.is_topic else 0.6
                return Mention(at, at + 2, sentence, "nominal", referent=referent, certainty=certainty)
        return None
