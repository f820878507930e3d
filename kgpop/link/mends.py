"""Apply what curators have said about mentions, after the linker has had its turn."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from kgpop.link.index import KbIndex
from kgpop.link.names import name_key
from kgpop.link.text import Mention, Referent, Text

_ANAPHORS = ("pronoun", "nominal")


class Link(NamedTuple):
    """Some mentions refer to the `target`: those of an `entity`, the one at a span, or else those with the `words`."""

    target: str
    label: str  # the target's, and its kind, for use while the KB lacks it
    kind: str
    words: str  # an alias, or what the entity or the mention was called
    entity: str | None = None
    document: str | None = None  # the only one that it holds in
    sentence: str | None = None  # the hash of the sentence that `start` and `end` count in
    start: int | None = None
    end: int | None = None

    @property
    def is_alias(self) -> bool:
        return not (self.entity or self.sentence)


def links_of(mends: list[dict[str, Any]]) -> list[Link]:
    return [Link(**link) for mend in mends for link in mend["links"]]


def sentence_hash(sentence: str) -> str:
    return hashlib.md5(sentence.encode(), usedforsecurity=False).hexdigest()


def mended(
    text: Text, mentions: list[Mention], links: Sequence[Link], index: KbIndex, iri_of: Callable[[Referent], str]
) -> list[Mention]:
    """Return the mentions after each link in turn."""
    if not (links := [link for link in links if link.document in (None, text.id)]):
        return mentions
    document = _Document(text, mentions, index, iri_of)
    for link in links:
        if link.entity:
            document.move_entity(link.entity, link)
        elif link.sentence:
            document.link_span(link)
        else:
            document.link_alias(link)
    return document.mentions


class _Document:
    def __init__(self, text: Text, mentions: list[Mention], index: KbIndex, iri_of: Callable[[Referent], str]) -> None:
        self.mentions, self._text, self._index, self._keys = mentions, text, index, set(text.keys)
        self._referents: dict[str, list[Referent]] = {}
        for referent in dict.fromkeys(mention.referent for mention in mentions if mention.referent):
            self._referents.setdefault(iri_of(referent), []).append(referent)

    def move_entity(self, iri: str, link: Link) -> None:
        for referent in self._referents.pop(iri, ()):
            self._point(referent, link)

    def link_span(self, link: Link) -> None:
        text = self._text
        for first, last in text.sentences:
            if sentence_hash(text.written(first, last)) == link.sentence:
                at = text.starts[first]
                self._put(*text.tokens(at + (link.start or 0), at + (link.end or 0)), link)

    def link_alias(self, link: Link) -> None:
        """A link to the KB stays, and so does a longer name. An alias with a capital needs one in the text."""
        for first, last in self._places(name_key(link.words)):
            there = self._overlapping(first, last)
            if any(m.first < first or m.last > last for m in there):
                continue
            if not link.words.islower() and self._text.surface(first, last).islower():
                continue
            same = next((m.referent for m in there if (m.first, m.last) == (first, last)), None)
            if not same:
                self._put(first, last, link)
            elif not (same.entity or same.iri):
                self.move_entity(next(iri for iri, own in self._referents.items() if same in own), link)

    def _places(self, key: str) -> Iterator[tuple[int, int]]:
        text, words = self._text, key.split()
        if not any(" ".join(words[:count]) in self._keys for count in range(1, len(words) + 1)):
            return
        for start, end in text.sentences:
            for first in (at for at in range(start, end) if text.keys[at] and key.startswith(text.keys[at])):
                lasts = range(first + 1, min(end, first + 3 * len(words)) + 1)
                if last := next((last for last in lasts if text.key(first, last) == key), None):
                    yield first, last

    def _overlapping(self, first: int, last: int) -> list[Mention]:
        return [mention for mention in self.mentions if mention.first < last and first < mention.last]

    def _put(self, first: int, last: int, link: Link) -> None:
        """Make the tokens a mention of the target, in place of any there. The pronouns for it go with it."""
        there = self._overlapping(first, last)
        same = next((m for m in there if (m.first, m.last) == (first, last) and m.form != "phrase"), None)
        sentence = self._text.sentence_of(first)
        mention = Mention(first, last, sentence, same.form if same else "date" if link.kind == "date" else "name")
        if link.target not in self._referents:
            self._point(Referent(link.label, [name_key(link.label)]), link)
        mention.referent = target = self._referents[link.target][0]
        self.mentions = sorted([*(m for m in self.mentions if m not in there), mention], key=lambda m: m.first)
        if mention.form not in _ANAPHORS:
            target.named_at = target.named_at or mention
            for later in (m for m in self.mentions if same and m.referent is same.referent and m.first > first):
                if later.form not in _ANAPHORS:
                    break
                later.referent = target
        for left in (m.referent for m in there if m.referent and m.referent.named_at is m):
            left.named_at = next((m for m in self.mentions if m.referent is left and m.form not in _ANAPHORS), None)

    def _point(self, referent: Referent, link: Link) -> None:
        referent.entity, referent.iri = self._index.entities.get(link.target), link.target
        if referent.kind != link.kind:
            referent.kind, referent.sort = link.kind, ""
        referent.name, referent.certainty = link.label, 1.0
        self._referents.setdefault(link.target, []).append(referent)
