"""Resolve pronouns, and phrases such as "the film", to the names before them. One in doubt is left unresolved."""

from collections import Counter

from kgpop.link.lexicon import Lexicon
from kgpop.link.text import Mention, Referent, Text

_PERSONAL = frozendict(he="male", him="male", his="male", she="female", her="female")
_RELATIVE = frozenset({"who", "whom", "whose"})
_SPEAKER = frozendict(i="person", my="person", me="person", we="organisation", our="organisation")
_PRONOUNS = frozenset({*_PERSONAL, *_RELATIVE, *_SPEAKER, "it", "its", "they", "their"})
_POSSESSIVES = frozenset({"his", "her", "its", "their", "my", "our"})
_OPENERS = _PRONOUNS | {"the", "this"}
_EMPTY_IT = frozenset("said believed thought announced reported revealed possible likely decided clear".split())
_SPOUSES = frozenset({"wife", "husband"})
_QUOTES = frozenset('"“”')
_LOOKBACK = 12  # names
_STANDS_FOR = frozendict(group={"band", "company"}, series={"software", "text"}, station={"broadcaster"})


def add_anaphors(text: Text, names: list[Mention], lexicon: Lexicon) -> list[Mention]:
    """Return the names and the anaphors that could be resolved, in order."""
    return _Resolver(text, lexicon, names).resolve() if lexicon.english else names


def _is_a(mention: Mention, kind: str) -> bool:
    return mention.referent is not None and mention.form != "demonym" and mention.referent.best_kind == kind


class _Resolver:
    def __init__(self, text: Text, lexicon: Lexicon, names: list[Mention]) -> None:
        self.text, self.lexicon, self.names = text, lexicon, names
        self.named = {mention.first: mention for mention in names if mention.form != "common"}
        self.common = {mention.first: mention for mention in names if mention.form == "common"}
        self.topic = next((m.referent for m in names if m.is_topic), None)
        self.found: list[Mention] = []
        self.genders: dict[Referent | None, str] = {}
        for mention in reversed(names):  # "Mrs Roe", "his wife, Ann Roe"
            if mention.referent and mention.referent.kind == "person":
                if (
                    mention.last > mention.first + 1 and text.keys[mention.first] in lexicon.genders
                ):  # a surname shows nothing
                    self.genders[mention.referent] = lexicon.genders[text.keys[mention.first]]
                before = text.keys[max(0, mention.first - 2) : mention.first]
                cue = "".join([key for key in before if key][-1:])
                for sex in (sex for sex in ("male", "female") if cue in lexicon.words[sex]):
                    self.genders[mention.referent] = sex
        if (
            self.topic and text.title and self.topic.best_kind == "person"
        ):  # the first pronoun in a text about a person is that person's
            others = (m.first for m in names if m.referent is not self.topic and self._leads(m) and _is_a(m, "person"))
            used = Counter(_PERSONAL[key] for key in text.keys[: next(others, None)] if key in _PERSONAL)
            for sex, _ in used.most_common(1):
                self.genders[self.topic] = sex
        self.subject: Referent | None = None  # of the current sentence, or else of the one before
        self.subject_unknown = False  # the sentence before was about something without a name

    def resolve(self) -> list[Mention]:
        keys, named, common = self.text.keys, self.named, self.common
        for sentence, (start, end) in enumerate(self.text.sentences):
            done, opened = start, False
            for at in [at for at in range(start, end) if at in named or at in common or keys[at] in _OPENERS]:
                if at < done:
                    continue
                mention = named.get(at)
                if not mention and keys[at] in _OPENERS and sentence != self.text.title_sentence:
                    resolve = self._pronoun if keys[at] in _PRONOUNS else self._nominal
                    mention = resolve(at, end, sentence)
                if mention := mention or common.get(at):
                    self.found.append(mention)
                    done = mention.last
                    if (not opened and self._leads(mention)) or self._speaks(mention):
                        self.subject, opened = mention.referent, True
            self.subject_unknown = not opened
        return self.found

    def _leads(self, mention: Mention) -> bool:
        """Whether a mention opens a clause, and is neither a possessor nor in a phrase such as "in Paris"."""
        before, text, start = mention.first - 1, self.text, self.text.sentences[mention.sentence][0]
        if mention.form == "demonym" or text.word(mention.last) in ("'s", "’s") or mention.referent is None:
            return False
        if text.keys[mention.first] in _POSSESSIVES or text.keys[mention.first] in _RELATIVE:
            return False
        if mention.form == "common" and not mention.referent.entity:
            return False
        if text.word(mention.last) in self.lexicon.people:  # "Acme founder Ann Roe"
            return False
        if mention.referent.best_kind == "person" and self._is_a_role(before):
            while before >= start and text.keys[before] and text.keys[before] not in self.lexicon.words["function"]:
                before -= 1
            if before > start and text.words[before] != ",":
                return False
            before -= before == start and text.keys[before] in _POSSESSIVES
        before -= text.word(before).lower() == "the"
        if mention.form == "common":
            return (
                before < start
                and mention.referent.use != "modifier"
                and mention.referent.name not in self.lexicon.people
            )
        if before < start or (text.word(before).isdigit() and text.word(before - 1) != "the"):
            return True
        return text.word(before) == "," and (text.word(mention.last).islower() or self._is_a_role(before - 1))

    def _is_a_role(self, token: int) -> bool:
        return token >= 0 and (self.text.keys[token] in self.lexicon.people)

    def _speaks(self, mention: Mention) -> bool:
        """As the name does in "..., said Ann Roe"."""
        says = self.lexicon.words["speech"]
        return self.text.word(mention.first - 1) in says and self.text.word(mention.first - 2) in (",", *_QUOTES)

    def _pronoun(self, at: int, _end: int, sentence: int) -> Mention | None:
        word = self.text.keys[at]
        if self.text.words[at].isupper() and word != "i":
            return None  # "WHO", "IT"
        if word in _RELATIVE or word in _SPEAKER:
            referent = self._just_before(at, word) if word in _RELATIVE else self._speaker(at, word, sentence)
            return Mention(at, at + 1, sentence, "pronoun", referent=referent, certainty=0.9) if referent else None
        if word in _PERSONAL:
            fitting = self._people(_PERSONAL[word], sentence) or self._mistyped_person()
            if (beside := self._conjoined_person(at)) and word in ("his", "her") and [beside] != fitting[:1]:
                # "A and his wife" is A's, but "with A and his brother" may be either's
                is_couple = not _SPOUSES.isdisjoint(self.text.keys[at + 1 : at + 3])
                return Mention(at, at + 1, sentence, "pronoun", referent=beside, certainty=0.8) if is_couple else None
            if fitting:
                self.genders[fitting[0]] = _PERSONAL[word]
        elif word in ("they", "their"):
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

    def _people(self, gender: str, sentence: int) -> list[Referent]:
        """Whom "he" or "she" may mean, the likeliest first.

        That is the last subject. If that does not fit, it is the only person whom that sentence named, or the topic.
        """

        def fits(referent: Referent) -> bool:
            return referent.best_kind == "person" and self.genders.get(referent, gender) == gender

        salient = list(filter(fits, self._salient()))
        last = self.found[-1].sentence if self.found else 0
        recent = (m.referent for m in self.found[-6:] if m.sentence == last >= sentence - 1 and m.form != "demonym")
        named = [referent for referent in dict.fromkeys(recent) if referent and fits(referent)]
        is_led = bool(salient) and salient[0] is self.subject and (not self.subject_unknown or last == sentence)
        if is_led or not named or salient[:1] == named[:1]:
            return salient
        return named if len(named) == 1 and not salient else []

    def _mistyped_person(self) -> list[Referent]:
        """Where no person has been named, "he" shows that NER took the subject's name for something else."""
        subject = self.subject
        if not subject or subject.entity or subject.firm or subject.sort or subject.is_custom or self.subject_unknown:
            return []
        if any(_is_a(mention, "person") for mention in self.found) or not subject.name.istitle():
            return []
        subject.kind = "person"
        return [subject]

    def _just_before(self, at: int, word: str) -> Referent | None:
        """The name that "who" follows. In "the father of Ann Roe, who" it may be either's."""
        if not self.found or self.text.words[(before := self.found[-1]).last : at] not in ([], [","]):
            return None
        is_attached = self.text.word(before.first - 1) == "of" and self._is_a_role(before.first - 2)
        is_fit = _is_a(before, "person") or (word == "whose" and _is_a(before, "organisation"))
        return before.referent if is_fit and not is_attached else None

    def _speaker(self, at: int, word: str, sentence: int) -> Referent | None:
        """In a quotation, the only one whom its sentence names outside it. Elsewhere, the one who opens the text."""
        text, kind, (start, end) = self.text, _SPEAKER[word], self.text.sentences[sentence]
        if text.words[at] == "i" or (word == "i" and at > start and text.capital[at - 1]):
            return None  # "Charles I"
        if self.text.quoted[at]:
            outside = (self.named[n] for n in range(start, end) if n in self.named and not text.quoted[n])
            speakers = {mention.referent for mention in outside if _is_a(mention, kind)}
            is_said = not self.lexicon.words["speech"].isdisjoint(text.keys[start:end])
            return speakers.pop() if len(speakers) == 1 and is_said else None
        for mention in (m for m in self.found if m.sentence < 2 and _is_a(m, kind)):
            before = " ".join(text.keys[max(0, mention.first - 3) : mention.first])
            if kind == "person" and before.endswith(("i am", "i m", "my name is")):
                return mention.referent
            is_home = before.endswith("at") and "we" in text.keys[mention.first - 2 : mention.last + 2]
            if kind == "organisation" and (mention.is_topic or is_home or before.endswith(("we are", "welcome to"))):
                return mention.referent
        return None

    def _conjoined_person(self, at: int) -> Referent | None:
        """The person who is named just before "and" and this token, but for an aside such as life dates."""
        before = self.found[-1] if self.found and self.text.word(at - 1) == "and" else None
        aside = self.text.words[before.last : at - 1] if before else []
        is_adjacent = not aside or (aside[0][0], aside[-1][-1]) == ("(", ")")
        return before.referent if before and is_adjacent and _is_a(before, "person") else None

    def _salient(self) -> list[Referent]:
        """The last subject, then the topic, once they have been named."""
        topic = self.topic if self.topic and self.found and self._introduced(self.topic) else None
        return list(dict.fromkeys(filter(None, (self.subject, topic))))

    def _introduced(self, referent: Referent) -> bool:
        return referent.named_at is not None and referent.named_at.first <= self.found[-1].first

    def _nominal(self, at: int, end: int, sentence: int) -> Mention | None:
        text, noun, lexicon = self.text, self.text.word(at + 1), self.lexicon
        sort = lexicon.sort_of.get(noun)
        kin = next((lexicon.words[name] for name in ("substances", "conditions") if noun in lexicon.words[name]), None)
        if not (kin or (sort and sort != "concept")) or at + 1 >= end or at + 2 in self.named or at + 1 in self.named:
            return None
        after = text.word(at + 2)
        if after in ("of", "-", "that", "which", "where") or after in lexicon.sort_of or after[:1].isupper():
            return None
        if text.word(at - 1) in ("is", "was", "as", "became"):
            return None
        recent, salient = [m for m in reversed(self.found[-_LOOKBACK:]) if m.referent], self._salient()
        if kin:  # "the drug" is the subject, or the only one that has been named of late
            fitting = {r for m in recent if (r := m.referent) and not kin.isdisjoint(r.classes)}
            referent = self.subject if self.subject in fitting else fitting.pop() if len(fitting) == 1 else None
            return Mention(at, at + 2, sentence, "nominal", referent=referent, certainty=0.6) if referent else None
        for referent in (*salient, *(m.referent for m in recent if m.referent and m.form != "common")):
            own = {referent.noun, *(referent.entity.nouns if referent.entity else ())}
            sorts = {referent.sort, referent.entity.sort if referent.entity else ""}
            if (
                sorts <= {"", "organisation"}
                and referent.best_kind == "organisation"
                and noun in lexicon.words["firms"]
            ):
                sorts.add("company")  # NER says no more than that it is an organisation
            loosely = sort != "person" and referent in salient and sorts & {sort, *_STANDS_FOR.get(noun, ())}
            if noun in own or (loosely and (lexicon.kind_of[sort or ""] != "place" or noun in ("city", "town"))):
                certainty = 1.0 if referent.is_topic else 0.6
                return Mention(at, at + 2, sentence, "nominal", referent=referent, certainty=certainty)
        return None
