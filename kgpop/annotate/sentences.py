"""Cut a tokenised document into sentences."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from spacy.pipeline import Sentencizer

from kgpop.annotate.ner import Entity

_ENDS = frozenset(Sentencizer.default_punct_chars)
_CLOSERS = frozenset(")]}”’»")
# After an abbreviation such as "Inc.", only one of these words shows that its full stop also ends the sentence.
_OPENERS = frozenset("The He She It They His Her Its Their This These In On At After As Born Since We I".split())
_BLANK_LINE = re.compile(r"\n\s*\n|\r\s*\r|\u2029")
ODD_SPACE = re.compile(r"\s{2,}|[^\S ]")  # any white space but one plain space
_LINE = re.compile(r"[^\r\n]+")
_UNFINISHED = re.compile(r"(?:[,&(-]|\b(?:a|an|the|of|in|at|on|by|to|for|from|with|and|or|as|is|was))\s*$")
_MAX_TOKENS = 512  # a longer run, such as a table, is cut, so that no sentence costs more than this squared


def sentence_starts(
    text: str, starts: Sequence[int], ends: Sequence[int], entities: Sequence[Entity], *, english: bool
) -> list[int]:
    """Return the index of each sentence's first token, given the offsets of the tokens other than white space.

    A blank line always ends a sentence, and a single line break does only after a headline, so hard-wrapped text
    reads as prose. A full stop inside an entity does not end one.
    """
    inside = {token for first, last, _ in entities for token in range(first + 1, last)}
    found = [0] if starts else []
    stopped, breaks = False, paragraph_starts(text)
    for token in range(1, len(starts)):
        previous, word = text[starts[token - 1] : ends[token - 1]], text[starts[token] : ends[token]]
        gap = starts[token] - ends[token - 1]
        stopped = stopped or previous in _ENDS
        if word in _ENDS or word in _CLOSERS or (not gap and word in "\"'"):
            continue
        is_too_long = token - found[-1] >= _MAX_TOKENS + 16 * (token in inside)
        after_stop = stopped and token not in inside and not word.islower() and word not in ",;:"
        if (
            starts[token] in breaks
            or is_too_long
            or after_stop
            or (english and previous[-1] == "." and word in _OPENERS)
        ):
            found.append(token)
        stopped = False
    return found


def paragraph_starts(text: str) -> set[int]:
    """The offsets of the words that follow a blank line or a headline."""
    after_blanks = (space.end() for space in ODD_SPACE.finditer(text) if _BLANK_LINE.search(space[0]))
    return {*after_blanks, *_after_headlines(text)}


def _after_headlines(text: str) -> Iterator[int]:
    """Where a line starts after one that its writer chose to end, though it has no full stop.

    That shows where the next word would have fitted, or where no line is a sentence and each starts with a capital.
    """
    lines = [line for line in _LINE.finditer(text) if not line[0].isspace()]
    width = max((len(line[0].rstrip()) for line in lines), default=0)
    is_list = all(line[0].rstrip()[-1] not in _ENDS and not line[0].lstrip()[0].islower() for line in lines)
    for line, following in pairwise(lines):
        word = following[0].split(maxsplit=1)[0]
        has_room = len(line[0].rstrip()) + len(word) < 0.75 * width
        if (has_room or is_list) and not word[0].islower() and not _UNFINISHED.search(line[0][-40:]):
            yield following.start() + following[0].index(word)
