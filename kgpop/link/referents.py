"""Group a document's names by what they refer to, and read from the wording what sort of thing each is."""

import re
from collections import defaultdict

from kgpop.link.english.assertion import ARTICLES, COPULAS, use_of_term
from kgpop.link.index import KbIndex
from kgpop.link.names import name_key, split_qualifier
from kgpop.link.spans import NER_KINDS, is_custom
from kgpop.link.text import Mention, Referent, Text

_DEFINITION_TOKENS = 14
_MODIFIERS = frozenset({"and", "first", "second", "third"})
_QUOTES = frozenset('"“”')
_ALIAS_TOKENS = 24
_ALIAS = re.compile(
    r"(\( [^()]*\) )?[,(;] ([^()]*; )?"
    r"(born|n[ée]e|formerly|((also|often|commonly) )?abbreviated( as| to)?|"
    r"((also|better|best|commonly|formerly|previously) )?known (professionally )?as( the)?)"
)
_GROUPS = frozenset({"organisation", "work", "product", "event"})


def group_names(
    text: Text, mentions: list[Mention], index: KbIndex, abbreviations: dict[str, tuple[int, int]]
) -> list[Referent]:
    """Give each mention its referent, and return the referents in order of appearance.

    An abbreviation has that of its long form, or of the term that ends it. Otherwise it is no entity.
    """
    referents = _Grouper(text, index).group([mention for mention in mentions if mention.form != "acronym"])
    by_end = {mention.last: mention for mention in mentions} if abbreviations else {}
    for mention in (mention for mention in mentions if mention.form == "acronym" and not mention.referent):
        short = text.surface(mention.first, mention.last)
        first, last = abbreviations.get(short) or abbreviations[short.removesuffix("s")]
        if (long := by_end.get(last)) and (long.first <= first or long.form == "common"):
            mention.referent = long.referent
    return referents


class _Grouper:
    def __init__(self, text: Text, index: KbIndex) -> None:
        self.text, self.index, self.lexicon = text, index, index.lexicon
        self.referents: list[Referent] = []
        self.by_key: dict[str, Referent] = {}
        self.by_short_form: dict[str, list[Referent]] = defaultdict(list)
        self.by_initials: dict[str, Referent] = {}

    def group(self, mentions: list[Mention]) -> list[Referent]:
        topic = self._topic(mentions)
        previous = None
        for mention in mentions:
            key = self.text.key(mention.first, mention.last)
            if mention.is_topic and topic:
                mention.referent = topic
            elif (
                entity := self.index.identified(id_)
                if (id_ := self.text.given_ids.get((mention.first, mention.last)))
                else None
            ):
                mention.referent = self.by_key.get(entity.iri) or self._new(mention, key)
                mention.referent.entity, self.by_key[entity.iri] = entity, mention.referent
            elif mention.form == "demonym":
                mention.referent = self._demonym(key)
            elif mention.form == "common":
                mention.referent = self._common(mention, key)
            else:
                mention.referent = self._earlier(mention, key, previous) or self._new(mention, key)
            mention.referent.named_at = mention.referent.named_at or mention
            mention.referent.only_in_headlines &= mention.in_headline
            if previous and self._qualifies(previous, mention) and previous.referent:
                previous.referent.within = previous.referent.within or mention.referent
            previous = mention
        return self.referents

    def _topic(self, mentions: list[Mention]) -> Referent | None:
        """The title names the topic. Without a title, it is what the first sentence defines."""
        title, qualifier = split_qualifier(self.text.title)
        keys = [name_key(title)]
        if "," in title and not any(self.text.key(m.first, m.last) == keys[0] for m in mentions):
            title, _, qualifier = title.partition(", ")
            keys.append(name_key(title))
        mentions = [m for m in mentions if m.sentence != self.text.title_sentence]
        named = next((m for m in mentions if m.is_topic or self.text.key(m.first, m.last) in keys), None)
        if not named and mentions and mentions[0].first < 2 and self._definition(mentions[0]):
            named = mentions[0]
        if not named or named.form != "name" or keys[0].startswith("list of "):
            return None
        named.is_topic, named.doubtful = True, False
        own = self.text.key(named.first, named.last)
        if own not in keys and not self._is_named_by(title, named):
            title, qualifier, keys = self.text.surface(named.first, named.last), "", [own]
        is_piece = own in keys[0].split()  # the "Elizabeth" of "Elizabeth Hanson" is no name of hers to link by
        keys = list(dict.fromkeys([*keys, *[own] * (not is_piece)]))
        topic = Referent(title, keys, is_topic=True, qualifier=qualifier)
        self._describe(topic, named)
        self._register(topic)
        return topic

    def _is_named_by(self, title: str, opening: Mention) -> bool:
        """Whether a title is another name for what the text opens with, and neither a headline nor a slug."""
        key, own = name_key(title), self.text.key(opening.first, opening.last).split()
        words = [word for word in key.split() if word not in self.lexicon.words["function"]]
        if not words or title.islower() or self.text.title_sentence < 0:
            return False
        start, end = self.text.sentences[opening.sentence]
        capitals = {word for at in range(start, end) if self.text.capital[at] for word in self.text.keys[at].split()}
        shares_surname = len(words) == 2 and words[-1] in own[1:]  # "Bill Gates", for "William Henry Gates III"
        is_known = key in self.index.names and not set(own).isdisjoint(words)
        return (
            is_known
            or shares_surname
            or ({*own, *capitals}.issuperset(words) and len(set(own) & set(words)) * 2 >= len(words))
        )

    def _new(self, mention: Mention, key: str) -> Referent:
        referent = Referent(self.text.surface(mention.first, mention.last), [key])
        self._describe(referent, mention)
        self._register(referent)
        return referent

    def _common(self, mention: Mention, key: str) -> Referent:
        """A term is not the name with the same letters. Where it is a verb, it is not even the term."""
        use = use_of_term(self.text, mention, self.lexicon)
        group = f"a {self.lexicon.singular(key)}{' ' * (use == 'verb')}"
        if group not in self.by_key:
            name = self.text.surface(mention.first, mention.last).lower()
            self.by_key[group] = Referent(name, [key], kind="concept", sort="concept", firm=True, use=use)
            self.referents.append(self.by_key[group])
        referent = self.by_key[group]
        referent.keys += [key] * (key not in referent.keys)
        referent.use = referent.use if use else ""
        return referent

    def _demonym(self, key: str) -> Referent:
        if f"of {key}" not in self.by_key:
            keys = self.lexicon.demonyms[key]
            place = Referent(self.lexicon.place_names[keys[0]], keys, kind="place", sort="country", firm=True)
            self.by_key[f"of {key}"] = place
            self.referents.append(place)
        return self.by_key[f"of {key}"]

    def _earlier(self, mention: Mention, key: str, previous: Mention | None) -> Referent | None:
        if previous and previous.referent is self.by_key.get(key) and self._qualifies(previous, mention):
            return None  # "New York, New York"
        if key in self.by_key:
            return self.by_key[key]
        if mention.label == "LANGUAGE" or is_custom(mention.label):
            return None
        if (kind := NER_KINDS.get(mention.label, "")) in ("person", "organisation") and " " in key:
            bare = self.by_key.get(name_key(self.lexicon.bare(self.text.surface(mention.first, mention.last), kind)))
            if bare and bare.kind == kind and (kind != "person" or len(bare.keys) == 1):
                return bare
        if (bearer := self._bearer(mention, previous)) and key not in self.index.names:
            self.by_key[key] = bearer
            return bearer
        if self._is_acronym(mention) and (full := self.by_initials.get(key.replace(" ", "")) or self._shortened(key)):
            mention.form, self.by_key[key] = "acronym", full
            return full
        if (
            mention.label == "NORP"
            and len(self.by_short_form.get(key, ())) == 1
            and self.by_short_form[key][0].kind != "person"
        ):
            return None  # "Andean" is no short form of the Andean Community
        is_place = mention.label in ("GPE", "LOC") or self.text.word(mention.first - 1) in ("in", "near")
        names = self.index.names.get(key, ())
        known_place = any(name.entity.kind == "place" for name in names)
        # "Porsche" is short for no "Porsche 911", since the KB has it as another thing's name.
        others = {name.entity.kind for name in names if name.is_label and name.entity.fame > 1}
        wholes = [
            whole
            for whole in self.by_short_form.get(key, ())
            if whole.kind == "person" or not (is_place or known_place or others - {whole.is_topic and whole.kind})
        ]
        if not wholes or (known_place and self.text.word(mention.first - 1) in ("in", "near", ",") and is_place):
            return None
        mention.form, mention.doubtful = "short", False
        mention.certainty = 1.0 if len(wholes) == 1 else 0.8 if wholes[0].is_topic else 0.5
        return wholes[0] if wholes[0].is_topic else wholes[-1]

    def _bearer(self, mention: Mention, previous: Mention | None) -> Referent | None:
        """Whose other name a mention is, as in "Ann Roe (born Anna Rowe)" and "Acme, also known as Acme Tools"."""
        if not previous or previous.sentence != mention.sentence or mention.first - previous.last > _ALIAS_TOKENS:
            return None
        between, is_closed = (
            self.text.words[previous.last : mention.first],
            ")" in self.text.words[mention.last : mention.last + 2],
        )
        if between[:1] == ["("] and not "".join(between).strip("(\"'“‘") and is_closed and self._is_acronym(mention):
            is_a_group = previous.referent and previous.referent.kind == "organisation" and mention.label != "GPE"
            return previous.referent if is_a_group else None  # as with a ticker, whose letters need not be initials
        is_alias = _ALIAS.fullmatch(" ".join(self.text.words[previous.last : mention.first]))
        is_person = bool(previous.referent and previous.referent.kind == "person")
        return previous.referent if is_alias and previous.form == "name" and (previous.is_topic or is_person) else None

    def _shortened(self, key: str) -> Referent | None:
        """The only term so far that has an unexplained acronym's letters, in order and from its start."""
        if not self.index.terms.is_terminology or key in self.index.names or len(key) < 4:
            return None
        letters = re.compile(".*".join(map(re.escape, key)))
        fitting = [one for one in self.referents if one.name.islower() and letters.match(one.keys[0])]
        return fitting[0] if len(fitting) == 1 else None

    def _is_acronym(self, mention: Mention) -> bool:
        word = self.text.words[mention.first]
        is_heading = self.text.word(mention.last) == ":"  # as in "(IATA: YXE)"
        return mention.last - mention.first == 1 and word.isupper() and 2 <= len(word) <= 8 and not is_heading

    def _qualifies(self, left: Mention, right: Mention) -> bool:
        """As in "Rome, Georgia", which "Rome, Paris and Oslo" is not."""
        if right.first != left.last + 1 or self.text.words[left.last] != "," or "demonym" in (left.form, right.form):
            return False
        names = self.index.names.get(self.text.key(right.first, right.last), ())
        sorts = {name.entity.sort for name in names if name.is_label or name.entity.fame > 3}
        left_kind = left.referent.kind if left.referent else ""
        return bool(sorts & {"country", "region", "district"}) and (left_kind == "place" or not self._firm(left))

    @staticmethod
    def _firm(mention: Mention) -> bool:
        return bool(mention.referent and (mention.referent.firm or len(mention.referent.keys[0].split()) > 1))

    def _register(self, referent: Referent) -> None:
        self.referents.append(referent)
        words = self.lexicon.words
        if (
            referent.kind in ("person", "organisation")
            and (bare := self.lexicon.bare(referent.name, referent.kind)) != referent.name
        ):
            has_initial = referent.kind == "person"  # then a namesake without it may well be another person
            if not (has_initial and name_key(bare) in self.index.names and self.index.commonness(name_key(bare)) > 1):
                referent.keys += sorted({name_key(bare)} - {*referent.keys})
        for key in referent.keys:
            self.by_key[key] = referent
            parts = [part for part in key.split() if part not in words["suffixes"] and part not in words["legal"]]
            if not parts:
                continue
            shorts = {" ".join(parts)}
            if referent.kind == "person" and "of" not in parts and "and" not in parts:
                shorts |= {parts[0], f"{parts[0]} {parts[-1]}", *(" ".join(parts[at:]) for at in range(len(parts)))}
            elif "and" not in parts and (referent.kind == "person" or (referent.kind in _GROUPS and referent.is_topic)):
                shorts |= {" ".join(parts[:at]) for at in range(1, len(parts))}
                shorts |= set(parts) if referent.sort == "team" else set()
            elif referent.kind == "organisation" and parts[-1] in self.lexicon.sort_of:
                shorts |= {" ".join(parts[:-1]), *(parts[:1] if referent.sort == "company" else ())}
            elif referent.kind == "organisation" and parts[-1].endswith("s"):
                shorts.add(parts[-1])  # "the Canadiens"
            for short in shorts - {key} - words["function"] - words["titles"]:
                if short not in self.lexicon.sort_of and referent not in self.by_short_form[short]:
                    self.by_short_form[short].append(referent)
            initials = "".join(part[0] for part in parts if part not in words["function"])
            if len(initials) > 2 and referent.kind != "person":
                self.by_initials[initials] = referent

    def _describe(self, referent: Referent, mention: Mention) -> None:
        """Take the sort from a definition, the title's brackets, the name's own noun or the noun before the name."""
        lexicon, text = self.lexicon, self.text
        if is_custom(mention.label):
            label = mention.label.lower().replace("_", " ")
            referent.kind = NER_KINDS.get(label.upper()) or label
            referent.is_custom = referent.kind not in NER_KINDS.values()
            return
        if text.key(max(0, mention.first - 2), mention.first).rpartition(" ")[2] in lexicon.words["honorifics"]:
            referent.kind, referent.sort, referent.firm = "person", "person", True
            return
        own = referent.keys[-1] if " " in referent.keys[-1] else ""
        if mention.label == "PERSON" or lexicon.sort(own) == "person":
            own = ""  # "Grant Hill", "Burger King"
        elif own.split(" ")[0] in ("lake", "river") and not lexicon.sort(own):
            own = own.split()[0]
        before = text.word(mention.first - 1)
        if before == "of" and lexicon.sort(text.word(mention.first - 2)) in (
            "settlement",
            "region",
            "district",
            "land",
        ):
            before = text.word(mention.first - 2) if text.word(mention.first - 2) not in ("capital", "seat") else ""
        before = before if before.islower() and mention.form == "name" and mention.label != "LANGUAGE" else ""
        phrases = (self._definition(mention), referent.qualifier, own, before)
        phrase = next((phrase for phrase in phrases if lexicon.sort(phrase)), "")
        referent.sort, referent.noun = lexicon.sort(phrase), lexicon.head_noun(phrase)
        if not phrase and lexicon.sort_of.get(after := text.word(mention.last)) in ("region", "land", "water"):
            referent.sort, referent.noun, referent.kind = lexicon.sort(after), after, "place"  # "the Kansai region"
            return
        if mention.label == "LANGUAGE":
            referent.sort = "language"
        elif not phrase and text.word(mention.first - 1) in _QUOTES and text.word(mention.last) in _QUOTES:
            referent.kind, referent.firm = "work", mention.label == "GPE"  # a place is not put in quotes
            return
        elif (not phrase or mention.label == "PERSON") and self._has_life_dates(mention):
            referent.sort, referent.noun = "person", referent.noun if referent.sort == "person" else ""
        referent.firm = bool(referent.sort) and (phrase != before or not phrase)
        referent.kind = lexicon.kind_of.get(referent.sort) or NER_KINDS.get(mention.label, "")

    def _has_life_dates(self, mention: Mention) -> bool:
        after = self.text.keys[mention.last : mention.last + 14]
        months = sum(word in self.lexicon.words["calendar"] for word in after)
        return self.text.word(mention.last) == "(" and ("born" in after or (months > 1 and mention.label == "PERSON"))

    def _definition(self, mention: Mention) -> str:
        """The phrase after "is a" that ends in a known noun, where the mention opens its sentence."""
        start, end = self.text.sentences[mention.sentence]
        words = self.text.words
        if mention.first > start + 1 or self.text.word(mention.last) in ("'s", "’s"):
            return ""
        verbs = (
            range(mention.last, end - 2) if mention.is_topic else range(mention.last, min(mention.last + 1, end - 2))
        )
        verb = next((at for at in verbs if words[at] in COPULAS), None)
        if verb is None or words[verb + 1] not in ARTICLES:
            return ""
        last = 0
        for at in range(verb + 2, min(end, verb + 2 + _DEFINITION_TOKENS)):
            word = words[at]
            is_function = word in self.lexicon.words["function"] and word not in _MODIFIERS and words[at - 1] != "-"
            if word in self.lexicon.sort_of and words[at + 1 : at + 2] != ["-"]:
                last = at + 1
            elif last == at and word.islower() and word.endswith(("or", "er", "ist", "ian")) and not is_function:
                last = 0  # a "college administrator" is no college
            elif is_function or (last and (word in (",", "and") or word.endswith(("ed", "ing")))):
                break
        return " ".join(word for word in words[verb + 2 : last] if word not in (",", "and", "(", "/", "based"))
