"""Read a KB's tables: one with a fact in each row, or one with an entity in each row and a relation in each column."""

import re
import unicodedata
from collections.abc import Generator, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import pyoxigraph as ox

from kgpop.dates import parse_date
from kgpop.errors import InputError
from kgpop.kb.rdf import Quad
from kgpop.settings import Settings
from kgpop.tables import Row, column_key, read_table

_XSD = "http://www.w3.org/2001/XMLSchema#"
_ROLES = {
    name: role
    for role, names in {
        "subject": "subject head source from s",
        "relation": "predicate relation relationship property p",
        "object": "object tail target value to o",
        "id": "id iri uri identifier",
        "label": "name label title entity",
        "alias": "alias aliases altlabel altlabels synonyms othernames alternatename",
        "type": "type types class category",
        "description": "description comment",
    }.items()
    for name in names.split()
}
_OF_AN_ENTITY = ("label", "alias", "type", "description")
_NEEDS = "the columns subject, relation and object, or else a column name and any others"
_IRI = re.compile(r"<([a-zA-Z][\w+.-]*:[^<>\s]+)>|((?:https?://|urn:)[^<>\s]+)")
_NUMBER = re.compile(r"[-+$€£]?[\d.,\s]+%?")
_ABOUT_A_DATE = re.compile(r"(?i:\bdate\b|^(born|died|founded|released)( on)?$)|[a-z]Date$")
_NOTHING = frozenset({"", "-", "—", "?", "n/a", "N/A", "NULL", "null", "NaN", "nan", "#N/A"})


def read(path: Path, settings: Settings) -> Iterator[Quad]:
    table = _Table(settings)
    for row in read_table(path, _is_header, needs=_NEEDS, legacy=settings.legacy_encoding):
        try:
            if row.problem:
                raise ValueError(row.problem)
            yield from table.quads(row)
        except ValueError as error:
            raise InputError(f"The KB {row.place}: {error}. Mend that row and run again.") from None


def _is_header(keys: list[str]) -> bool:
    roles = set(map(_ROLES.get, keys))
    return (
        {"subject", "relation", "object"} <= roles
        or ("label" in roles and len(list(filter(None, keys))) > 1)
        or keys == ["name"]
    )


class _Table:
    """A plain name gets an IRI under base_iri + kb/. sql/kb_same.sql merges it with the bearer of that label."""

    def __init__(self, settings: Settings) -> None:
        self._base, self._order, self._named = f"{settings.base_iri}kb/", settings.date_order, set[str]()
        self._predicates = {role: getattr(settings, f"{role}_predicates") for role in _OF_AN_ENTITY}

    def quads(self, row: Row) -> Iterator[Quad]:
        cells = {name: " ".join(unicodedata.normalize("NFC", cell).split()) for name, cell in row.cells.items()}
        columns = {role: name for name in reversed(cells) if (role := _ROLES.get(column_key(name)))}
        if {"subject", "relation"} <= columns.keys():
            subject, relation, value = (
                cells.get(columns.get(part, ""), "") for part in ("subject", "relation", "object")
            )
            if not (subject and relation and value):
                raise ValueError("a fact needs a subject, a relation and an object")
            yield from self._fact((yield from self._node(subject, "name")), relation, value)
            return
        name, id_ = (cells.pop(columns.get(role, ""), "") for role in ("label", "id"))
        if not (name or id_):
            raise ValueError("an entity needs a name or an id")
        entity = _iri(id_) or self._minted(id_ or name, "id" if id_ else "entity")
        yield from self._fact(entity, "label", name)
        for column, cell in cells.items():
            for value in [cell] if _ROLES.get(column_key(column)) == "description" else re.split(r"\s*[|;]\s*", cell):
                yield from self._fact(entity, column, value)

    def _fact(self, subject: str, relation: str, value: str) -> Iterator[Quad]:
        if value in _NOTHING:
            return
        by_iri = (role for role, iris in self._predicates.items() if _iri(relation) in iris)
        role = next(by_iri, _ROLES.get(column_key(relation.removeprefix("rdfs:").removeprefix("rdf:")), ""))
        is_known = bool(self._predicates.get(role))
        predicate = self._predicates[role][0] if is_known else (yield from self._node(relation, "relation"))
        if is_known and role != "type":
            yield subject, predicate, value, f"{_XSD}string", None, None
        elif value.isdecimal() and not is_known:  # an id, a year or an amount, as sql/kb_triples.sql finds
            if _ABOUT_A_DATE.search(relation) and not parse_date(value):
                raise ValueError(f"{value} is not a date; format the cell as one, such as 2024-12-31")
            yield subject, predicate, value, "urn:kgpop:number", None, None
        elif date := parse_date(value, self._order):
            yield subject, predicate, date, _XSD + ("gYear" if len(date) == 4 else "date"), None, None
        elif _NUMBER.fullmatch(value) and not is_known:
            yield subject, predicate, value, f"{_XSD}string", None, None
        else:
            yield (
                subject,
                predicate,
                (yield from self._node(value, "class" if role == "type" else "name")),
                None,
                None,
                None,
            )

    def _node(self, cell: str, kind: str) -> Generator[Quad, None, str]:
        """Return the IRI that a cell stands for, after yielding its label if it is a plain name that is new."""
        if iri := _iri(cell):
            return iri
        iri = self._minted(cell, kind)
        if iri not in self._named:
            self._named.add(iri)
            yield iri, self._predicates["label"][0], cell, f"{_XSD}string", None, None
        return iri

    def _minted(self, name: str, kind: str) -> str:
        return f"{self._base}{kind}/{quote(name, safe='')}"


def _iri(cell: str) -> str | None:
    if match := _IRI.fullmatch(cell):
        with suppress(ValueError):
            return ox.NamedNode(match[1] or match[2]).value
    return None
