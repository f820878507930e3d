"""Say where a SPARQL query goes wrong."""

import re
from bisect import bisect_right
from itertools import accumulate

import pyoxigraph as ox

from kgpop.graph.vocabulary import PREFIXES

_GAP = " " * 32  # longer than any keyword
_PLACE = re.compile(r"error at (\d+):(\d+)")
_SERVICE = re.compile(r"(?i)(?<![?$:/\w])service(?![\w:])")
_SENTENCE = re.compile(r"\b[A-Z][A-Za-z]*(?: [A-Za-z*]+){2,}")  # among the tokens that the parser expected


def misspelt(sparql: str, keyword: str) -> str:
    return re.sub(f"(?i){keyword}", lambda word: f"{word[0][0]}zq{word[0][1:]}", sparql)


def syntax_problem(sparql: str) -> str:
    """The end of a sentence, with the place and the cause. SERVICE counts as an error, so no host is ever asked.

    Oxigraph reports the furthest place that it read to, and it reads a keyword's whole length before it compares.
    With wide gaps between the words, that place lies in the word that is at fault, or in the gap after it.
    """
    words = list(re.finditer(r"(\S*)(\s*)", sparql))[:-1]
    spread = [misspelt(word[1], "service") + _GAP + word[2] for word in words]
    wide, message = "".join(spread), ""
    try:
        ox.Store().query(wide, prefixes=PREFIXES)
    except SyntaxError as error:
        message = str(error)
    if not (place := _PLACE.match(message)):
        return f": {' '.join(message.split())[:200] or 'check the spaces between its words'}."
    offset = sum(len(line) + 1 for line in wide.split("\n")[: int(place[1]) - 1]) + int(place[2]) - 1
    at, cause = len(sparql.rstrip()), "it ends too soon. Check its brackets and quotes"
    if offset < len(wide):
        number = bisect_right(list(accumulate(map(len, spread))), offset)
        at, word = words[number].start(), words[number][1][:60]
        cause = f"there is an error at {word}"
        if "Prefix not found" in message:
            cause = f"the prefix of {word} is not declared"
        elif _SERVICE.search(word):
            cause = "SERVICE is not allowed, since it would reach other hosts"
        elif not any(earlier[1] for earlier in words[:number]):
            cause += ". Give a SELECT, ASK, CONSTRUCT or DESCRIBE"
    if "Prefix not found" not in message and (said := _SENTENCE.search(message)):
        cause = said[0]
    line, column = sparql.count("\n", 0, at) + 1, at - sparql.rfind("\n", 0, at)
    return f" at line {line}, column {column}: {cause}."
