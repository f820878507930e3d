"""The mentions that a record brings, as a list of spans."""

import json
from contextlib import suppress
from typing import Any

from kgpop.tables import as_text

MENTION_FIELDS = ("mentions", "spans", "entities", "ents")


def read_mentions(given: Any, text: str, title: str) -> list[dict[str, Any]] | None:
    """Each has a start, an end and a label, and perhaps an id and the field "title". Other values are ignored."""
    if isinstance(given, str):  # a table's cell
        with suppress(ValueError):
            given = json.loads(given)
    if not isinstance(given, list):
        return None
    spans = (dict(zip(("start", "end", "label"), one, strict=False)) if isinstance(one, list) else one for one in given)
    found = []
    for span in (one for one in spans if isinstance(one, dict) and {"start", "end"} <= one.keys()):
        start, end, field = span["start"], span["end"], "title" if span.get("field") == "title" else None
        source = title if field else text
        if not (type(start) is type(end) is int and 0 <= start < end <= len(source)):
            raise ValueError(
                f"the mention from {start!r} to {end!r} is not within its {field or 'text'}; count characters"
            )
        if isinstance(span.get("text"), str) and span["text"] != source[start:end]:
            raise ValueError(f"the mention from {start} to {end} has other text than stands there; count characters")
        if field:  # a title is held with single spaces
            start, end = len(" ".join(f"{title[:start]}.".split())) - 1, len(" ".join(title[:end].split()))
        label, id_ = as_text(span.get("label") or span.get("type")) or "MISC", as_text(span.get("id"))
        found.append({"start": start, "end": end, "label": label, "id": id_ or None, "field": field})
    return found or None
