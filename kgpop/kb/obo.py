"""Read an OBO file, with the IRIs that its OWL edition has."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

lazy import fastobo  # type: ignore[import-untyped]

from kgpop.errors import InputError
from kgpop.files import open_text
from kgpop.kb.notes import Notes
from kgpop.kb.rdf import Quad, is_iri

_OBO, _IN_OWL = "http://purl.obolibrary.org/obo/", "http://www.geneontology.org/formats/oboInOwl#"
_OWL, _RDFS = "http://www.w3.org/2002/07/owl#", "http://www.w3.org/2000/01/rdf-schema#"
_TYPE, _XSD = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type", "http://www.w3.org/2001/XMLSchema#"
_KINDS = {"TermFrame": "Class", "TypedefFrame": "ObjectProperty"}
_TRAITS = {f"is_{trait}": f"{_OWL}{trait.title()}Property" for trait in ("transitive", "symmetric", "functional")}
_LINKS = {"domain": f"{_RDFS}domain", "range": f"{_RDFS}range", "inverse_of": f"{_OWL}inverseOf"}


def read(path: Path, notes: Notes) -> Iterator[Quad]:
    with open_text(path) as text:
        source = "".join(f"{line.rstrip()}\n" for line in text)
    # fastobo cannot give the clauses of an instance, so it is shown each as a term with a type.
    source = source.replace("\n[Instance]", "\n[Term]").replace("\ninstance_of:", f"\nproperty_value: {_TYPE}")
    try:
        document = fastobo.loads(source, threads=1)
    except SyntaxError as error:
        raise InputError(
            f"The KB {path} cannot be parsed at line {error.lineno}: {error.msg}. Mend that place and run again."
        ) from None
    iris = _Iris(document, path.name.partition(".")[0])
    for frame in document:
        if any(clause.raw_tag() == "is_obsolete" and clause.obsolete for clause in frame):
            notes.leave_out(str(path), "obsolete terms", str(frame.id))
            continue
        subject = iris.of(frame.id)
        yield subject, _TYPE, _OWL + _KINDS[type(frame).__name__], None, None, None
        for clause in frame:
            if said := _statement(clause, iris, is_term=isinstance(frame, fastobo.term.TermFrame)):
                if is_iri(subject) and is_iri(said[0]) and is_iri(said[2] or said[1]):
                    yield subject, *said, None, None
                else:
                    notes.leave_out(str(path), "lines with an invalid IRI", f"{frame.id} {clause}")


class _Iris:
    def __init__(self, document: Any, name: str) -> None:
        header = [(clause.raw_tag(), clause) for clause in document.header]
        self._spaces = {"xsd": _XSD, "owl": _OWL, "rdfs": _RDFS}
        self._spaces |= {str(clause.prefix): str(clause.url) for tag, clause in header if tag == "idspace"}
        ontology = next((clause.ontology for tag, clause in header if tag == "ontology"), name)
        self._own = f"{ontology}#" if "://" in ontology else f"{_OBO}{quote(ontology)}#"
        self._shorthands = {  # such as part_of, for BFO:0000050
            str(frame.id): clause.xref.id
            for frame in document
            if isinstance(frame, fastobo.typedef.TypedefFrame) and isinstance(frame.id, fastobo.id.UnprefixedIdent)
            for clause in frame
            if clause.raw_tag() == "xref" and str(clause.xref.id).startswith(("BFO:", "RO:"))
        }

    def of(self, id_: Any) -> str:
        id_ = self._shorthands.get(str(id_), id_)
        if isinstance(id_, fastobo.id.PrefixedIdent):
            return (self._spaces.get(str(id_.prefix)) or f"{_OBO}{quote(str(id_.prefix))}_") + quote(str(id_.local))
        return self._own + quote(id_.unescaped) if isinstance(id_, fastobo.id.UnprefixedIdent) else str(id_)


def _statement(clause: Any, iris: _Iris, *, is_term: bool) -> tuple[str, str, str | None] | None:
    """A clause's predicate, its object, and the datatype if that is a literal."""
    match tag := clause.raw_tag():
        case "name":
            return f"{_RDFS}label", clause.name, f"{_XSD}string"
        case "def":
            return f"{_OBO}IAO_0000115", clause.definition, f"{_XSD}string"
        case "synonym":
            return f"{_IN_OWL}has{clause.synonym.scope.title()}Synonym", clause.synonym.desc, f"{_XSD}string"
        case "is_a" | "intersection_of" | "relationship" if is_term:
            relation = getattr(clause, "typedef", None)
            return iris.of(relation) if relation else f"{_RDFS}subClassOf", iris.of(clause.term), None
        case "property_value" if isinstance(given := clause.property_value, fastobo.pv.LiteralPropertyValue):
            return iris.of(given.relation), given.value, iris.of(given.datatype)
        case "property_value":
            return iris.of(clause.property_value.relation), iris.of(clause.property_value.value), None
    if tag in _LINKS:
        return _LINKS[tag], iris.of(fastobo.id.parse(clause.raw_value())), None
    return (_TYPE, _TRAITS[tag], None) if tag in _TRAITS and clause.raw_value() == "true" else None
