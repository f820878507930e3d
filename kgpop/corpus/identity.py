"""Which of the documents that a workspace holds a document of the corpus is."""

import math
import re
from dataclasses import replace

from kgpop.corpus.records import ROW_NUMBER, Document, row_id
from kgpop.workspace.catalog import Held
from kgpop.workspace.keys import key, text_key
from kgpop.workspace.shards import Shards, stored_rows

_LONG_WORD = re.compile(r"[^\W_]{4,}")  # most shorter ones are in any text
_SERIAL = re.compile(r"\D*\d{1,6}")
_RELATED = 0.5  # the cosine of two texts' sets of words, above which one is an edit of the other


def is_serial(id_: str) -> bool:
    """Whether an id, such as 7 or row-7, may only count the rows of its own file."""
    return bool(_SERIAL.fullmatch(id_))


def digests(document: Document, new: Held) -> set[str]:
    """That of its text, and the one that it had in format 1."""
    return (
        {new.digest, text_key(document.raw[1])} if document.raw and document.raw[1] != document.text else {new.digest}
    )


def versions(document: Document) -> set[str]:
    """Its version, and those that format 1 may have given it."""
    title, text = document.raw or (document.title, document.text)
    then = replace(document, title=title, text=text, mentions=None)
    return {key(*one.content) for one in (document, then, replace(then, id=document.alias or document.id))}


def identified(shards: Shards, documents: dict[str, Held]) -> dict[str, Held]:
    """Complete the documents that format 1 stored. A row that it named for its place keeps that id."""
    completed = {}
    for held, row in stored_rows(shards, (held for held in documents.values() if not held.digest)):
        is_placed = held.root is not None and ROW_NUMBER.search(held.id)
        claimed = row_id(row["title"], row["text"], row["date"], row["url"]) if is_placed else held.id
        completed[held.id] = held._replace(claimed=claimed, digest=text_key(row["text"]))
    return documents | completed


class Wording:
    """What is needed of a text to tell whether another is an edit of it."""

    def __init__(self, text: str, title: str = "", url: str | None = None) -> None:
        words = f"{title} {text}".casefold()
        self._words, self._url = set(_LONG_WORD.findall(words) or words.split()), url

    def relatedness(self, other: Wording) -> float:
        """Above 0 for an edit, and the higher the closer."""
        if self._url and other._url and self._url != other._url:
            return 0
        cosine = len(self._words & other._words) / math.sqrt(len(self._words) * len(other._words) or 1)
        return max(0, cosine - _RELATED)

    def is_within(self, row: Wording) -> bool:
        """Whether a row that could not be read, which may be cut short, shows this text."""
        shared = len(self._words & row._words)
        return shared > max(1, _RELATED * min(len(self._words), len(row._words)))


def names(row: str, id_: str) -> bool:
    """Whether a row that could not be read has this id as the value of a field."""
    return id_ in row and bool(re.search(rf""":\s*["']?{re.escape(id_)}\s*(["',}}]|$)""", row))


def qualified(document: Document) -> str:
    """The id of a document whose own id another has."""
    return f"{document.id}~{key(*document.content)[:8]}"
