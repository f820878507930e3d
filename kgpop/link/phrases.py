"""Noun phrases, as mentions of the classes that neither NER nor the KB knows, such as materials."""

from collections.abc import Callable, Iterable

from kgpop.link.text import Mention, Referent, Text

type Chunker = Callable[[list[str], list[tuple[int, int]]], Iterable[tuple[int, int]]]  # of words, and their sentences
_LONGEST = 5  # tokens


def add_phrases(text: Text, mentions: list[Mention], chunker: Chunker) -> list[Mention]:
    """Return the mentions and the phrases between them, in order. Of "Acme's new glue", the phrase is "new glue"."""
    taken = {at for mention in mentions for at in range(mention.first, mention.last)}
    sentence_of = [number for number, (start, end) in enumerate(text.sentences) for _ in range(start, end)]
    referents, found = dict[str, Referent](), []
    for first, last in chunker(text.words, text.sentences):
        first = max([first, last - _LONGEST, *(at + 1 for at in range(first, last) if at in taken)])
        while first < last and not text.words[first][0].isalnum():
            first += 1
        if first < last:
            key, name = text.key(first, last), text.surface(first, last)
            name = name[0].lower() + name[1:] if name[1:].islower() else name
            referent = referents.setdefault(key, Referent(name, [key], kind="phrase", is_custom=True))
            found.append(Mention(first, last, sentence_of[first], "phrase", referent=referent))
    return sorted([*mentions, *found], key=lambda mention: mention.first)
