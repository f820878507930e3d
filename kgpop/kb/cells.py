"""Tell from its shape what a cell of a table holds."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from typing import Literal

import pyoxigraph as ox

from kgpop.dates import parse_date

type Shape = Literal["nothing", "iri", "year", "date", "vague date", "number", "flag", "name"]
_IRI = re.compile(r"<([a-zA-Z][\w+.-]*:[^<>\s]+)>|((?:https?://|urn:)[^<>\s]+)")
_NOTHING = re.compile(
    r"[-–—?.]+|NA|NaN|nan|-?(inf|infinity)|#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!)|\\N|"
    r"(?i:[(\[]?(n/a|n\.a\.|n\.d\.|null|nil|none|unknown|unspecified|missing|tb[acd]"
    r"|not (known|available|applicable|specified|stated|given))[)\]]?)"
)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_VAGUE_DATE = re.compile(
    rf"(?i)(\d\d?[- ]{_MONTH}([- ]'?\d{{2,4}})?|{_MONTH}[- ]\d\d?(,? '?\d\d)?|{_MONTH}-\d{{4}}"
    r"|\d{1,4}([-/.]\d\d?[-/.])\d{1,4})([T ]\d\d?:\d\d.*)?"
    r"|(c\.?|ca\.?|circa|about|around|before|after|since|~) ?\d{3,4}|\d{3}0'?s|\d{4}\?|\d{1,4} ?(BCE?|AD|CE)"
    r"|(1\d|20)\d\d ?[-–/] ?((1\d|20)?\d\d|present)?|\d\d?/\d{4}"
)
_NUMBER = re.compile(
    r"(?i:(about|approx\.?|ca?\.|over|under|[~≈<>≤≥]) ?)?"
    r"[-+−(]?[$€£¥]?[\d.,'’\s]*\d[\d.,\s]*([eE][-+]?\d+| ?[%$€£¥])?\)?-?"
    r"|[$€£¥] ?[\d.,]+ ?(?i:k|m|bn?|million|billion)|[\d.,]+ (kg|g|mg|km|m|cm|mm|million|billion|USD|EUR|GBP)"
)
_FLAGS = frozenset({"yes", "no", "y", "n", "true", "false"})


@lru_cache(1 << 16)
def shape(cell: str) -> Shape:
    if _NOTHING.fullmatch(cell):
        return "nothing"
    if iri_in(cell):
        return "iri"
    if not re.search(r"\d", cell):
        return "flag" if cell.lower() in _FLAGS else "name"
    try:
        if parse_date(cell):
            return "year" if cell.isdecimal() else "date"
    except ValueError:  # ambiguous or impossible, as reading it will say
        return "date"
    cell = unicodedata.normalize("NFKC", cell)
    return "vague date" if _VAGUE_DATE.fullmatch(cell) else "number" if _NUMBER.fullmatch(cell) else "name"


def iri_in(cell: str) -> str | None:
    if match := _IRI.fullmatch(cell):
        with suppress(ValueError):
            return ox.NamedNode(match[1] or match[2]).value
    return None
