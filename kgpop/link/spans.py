"""A stretch of tokens that may be a name, and what proposed it."""

from typing import NamedTuple

NER_KINDS = {
    "PERSON": "person",
    "PER": "person",
    "GPE": "place",
    "LOC": "place",
    "FAC": "place",
    "LOCATION": "place",
    "ORG": "organisation",
    "ORGANIZATION": "organisation",
    "WORK_OF_ART": "work",
    "LAW": "work",
    "PRODUCT": "product",
    "EVENT": "event",
    "NORP": "concept",
    "LANGUAGE": "language",
    "MISC": "",
}
NUMBERS = frozenset({"DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"})
MAX_NAME_TOKENS = 16
# The first two always win. Of other spans as long as each other, the earlier source does.
CUSTOM, TITLE, ABBREVIATION, DEMONYM, TERM, KB, NER, CAPITALS = range(8)
POSSESSIVES = frozenset({"'s", "’s", "'", "’"})
BREAKS = frozenset("()[];/")  # as a token's first character


class Span(NamedTuple):
    first: int
    last: int
    source: int
    form: str = "name"


def is_custom(label: str) -> bool:
    """Whether a label is one of the user's own pipeline or records, such as DISEASE."""
    return bool(label) and label not in NER_KINDS and label not in NUMBERS
