"""Write facts as GraphML, with the attributes that Neo4j, Gephi and NetworkX look for."""

import re
from collections.abc import Iterable
from typing import Any, BinaryIO

from lxml import etree

_NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_KEYS = frozendict(
    node={"label": "string", "name": "string", "labels": "string", "types": "string", "in_kb": "boolean"},
    edge={"label": "string", "predicate": "string", "confidence": "double", "in_kb": "boolean", "status": "string"}
    | dict.fromkeys(("document", "text", "document_date", "document_url"), "string"),
)


def write_graphml(entities: Iterable[dict[str, Any]], facts: Iterable[dict[str, Any]], output: BinaryIO) -> None:
    """Take rows of sql/typed_entities.sql and of sql/fact_rows.sql."""
    with etree.xmlfile(output, encoding="utf-8") as file:
        file.write_declaration()
        with file.element("graphml", xmlns=_NAMESPACE):
            for tag, own in _KEYS.items():
                for name, kind in own.items():
                    attributes = {"id": _key(tag, name), "for": tag, "attr.name": name, "attr.type": kind}
                    file.write(etree.Element("key", attributes), "\n")
            with file.element("graph", edgedefault="directed"):
                for row in entities:
                    labels = "".join(f":{re.sub(r'\W', '', name.title())}" for name in row["types"] or ["Entity"])
                    values = row | {"name": row["label"], "labels": labels, "types": "; ".join(row["types"])}
                    file.write(_element("node", values, id=row["iri"]), "\n")
                for row in facts:
                    ends = {"source": row["subject"], "target": row["object_iri"]}
                    file.write(_element("edge", row | {"label": row["predicate_label"]}, **ends), "\n")


def _key(tag: str, name: str) -> str:
    """Neo4j finds an edge's type, and a node's labels, by the key's id."""
    return f"node_{name}" if tag == "node" and name in _KEYS["edge"] else name


def _element(tag: str, values: dict[str, Any], **attributes: str) -> Any:
    element = etree.Element(tag, attributes)
    for name in (name for name in _KEYS[tag] if values[name] is not None):
        text = str(values[name]).lower() if isinstance(values[name], bool) else str(values[name])
        etree.SubElement(element, "data", key=_key(tag, name)).text = _NOT_XML.sub(" ", text)
    return element
