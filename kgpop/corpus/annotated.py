"""Read PubTator and BioC, whose documents come with their mentions marked."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from kgpop.corpus.records import Fields, Read, Skipped

_PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)")
_ID_NAMES = ("identifier", "mesh", "concept_id", "conceptid", "ncbi gene")


class _Passage(NamedTuple):
    offset: int
    text: str
    lead: str = "\n\n"  # what parts it from the one before


class _Annotation(NamedTuple):
    start: int  # in the whole document, as the passages' offsets count
    end: int
    text: str
    label: str
    id: str


def is_pubtator(head: str) -> bool:
    return bool(re.match(r"\s*([^|\s]+)\|t\|.*\s+\1(?:\|a\||\t)", head))


def read_pubtator(lines: Iterable[str], name: str, path: str, fields: Fields) -> Read:
    """A line of a title starts a document. Lines of relations are passed over."""
    block: list[tuple[str, str]] = []
    count = 0
    for number, raw in enumerate(lines, 1):
        line = raw.rstrip("\r\n").lstrip("\ufeff ")
        if block and (passage := _PASSAGE.match(line)) and passage[2] == "t":
            yield from _pubtator(block, f"{name}#{(count := count + 1)}", fields)
            block = []
        block += [(f"{path}, line {number}", line)] if line.strip() else []
    yield from _pubtator(block, f"{name}#{count + 1}", fields) if block else ()


def _pubtator(block: list[tuple[str, str]], path_id: str, fields: Fields) -> Read:
    id_, texts, annotations = re.split(r"[|\t]", block[0][1])[0], dict[str, str](), []
    for place, line in block:
        cells = line.split("\t")
        if (passage := _PASSAGE.match(line)) and passage[1] == id_ and passage[2] not in texts:
            texts[passage[2]] = passage[3]
        elif cells[0] == id_ and len(cells) >= 5 and cells[1].isdecimal() and cells[2].isdecimal():
            annotations.append(_Annotation(int(cells[1]), int(cells[2]), cells[3], cells[4], [*cells, ""][5]))
        elif cells[0] != id_ or len(cells) < 3 or cells[1].isdecimal():
            yield Skipped(place, "invalid PubTator", f"it is no abstract, mention or relation of {id_}", row=line)
    if texts:
        title = _Passage(0, texts.get("t", ""))
        passages = [title, _Passage(len(title.text) + 1, texts.get("a", ""))]
        yield from _document({"id": id_}, passages, annotations, path_id, block[0][0], fields)


def is_bioc(record: Any) -> bool:
    passages = record.get("passages") if isinstance(record, dict) else None
    return (
        isinstance(passages, list) and bool(passages) and all(isinstance(p, dict) and "offset" in p for p in passages)
    )


def bioc_from_xml(element: Any) -> dict[str, Any]:
    """A document or any part of it, as BioC's JSON has it."""
    parts: dict[str, Any] = {child.tag: child.text for child in element.iterchildren("id", "offset", "text")}
    parts["infons"] = {infon.get("key"): infon.text for infon in element.iterchildren("infon")}
    for tag in ("passage", "sentence", "annotation", "location"):
        parts[f"{tag}s"] = list(map(bioc_from_xml, element.iterchildren(tag)))
    return dict(element.attrib) | parts


def read_bioc(document: dict[str, Any], path_id: str, place: str, fields: Fields) -> Read:
    """The first passage is the title if it says so. A list of references is left out."""
    try:
        kept = [passage for passage in document["passages"] if _infon(passage, "section_type") != "REF"]
        has_title = bool(kept) and _infon(kept[0], "type").lower() in ("title", "front")
        passages, holders = [] if has_title else [_Passage(-1, "")], [document, *kept]
        for passage in kept:
            holders += (sentences := passage.get("sentences") or [])
            for n, piece in enumerate(sentences if sentences and not passage.get("text") else [passage]):
                passages.append(_Passage(int(piece["offset"]), piece.get("text") or "", " " if n else "\n\n"))
        annotations = [
            _annotation(one) for part in holders for one in part.get("annotations") or () if one["locations"]
        ]
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        detail = f"each passage needs an offset, and each annotation a location ({error!r})"
        yield Skipped(place, "invalid BioC", detail, row=str(document))
        return
    date = document.get("date") or next((_infon(passage, "year") for passage in kept), None)
    yield from _document({"id": document.get("id"), "date": date}, passages, annotations, path_id, place, fields)


def _infon(part: dict[str, Any], *names: str) -> str:
    infons = {str(name).lower(): value for name, value in (part.get("infons") or {}).items()}
    return str(next(filter(None, map(infons.get, names)), ""))


def _annotation(given: dict[str, Any]) -> _Annotation:
    """A mention in several pieces reaches from the first to the last, and so has no one text to check."""
    spans = [(int(piece["offset"]), int(piece["offset"]) + int(piece["length"])) for piece in given["locations"]]
    text = (given.get("text") or "") if len(spans) == 1 else ""
    return _Annotation(
        min(spans)[0], max(end for _, end in spans), text, _infon(given, "type"), _infon(given, *_ID_NAMES)
    )


def _document(
    record: dict[str, Any],
    passages: list[_Passage],
    annotations: list[_Annotation],
    path_id: str,
    place: str,
    fields: Fields,
) -> Read:
    """The first passage is the title. It is taken for the text if there is no other."""
    title, *body = passages
    if not any(passage.text.strip() for passage in body):
        title, body = _Passage(-1, ""), [title]
    text, starts = "", {}
    for passage in (passage for passage in body if passage.text):
        text += passage.lead * bool(text)
        starts[passage], text = len(text), text + passage.text
    mentions = []
    for one in annotations:
        holder = max((p for p in (title, *starts) if p.offset <= one.start), default=title)
        if not (span := _span(holder, one)):
            detail = f"{one.text!r} is not at offset {one.start}; mend the offsets"
            yield Skipped(place, "only an annotation", detail, row=str(one))
            continue
        # A record's title is stored with its spacing evened out.
        start, end = (starts[holder] + at if holder in starts else _evened(holder.text, at) for at in span)
        mention = {"start": start, "end": end, "label": one.label} | ({} if holder in starts else {"field": "title"})
        mentions.append(mention | ({} if one.id.strip() in ("", "-", "-1", "None") else {"id": one.id.strip()}))
    record |= {"title": " ".join(title.text.split()), "text": text} | ({"mentions": mentions} if mentions else {})
    yield fields.document(record, path_id, place)


def _span(passage: _Passage, annotation: _Annotation) -> tuple[int, int] | None:
    """Where an annotation's text is in a passage. Some tools count characters, and others bytes of UTF-8."""
    start, end = annotation.start - passage.offset, annotation.end - passage.offset
    if not 0 <= start < end:
        return None
    if end <= len(passage.text) and _is_same(passage.text[start:end], annotation.text):
        return start, end
    data = passage.text.encode(errors="replace")
    first, last = (len(data[:at].decode(errors="ignore")) for at in (start, end))
    return (first, last) if end <= len(data) and _is_same(passage.text[first:last], annotation.text) else None


def _is_same(found: str, given: str) -> bool:
    """Some corpora blank out the quotation marks in a mention."""
    return not given or found.replace('"', " ").strip() == given.replace('"', " ").strip()


def _evened(text: str, offset: int) -> int:
    return len(re.sub(r"\s+", " ", text[:offset].lstrip()))
