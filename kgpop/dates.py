"""Dates as people write them. A date is a day, as 1815-12-10, or a year, as 1815: a month alone gives its year.

On its way through the pipeline, a date stands where an entity would, under an IRI that the graph never shows.
"""

import re
from collections.abc import Iterator
from datetime import date
from typing import Literal

DATE_IRI = "urn:kgpop:date:"
Order = Literal["dmy", "mdy"]

_MONTHS = "january february march april may june july august september october november december".split()
_MONTH_NUMBERS = {name[:length]: n for n, name in enumerate(_MONTHS, 1) for length in (3, None)} | {"sept": 9}
_MONTH = rf"(?P<name>{'|'.join(name.title() + '|' + name.upper() for name in _MONTH_NUMBERS)})\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>1\d{3}|20\d\d)"
_START, _END = r"(?<![\w.,$£€#/])", r"(?![\w%]|[.,]\d)"
_NUMERIC = [
    rf"{_YEAR}(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
    rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark){_YEAR}",
]
_ENGLISH = [
    rf"{_DAY}(?:\s+of)?[\s-]+{_MONTH},?[\s-]+{_YEAR}",
    rf"{_MONTH}\s+{_DAY}\s*,?\s+{_YEAR}",
    rf"{_MONTH},?\s+{_YEAR}",
]
_PATTERNS = {
    english: [re.compile(f"{_START}{form}{_END}") for form in (*_NUMERIC, *_ENGLISH * english, _YEAR)]
    for english in (False, True)
}
_ANY_YEAR = re.compile(_YEAR)
_LONGEST = 40  # characters
_AROUND_A_CELL = re.compile(r"^[A-Z][a-z]+day,? |^(Mon|Tue|Wed|Thu|Fri|Sat|Sun),? |(T|,? )\d\d?:\d\d.*$")


class AmbiguousDateError(ValueError):
    """A date such as 03/04/1950, which is of March in one country and of April in another."""


def find_dates(text: str, *, english: bool) -> Iterator[tuple[int, int, str]]:
    """Yield each date's start, end and value. One whose day is ambiguous or impossible gives only its year."""
    done = 0
    for year in _ANY_YEAR.finditer(text):
        nearby = max(done, year.start() - _LONGEST), year.end() + _LONGEST
        matches = (match for pattern in _PATTERNS[english] for match in pattern.finditer(text, *nearby))
        if match := next((match for match in matches if match.span("year") == year.span()), None):
            try:
                value = _value(match, None)
            except ValueError:
                value = match["year"]
            done = match.end()
            yield match.start(), match.end(), value


def parse_date(cell: str, order: Order | None = None) -> str | None:
    """The date that a whole cell holds, perhaps with a weekday and a time, or None if it is something else."""
    bare = _AROUND_A_CELL.sub("", cell.strip())
    bare = re.sub(r"(?<![\da-zA-Z])[a-z]{3,}", lambda month: month[0].title(), bare)
    for pattern in _PATTERNS[True]:
        if match := pattern.fullmatch(bare):
            return _value(match, order)
    return month[1] if (month := re.fullmatch(rf"{_YEAR}-(0\d|1[0-2])", bare)) else None


def _value(match: re.Match[str], order: Order | None) -> str:
    parts = match.groupdict()
    if "first" in parts:
        day, month = int(parts["first"]), int(parts["second"])
        if not order and day != month and max(day, month) <= 12:
            raise AmbiguousDateError(f"{match[0]} may have the day or the month first; set date_order to dmy or mdy")
        if order == "mdy" or (not order and month > 12):
            day, month = month, day
    elif "day" in parts:
        day, month = int(parts["day"]), int(parts.get("month") or _MONTH_NUMBERS[parts["name"].lower()])
    else:
        return match["year"]
    return date(int(match["year"]), month, day).isoformat()
