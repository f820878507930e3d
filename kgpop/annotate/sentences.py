"""Cut a tokenised document into sentences."""

import re
from collections.abc import Sequence

from spacy.pipeline import Sentencizer

from kgpop.annotate.ner import Entity

_ENDS = frozenset(Sentencizer.default_punct_chars)
_CLOSERS = frozenset(")]}”’»")
# After an abbreviation such as "Inc.", only one of these words shows that its full stop also ends the sentence.
_OPENERS = frozenset("The He She It They His Her Its Their This These In On At After As Born Since We I".split())
_BLANK_LINE = re.compile(r"\n\s*\n|\u2029")


def sentence_starts(
    text: str, starts: Sequence[int], ends: Sequence[int], entities: Sequence[Entity], *, english: bool
) -> list[int]:
    """Return the index of each sentence's first token, given the offsets of the tokens other than white space.

    A blank line always ends a sentence, and a single line break never does, so hard-wrapped text reads as prose.
    A full stop inside an entity does not end one.
    """
    inside = {token for first, last, _ in entities for token in range(first + 1, last)}
    found = [0] if starts else []
    stopped = False
    for token in range(1, len(starts)):
        previous, word = text[starts[token - 1] : ends[token - 1]], text[starts[token] : ends[token]]
        gap = starts[token] - ends[token - 1]
        stopped = stopped or previous in _ENDS
        if word in _ENDS or word in _CLOSERS or (not gap and word in "\"'"):
            continue
        new_paragraph = gap > 1 and _BLANK_LINE.search(text, ends[token - 1], starts[token])
        after_stop = stopped and token not in inside and not word.islower() and word not in ",;:"
        if new_paragraph or after_stop or (english and previous[-1] == "." and word in _OPENERS):
            found.append(token)
        stopped = False
    return found
