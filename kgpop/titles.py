"""A document's title is read as one more sentence, after its text."""

import re
from typing import NamedTuple

IN_TITLE = -(1 << 30)  # added to a stored offset that counts in a separate title; sql/cited.sql masks it out
_LONGEST = 1000  # characters
_FIRST_LINE = re.compile(r"\s*([^\r\n]+)[\r\n]\s*(?=[^\sa-z])")


class Layout(NamedTuple):
    whole: str  # the text, a blank line, and the title
    text_start: int  # after a first line that is the title
    title_start: int
    shift: int  # from an offset in the title's part of `whole` to the one that is stored

    def stored(self, offset: int) -> int:
        return offset if offset < self.title_start else offset + self.shift


def layout(text: str, title: str) -> Layout:
    """A title that is also the text's first line is cited there. A slug, which has no space, is not read."""
    heading, at = _FIRST_LINE.match(text, 0, _LONGEST), len(text) + 2
    if heading and heading[1].split() == title.split():
        return Layout(f"{text}\n\n{heading[1]}", heading.end(), at, heading.start(1) - at)
    is_slug = " " not in title and not title.isalpha()
    return Layout(f"{text}\n\n{title[:_LONGEST] * (not is_slug)}", 0, at, IN_TITLE - at)
