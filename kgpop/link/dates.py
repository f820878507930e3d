"""Find the dates in a document, as mentions that can be the object of a fact."""

from bisect import bisect_left, bisect_right

from kgpop.dates import find_dates
from kgpop.link.text import Mention, Referent, Text

_QUANTITIES = frozenset({"MONEY", "QUANTITY", "PERCENT"})


def add_dates(text: Text, mentions: list[Mention], *, english: bool) -> list[Mention]:
    """Return the mentions and the dates between them, in order. A year within a name is part of that name."""
    taken = {at for mention in mentions for at in range(mention.first, mention.last)}
    taken |= {at for first, last, label in text.entities if label in _QUANTITIES for at in range(first, last)}
    openings, referents, found = [first for first, _ in text.sentences], dict[str, Referent](), []
    for start, end, value in find_dates(text.text, english=english):
        first, last = bisect_left(text.starts, start), bisect_right(text.ends, end)
        sentence = bisect_right(openings, first) - 1
        is_whole = first < last and (text.starts[first], text.ends[last - 1]) in ((start, end), (start, end + 1))
        if is_whole and last <= text.sentences[sentence][1] and taken.isdisjoint(range(first, last)):
            referent = referents.setdefault(value, Referent(value, [value], kind="date", sort="date"))
            found.append(Mention(first, last, sentence, "date", referent=referent))
    return sorted([*mentions, *found], key=lambda mention: mention.first)
