"""What the KB's schema says may stand as the subject and the object of each relation."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import pyarrow as pa

from kgpop.link.lexicon import lexicon

NAMED_KINDS = ("person", "organisation", "place", "work", "event", "language", "award")  # whose members have names
_TIMES = frozenset({"date", "year", "day", "time", "birthday", "birthdate", "inception"})
_LITERAL = re.compile(
    r"http://www\.w3\.org/(2001/XMLSchema#|.*#(Literal|langString|PlainLiteral)$)"
    r"|https?://schema\.org/(Text|URL|Number|Integer|Float|Boolean|Time|Date|DateTime|Duration)$"
)
_DATE = re.compile(r"[#/]([dD]ate|[dD]ateTime|dateTimeStamp|gYear|gYearMonth)$")
_LITERAL_LABELS = frozenset({"text", "string", "number", "integer", "decimal", "boolean", "url"})


def words_of(label: str) -> list[str]:
    """Take `worksFor`, `hq_location` and `DATE_OF_BIRTH` apart. An acronym among other words keeps its capitals."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[_{}/]", " ", label).split()
    is_shouted = label.isupper() and (len(words) > 1 or len(label) > 4)
    if len(words) == 1 and words[0].islower() and not words[0].startswith("co-"):
        words = words[0].replace("-", " ").split()
    return [word if word.isupper() and not is_shouted else word.lower() for word in words] or ["relative"]


def kind_named(phrase: str) -> str:
    """The linker's kind for the things that a phrase such as "school or university" names, if it knows one."""
    english, words = lexicon("en"), phrase.lower().replace(",", " ").split()
    head = " ".join(words[: words.index("of", 1)] if "of" in words[1:] else words)
    sorts = (english.sort(head), english.sort(english.singular(head)))
    if not _TIMES.isdisjoint(head.split()[:1] + head.split()[-1:]):
        return "date"
    if head.endswith(("location", "birthplace")):
        return "place"
    is_person = head in ("someone", "people") or english.singular(head) in english.people
    return "person" if is_person and not any(sorts) else english.kind_of[next(filter(None, sorts), "")]


@dataclass(frozen=True)
class Role:
    """A relation's subject or object. One that says nothing takes any name."""

    classes: list[str] = field(default_factory=list)  # by label
    kinds: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)  # the KB's classes within those, that have members
    is_open: bool = False  # neither NER nor the KB knows one of its classes, so any noun phrase may be a member
    is_declared: bool = False

    @property
    def takes_anything(self) -> bool:
        return not (self.classes or self.kinds or self.types)

    @classmethod
    def declared(cls, classes: list[dict[str, Any]]) -> Self:
        if any(_DATE.search(one["iri"]) for one in classes):
            return cls(["date"], ["date"], is_declared=True)
        own = [one for one in classes if not _is_literal(one)]
        labels = [" ".join(words_of(one["labels"][0])) for one in own]
        kinds = [next(filter(None, (kind_named(" ".join(words_of(x))) for x in one["labels"])), "") for one in own]
        is_open = any(
            not one["types"] and kind not in (*NAMED_KINDS, "date") for one, kind in zip(own, kinds, strict=True)
        )
        types = sorted({iri for one in own for iri in one["types"]})
        return cls(labels, sorted(set(kinds) - {"", "concept"}), types, is_open, bool(own))


@dataclass(frozen=True)
class Description:
    iri: str
    label: str
    comment: str = ""
    subject: Role = field(default_factory=Role)
    object: Role = field(default_factory=Role)
    is_symmetric: bool = False
    facts: int = 0  # in the KB


def read_schema(table: pa.Table) -> list[Description]:
    """The rows of sql/kb_schema.sql whose values are entities or dates."""
    return [described for row in table.to_pylist() if (described := _description(row))]


def _description(row: Mapping[str, Any]) -> Description | None:
    subject, object_ = Role.declared(row["subject"]), Role.declared(row["object"])
    is_about_a_time = (
        not row["facts"] and not object_.classes and kind_named(" ".join(words_of(row["label"]))) == "date"
    )
    if row["has_dates"] or is_about_a_time:
        object_ = Role(["date"], ["date"], is_declared=True)
    elif not (row["facts"] or object_.classes) and (row["is_datatype"] or row["object"]):
        return None
    return Description(row["iri"], row["label"], row["comment"], subject, object_, row["is_symmetric"], row["facts"])


def _is_literal(class_: Mapping[str, Any]) -> bool:
    return bool(_LITERAL.match(class_["iri"])) or class_["labels"][0].lower() in _LITERAL_LABELS
