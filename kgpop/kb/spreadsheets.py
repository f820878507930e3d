"""Read a KB's tables: each row is a fact, a relation's description, or an entity with a relation in each column."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Generator, Iterator
from functools import cache, partial
from pathlib import Path
from urllib.parse import quote

from kgpop.dates import parse_date
from kgpop.errors import InputError
from kgpop.kb import columns, descriptions
from kgpop.kb.cells import iri_in, shape
from kgpop.kb.columns import Entities, Facts, Layout, Relations
from kgpop.kb.notes import Notes
from kgpop.kb.rdf import Quad
from kgpop.settings import Described, Settings
from kgpop.tables import Row, Unread, column_key, read_table

_XSD = "http://www.w3.org/2001/XMLSchema#"
_OF_AN_ENTITY = {"label": "names", "alias": "aliases", "type": "types", "description": "descriptions"}
_PAGES = re.compile(r"url|link|web(site|page)?|homepage|page|source|reference|image|photo|logo|wikipedia.*|.*url")
_ABOUT_A_DATE = re.compile(r"(?i:\bdate\b|^(born|died|founded|released)( on)?$)|[a-z]Date$")
_TOTAL = re.compile(r"(?i)(grand |sub-?)?totals?:?")
_HOLDS = {"vague date": "date", "iri": "name"}  # the kind of column that a shape speaks for
_UNDERSTOOD = {
    "name": "a relation to entities",
    "date": "a relation to dates",
    "number": "numbers, which are facts only as the ids of entities",
    "flag": "yes or no, which gives no facts",
    "": "empty",
}


def read(path: Path, settings: Settings, notes: Notes) -> Iterator[Quad]:
    """The file is read twice, since what a cell means depends on what the others in its column are."""
    table = _Table(settings, notes)
    rows = partial(read_table, path, columns.is_header, may_be_header=columns.may_be_header)
    for is_survey in (True, False):
        for row in rows(needs=columns.NEEDS, legacy=settings.legacy_encoding):
            if isinstance(row, Unread):
                if not is_survey:
                    why = f'left out, since "{row.first_row[:100]}" is no header. It needs {columns.NEEDS}.'
                    notes.add(row.sheet, why, is_loss=True)
                continue
            try:
                if row.problem:
                    raise ValueError(row.problem)
                row = row._replace(cells=dict.fromkeys(filter(None, row.header), "") | row.cells)
                yield from table.survey(row) if is_survey else table.quads(row)
            except ValueError as error:
                raise InputError(f"The KB {row.place}: {error}. Mend that row and run again.") from None


class _Table:
    """A plain name gets an IRI under base_iri + kb/. sql/kb_same.sql merges it with the bearer of that label."""

    def __init__(self, settings: Settings, notes: Notes) -> None:
        self._base, self._order, self._named = f"{settings.base_iri}kb/", settings.date_order, set[str]()
        self._predicates = {role: getattr(settings, f"{role}_predicates") for role in _OF_AN_ENTITY}
        self._settings, self._notes, self._described = settings, notes, set[str]()
        self._layouts: dict[str, Layout | None] = {}  # by sheet
        self._shapes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)  # by sheet and relation
        self._role, self._holds = cache(self._find_role), cache(self._commonest_kind)

    def survey(self, row: Row) -> list[Quad]:
        if row.sheet not in self._layouts:
            self._layouts[row.sheet] = columns.understand(row.cells)
        is_of_relations = isinstance(self._layouts[row.sheet], Relations)
        for relation, value in () if is_of_relations else self._parts(row)[2]:
            if (found := shape(value)) != "nothing":
                self._shapes[row.sheet, relation][_HOLDS.get(found, found)] += 1
        return []

    def quads(self, row: Row) -> Iterator[Quad]:
        if row.sheet not in self._described:
            self._described.add(row.sheet)
            self._describe(row)
        for cell in row.unnamed:
            self._notes.leave_out(row.sheet, "cells under no heading", f'"{cell}"', "Give their column one.")
        layout = self._layouts[row.sheet]
        assert layout
        if isinstance(layout, Relations):
            yield from self._relation(row, layout)
            return
        name, id_, values = self._parts(row)
        if _TOTAL.fullmatch(name) and not id_ and all(shape(value) in ("number", "year") for _, value in values):
            self._notes.leave_out(row.sheet, "rows of totals", f'"{name}"')
            return
        if isinstance(layout, Facts):
            subject = None if shape(name) == "nothing" else (yield from self._node(name, "name"))
        else:
            subject = iri_in(id_) or self._minted(id_ or name, "id" if id_ else "entity")
            values += [("type", layout.type)] if layout.type else []
            if any(map(str.isalnum, name)) and name.lower() not in ("n/a", "null", "#n/a"):
                yield subject, self._predicates["label"][0], name, f"{_XSD}string", None, None
        if not subject:
            self._notes.leave_out(row.sheet, "facts without a subject", f'"{name}"')
            return
        for relation, value in values:
            yield from self._fact(row.sheet, subject, relation, value)

    def _relation(self, row: Row, layout: Relations) -> Iterator[Quad]:
        cells = {part: _plain(row.cells.get(column, "")) for part, column in layout._asdict().items()}
        if not any(map(str.isalnum, name := cells.pop("name") or cells["iri"])):
            raise ValueError("a relation needs a name")
        traits = {
            trait: cells[trait].lower() in ("yes", "y", "true", "1", "x") for trait in ("symmetric", "functional")
        }
        return descriptions.read(name, Described.model_validate(cells | traits), self._settings)

    def _parts(self, row: Row) -> tuple[str, str, list[tuple[str, str]]]:
        """The name and the id of a row's subject, and its relations with their values."""
        cells = {name: _plain(cell) for name, cell in row.cells.items()}
        layout = self._layouts[row.sheet]
        assert isinstance(layout, Facts | Entities)
        if isinstance(layout, Facts):
            subject, relation, value = (cells[column] for column in layout)
            if not (subject and relation and value):
                raise ValueError("a fact needs a subject, a relation and an object")
            return subject, "", [(relation, value)]
        name, id_ = " ".join(map(cells.pop, layout.name)).strip(), cells.pop(layout.id, "")
        if not (name or id_):
            raise ValueError("an entity needs a name or an id")
        values = [
            (column, value)
            for column, cell in cells.items()
            for value in ([cell] if self._role(row.sheet, column) == "description" else re.split(r" ?[|;] ?", cell))
            if value
        ]
        return name, id_, values

    def _find_role(self, sheet: str, relation: str) -> str:
        """A sheet of entities has one column of names, so another such as Label is a relation."""
        by_iri = (role for role, iris in self._predicates.items() if iri_in(relation) in iris)
        by_name = columns.role_of(relation)
        role = next(by_iri, "" if by_name == "label" and isinstance(self._layouts[sheet], Entities) else by_name)
        return role if self._predicates.get(role) else ""

    def _commonest_kind(self, sheet: str, relation: str) -> str:
        """A tie goes to dates. What could be a year is one, unless other numbers stand beside it."""
        counts = self._shapes[sheet, relation].copy()
        counts["number" if counts["number"] > counts["date"] else "date"] += counts.pop("year", 0)
        counts = +counts
        return max(counts, key=lambda kind: (counts[kind], kind == "date", kind == "name"), default="")

    def _describe(self, row: Row) -> None:
        layout, add = self._layouts[row.sheet], self._notes.add
        assert layout
        if isinstance(layout, Facts):
            add(row.sheet, "a fact in each row")
            roles = {column: f"the {part}" for part, column in layout._asdict().items()}
        elif isinstance(layout, Relations):
            add(row.sheet, "a relation in each row")
            roles = {column: f"its {part}" for part, column in reversed(layout._asdict().items())}
        else:
            add(row.sheet, "an entity in each row" + f', of the type "{layout.type}"' * bool(layout.type))
            roles = dict.fromkeys(layout.name, "the name") | {layout.id: "the id"}
            for column in row.cells.keys() - roles.keys():
                role, kind = self._role(row.sheet, column), self._holds(row.sheet, column)
                roles[column] = _OF_AN_ENTITY.get(role) or _UNDERSTOOD[kind]
        for column in row.cells:
            add(f'{row.sheet}, column "{column}"', roles.get(column, "left out"), is_loss=column not in roles)

    def _fact(self, sheet: str, subject: str, relation: str, value: str) -> Iterator[Quad]:
        role, found, holds = self._role(sheet, relation), shape(value), self._holds(sheet, relation)
        if reason := _reason_to_leave_out(relation, found, "" if role else holds):
            self._notes.leave_out(f'{sheet}, "{relation}"', reason[0], f'"{value}"', reason[1])
            return
        predicate = self._predicates[role][0] if role else (yield from self._node(relation, "relation"))
        if role and role != "type":
            datatype = f"{_XSD}string"
        elif value.isdecimal() and not role:  # an id, a year or an amount, as sql/kb_triples.sql finds
            if _ABOUT_A_DATE.search(relation) and found != "year":
                raise ValueError(f"{value} is not a date; format the cell as one, such as 2024-12-31")
            datatype = "urn:kgpop:number"
        elif found in ("date", "year"):
            value = str(parse_date(value, self._order))
            datatype = _XSD + ("gYear" if len(value) == 4 else "date")
        elif not role and (found == "number" or found == holds == "flag"):
            datatype = f"{_XSD}string"
        else:
            datatype, value = None, (yield from self._node(value, "class" if role == "type" else "name"))
        yield subject, predicate, value, datatype, None, None

    def _node(self, cell: str, kind: str) -> Generator[Quad, None, str]:
        """Return the IRI that a cell stands for, after yielding its label if it is a plain name that is new."""
        if iri := iri_in(cell):
            return iri
        iri = self._minted(cell, kind)
        if iri not in self._named:
            self._named.add(iri)
            yield iri, self._predicates["label"][0], cell, f"{_XSD}string", None, None
        return iri

    def _minted(self, name: str, kind: str) -> str:
        return f"{self._base}{kind}/{quote(name, safe='')}"


def _plain(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split())


def _reason_to_leave_out(relation: str, found: str, holds: str) -> tuple[str, str] | None:
    """What a value of this shape is, and the remedy, given what its column holds."""
    if found == "nothing":
        return "placeholders", ""
    if holds and found == "vague date":
        return "dates without a certain year", "Write them as 1985-03-12, or as 1985."
    if holds == "date" and found in ("name", "flag"):
        return "words among dates", "Write them as dates, or give them a column of their own."
    if holds == "name" and found == "date":
        return "dates among names", "Give them a column of their own."
    if holds and found == "iri" and _PAGES.fullmatch(column_key(relation)):
        return "addresses of pages", ""
    return None
