"""Tell a line that was wrapped from one that its writer chose to end."""

import re

_UNFINISHED = re.compile(r"(?:[,&(-]|\b(?:a|an|the|of|in|at|on|by|to|for|from|with|and|or|as|is|was))\s*$")
_FINISHED = re.compile(r"""[.!?:。][)\]"'”’»]*\s*$""")


def is_finished(line: str) -> bool:
    return bool(_FINISHED.search(line[-40:]))


def runs_on(line: str, following: str) -> bool:
    """Whether the words on either side of a line break show that one sentence holds them."""
    return following.lstrip()[:1].islower() or bool(_UNFINISHED.search(line[-40:]))
