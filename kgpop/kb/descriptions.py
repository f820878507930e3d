"""Relations that are described in a table's rows or in kgpop.toml, as the triples that an ontology would have."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from kgpop.kb.cells import iri_in
from kgpop.kb.rdf import Quad
from kgpop.settings import Described, Settings

_RDF, _RDFS = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://www.w3.org/2000/01/rdf-schema#"
_OWL, _XSD = "http://www.w3.org/2002/07/owl#", "http://www.w3.org/2001/XMLSchema#"
_DATES = frozenset({"date", "year", "day", "xsd:date", "xsd:gyear", "datetime", "xsd:datetime"})
_ANY = frozenset({"", "any", "anything", "thing", "entity", "-", "*"})


def read(label: str, described: Described, settings: Settings) -> Iterator[Quad]:
    """A plain name gets the IRI that a table gives it, so it is merged with the KB's bearer of that label."""

    def named(name: str, kind: str) -> str:
        return iri_in(name) or f"{settings.base_iri}kb/{kind}/{quote(name, safe='')}"

    def text(subject: str, predicates: list[str], value: str) -> list[Quad]:
        is_said = value and predicates and not iri_in(value)
        return [(subject, predicates[0], value, f"{_XSD}string", None, None)] if is_said else []

    iri = named(described.iri if iri_in(described.iri) else label, "relation")
    yield from text(iri, settings.label_predicates, label)
    yield from text(iri, settings.description_predicates, described.comment)
    yield iri, f"{_RDF}type", f"{_RDF}Property", None, None, None
    for trait in (trait for trait in ("symmetric", "functional") if getattr(described, trait)):
        yield iri, f"{_RDF}type", f"{_OWL}{trait.title()}Property", None, None, None
    for role in ("domain", "range"):
        for name in re.split(r" *[|;] *|, +| or ", getattr(described, role).strip()):
            if name.lower() in _DATES:
                yield iri, _RDFS + role, f"{_XSD}date", None, None, None
            elif name.lower() not in _ANY:
                yield iri, _RDFS + role, named(name, "class"), None, None, None
                yield from text(named(name, "class"), settings.label_predicates, name)
