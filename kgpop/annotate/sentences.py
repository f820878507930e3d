"""Cut a tokenised document into sentences."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median_low

from spacy.pipeline import Sentencizer

from kgpop.annotate.ner import Entity
from kgpop.wrapping import is_finished, runs_on

_ENDS = frozenset(Sentencizer.default_punct_chars)
_CLOSERS = frozenset(")]}”’»")
# After an abbreviation such as "Inc.", only one of these words shows that its full stop also ends the sentence.
_OPENERS = frozenset("The He She It They His Her Its Their This These In On At After As Born Since We I".split())
# A long rule of signs counts as white space, since spaCy would take quadratic time to strip them off one by one.
_RULE = r"(?:[^\w\s]|_){32,}+"
_BLANK_LINE = re.compile(rf"\n\s*\n|\r\s*\r|\u2029|{_RULE}")
ODD_SPACE = re.compile(rf"(?=[\W_][\W_])(?:\s*+(?:{_RULE}\s*+)++|\s{{2,}})|[^\S ]")  # any but one plain space
_LINE = re.compile(r"[^\r\n]+")
_NARROWEST = 30  # characters, at which text is wrapped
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
    width = _width([line[0].rstrip() for line in lines])
    is_list = all(line[0].rstrip()[-1] not in _ENDS and not line[0].lstrip()[0].islower() for line in lines)
    for line, following in pairwise(lines):
        word = following[0].split(maxsplit=1)[0]
        has_room = len(line[0].rstrip()) + len(word) < 0.75 * width
        if (has_room or is_list) and not runs_on(line[0], word):
            yield following.start() + following[0].index(word)


def _width(lines: list[str]) -> int:
    """That of the longest line, but for those far beyond the lines that were evidently wrapped, such as a URL."""
    wrapped = [
        len(line)
        for line, following in pairwise(lines)
        if len(line) >= _NARROWEST
        and " " in line
        and not is_finished(line)
        and (runs_on(line, following) or ". " in line)
    ]
    limit = 1.25 * median_low(wrapped) if wrapped else float("inf")
    return max(
        (len(line) for line in lines if len(line) <= limit and " " in line), default=max(map(len, lines), default=0)
    )
