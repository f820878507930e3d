"""Tell from a table's header what its rows are, and which column holds what."""

from collections.abc import Iterable
from typing import NamedTuple

from kgpop.tables import column_key

NEEDS = "the columns subject, relation and object, or a column name and any others, or relation and description"
# Of several columns that could have a role, the one that is listed first has it.
_SUBJECTS = "subject head s entity".split()
_ENDS_OF_EDGES = "source from".split()  # beside a name, these are columns like any other
_RELATIONS = "predicate relation relationship property p".split()
_OBJECTS = "object tail target value to o".split()
_NAMES = "name fullname preferredname preflabel displayname".split()
_RELATION_NAMES = "relation relationship predicate property relationname relationtype relationshiptype".split()
_DOMAINS = "domain subjecttype subjectclass headtype sourcetype fromtype".split()
_RANGES = "range objecttype objectclass tailtype targettype totype".split()
_COMMENTS = "comment description definition meaning".split()
_IDS = "id iri uri identifier".split()
_GIVEN_NAMES, _SURNAMES = "firstname givenname forename".split(), "lastname surname familyname".split()
_KINDS = """actor airline airport album artist athlete author band bank book brand chemical city client club company
compound country customer department director disease drug employee event film firm gene hospital institution location
manufacturer member movie museum organisation organization partner person place player product project protein river
school ship site song species supplier team term town university vendor""".split()
_ROLES = {
    name: role
    for role, names in {
        "label": "name label",
        "alias": "alias aliases altlabel altlabels synonym synonyms othernames alternatename aka alsoknownas",
        "type": "type types class category",
        "description": "description comment",
    }.items()
    for name in names.split()
}


class Facts(NamedTuple):
    """The columns of a table with a fact in each row."""

    subject: str
    relation: str
    object: str


class Entities(NamedTuple):
    """The columns of a table with an entity in each row. Each other column is a relation."""

    name: list[str]  # one, or a given name and a surname
    id: str
    type: str  # of all its entities, where the name's heading says so


class Relations(NamedTuple):
    """The columns of a table that describes a relation in each row."""

    name: str
    comment: str
    domain: str
    range: str
    iri: str
    symmetric: str
    functional: str


type Layout = Facts | Entities | Relations


def role_of(relation: str) -> str:
    """Whether a relation gives labels, aliases, types or descriptions."""
    return _ROLES.get(column_key(relation.removeprefix("rdfs:").removeprefix("rdf:")), "")


def is_header(keys: list[str]) -> bool:
    """Whether a row can be nothing else. A row of data may well have a cell such as "Person" or "Suriname"."""
    is_plain = not {*_NAMES, *_SURNAMES, "label", "entity", "title"}.isdisjoint(keys)
    return may_be_header(keys) and (is_plain or isinstance(understand(keys), Facts | Relations))


def may_be_header(keys: list[str]) -> bool:
    """A lone cell is a title above the table, and not its header."""
    named = list(filter(None, keys))
    return understand(named) is not None and (len(named) > 1 or named in (["name"], ["relation"]))


def understand(header: Iterable[str]) -> Layout | None:
    columns = {column_key(name): name for name in header}

    def first(keys: Iterable[str]) -> str:
        return next((columns[key] for key in keys if key in columns), "")

    subject = first(_SUBJECTS if "name" in columns else _SUBJECTS + _ENDS_OF_EDGES)
    if all(parts := (subject, first(_RELATIONS), first(_OBJECTS))):
        return Facts(*parts)
    sides, name = (first(_DOMAINS), first(_RANGES)), first(_RELATION_NAMES)
    traits = first(["symmetric"]), first(["functional"])
    described = Relations(
        first(["label"]) or name or first(_NAMES), first(_COMMENTS), *sides, first(_IDS) or name, *traits
    )
    is_nothing_else = name and {*columns.values()} <= {*described, name} and ("property" not in columns or any(sides))
    if described.name and (all(sides) or is_nothing_else):
        return described
    # The first column that is no id may say what the rows are: Company, or Company name.
    leading = next((key for key in columns if not key.endswith("id") and key not in _IDS), "")
    kind = leading.removesuffix("name") if leading.removesuffix("name") in _KINDS else ""
    plain_id = first(key for key in columns if key in _IDS)
    id_ = plain_id or first([f"{kind}id"] if kind else [])
    if name := first(_NAMES):
        return Entities([name], plain_id, "")
    if all(whole := [first(_GIVEN_NAMES), first(_SURNAMES)]):
        return Entities(whole, id_, "")
    is_own_name = leading.endswith("name") and leading not in (*_GIVEN_NAMES, *_SURNAMES, "filename", "username")
    if name := first([leading] * is_own_name + ["label", "entity"]):
        return Entities([name], id_, kind) if name == columns.get(leading) else Entities([name], plain_id, "")
    # Beside a person, a title is an honour or a post. Beside an author or an artist, it is the name of a work.
    if "title" in columns and kind not in ("person", "employee", "member", "player", "customer", "client"):
        return Entities([columns["title"]], plain_id, "")
    return Entities([columns[leading]], id_, kind) if kind else None
