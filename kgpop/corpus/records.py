"""A document, and how one is made from a record with named fields."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeGuard

from kgpop.corpus.markup import without_markup
from kgpop.corpus.mentions import MENTION_FIELDS, read_mentions
from kgpop.dates import parse_date
from kgpop.settings import Settings
from kgpop.tables import as_text, column_key
from kgpop.workspace.keys import key

MAX_CHARS = 10_000_000
_ID_BYTES = 2000  # within the size of a key that PostgreSQL can index
_EXAMPLES = 20  # skips named for each reason; all are counted
_USUAL_NAMES = {
    "text": "text fulltext body bodytext content contents pagecontent article articletext articlebody story abstract",
    "id": "id docid documentid articleid uid uuid identifier pmid doi",
    "title": "title headline heading",
    "date": "date published publishedat publishdate publicationdate datepublished pubdate created createdat timestamp",
    "url": "url link sourceurl uri",
}
ROW_NUMBER = re.compile(r"#\d+$")
_FIRST_LINE = re.compile(r"\s*([^\r\n]{1,150}?)[ \t]*(?:\r\n|\r|\n)[ \t]*[\r\n]\s*\S")


@dataclass(frozen=True)
class Document:
    id: str
    title: str
    text: str
    place: str  # its file and row, for messages
    id_is_path: bool
    date: str | None = None
    url: str | None = None
    pages: list[int] | None = None
    remark: str = ""  # why it lacks the date that its record gives
    alias: str | None = None  # its path, # and its number, for a row
    mentions: list[dict[str, Any]] | None = None  # that its record brings
    raw: tuple[str, str] | None = None  # its title and text with their markup, as format 1 held them

    @property
    def content(self) -> list[Any]:
        """All that its version depends on."""
        extras = [self.date, self.url, self.pages]
        return [self.id, self.title, self.text, *extras * any(extras), *filter(None, [self.mentions])]


@dataclass(frozen=True)
class Skipped:
    place: str
    reason: str  # the same for all skips of one kind
    detail: str = ""
    row: str = ""  # as it stands in its file, if the rest of the file can be read


def row_id(title: str, text: str, date: str | None, url: str | None) -> str:
    """The id of a row that has none. Its place in its file would change whenever the file does."""
    return url if url and is_usable_id(url) else key(title, text.split(), date)


def is_usable_id(id_: str) -> bool:
    return "\0" not in id_ and len(id_.encode()) <= _ID_BYTES


type Read = Iterator[Document | Skipped]


class Skips:
    """Counts what could not be read by its reason, and names the first of each."""

    def __init__(self) -> None:
        self.by_reason: dict[str, dict[str, Any]] = {}

    def admit(self, read: Document | Skipped) -> TypeGuard[Document]:
        """Whether a document was read. What was skipped, even if it is only a date, is counted."""
        if isinstance(read, Skipped) or read.remark:
            self.add(read if isinstance(read, Skipped) else Skipped(read.place, "only its date", read.remark))
        return isinstance(read, Document)

    def add(self, skipped: Skipped) -> None:
        entry = self.by_reason.setdefault(skipped.reason, {"count": 0, "examples": []})
        entry["count"] += 1
        if len(entry["examples"]) < _EXAMPLES:
            example = ": ".join(filter(None, (skipped.place, skipped.detail or skipped.reason)))
            entry["examples"].append(example.encode(errors="backslashreplace").decode())


class Fields:
    """Finds a record's text, id, title, date and URL, by the names that `columns` gives or by the usual ones."""

    def __init__(self, settings: Settings) -> None:
        self.legacy, self._order = settings.legacy_encoding, settings.date_order
        chosen: dict[Any, str] = settings.columns
        self._names = {
            role: [*filter(None, [column_key(chosen.get(role, ""))]), *usual.split()]
            for role, usual in _USUAL_NAMES.items()
        }

    @property
    def key(self) -> str:
        """Changes when a setting would have the same file read otherwise."""
        return key(self._names, self.legacy, self._order)[:8]

    def is_wanted(self, name: str) -> bool:
        return any(column_key(name) in names for names in (*self._names.values(), MENTION_FIELDS))

    def has_text(self, names: Any) -> bool:
        return any(column_key(name) in self._names["text"] for name in names)

    def document(self, record: Any, path_id: str, place: str) -> Document | Skipped:
        """`path_id` is the file's name, with # and the record's number unless the file is this one record."""
        read = self._document(record, path_id, place)
        if isinstance(read, Skipped):
            return replace(read, row=str(record) or "''")
        if not ROW_NUMBER.search(path_id):
            return read
        if read.id_is_path:
            return replace(read, id=row_id(read.title, read.text, read.date, read.url), id_is_path=False, alias=path_id)
        return replace(read, alias=path_id)

    def _document(self, record: Any, path_id: str, place: str) -> Document | Skipped:
        values = {column_key(name): value for name, value in record.items()} if isinstance(record, Mapping) else {}
        text, id_, title, date, url = (
            next((values[n] for n in names if n in values), None) for names in self._names.values()
        )
        if isinstance(text, list) and all(isinstance(paragraph, str) for paragraph in text):
            text = "\n\n".join(text)
        if not isinstance(text, str):
            return Skipped(place, "no text", "a record needs text in a field named text or body, or in columns.text")
        id_, title, url = (as_text(value).strip() for value in (id_, title, url))
        try:
            mentions = read_mentions(
                next((values[name] for name in MENTION_FIELDS if name in values), None), text, title
            )
        except ValueError as error:
            return Skipped(place, "unclear mentions", str(error))
        raw = " ".join(title.split()), text
        if not mentions:  # their offsets count the markup too
            text, title = without_markup(text), without_markup(title)
        document = Document(id_ or path_id, title, text, place, not id_, as_text(date).strip(), url or None)
        return self.checked(replace(document, mentions=mentions, raw=raw))

    def whole(self, text: str, path_id: str, place: str, *, title: str = "", **known: Any) -> Document | Skipped:
        """A file that is one document. A short first line that stands apart, and is no sentence, is its title."""
        first = _FIRST_LINE.match(text[:1000])
        title = first[1] if first and first[1][-1] not in ".,:;" and not title else title
        return self.checked(Document(path_id, title, text, place, True, **known))

    def checked(self, document: Document) -> Document | Skipped:
        text, place = document.text, document.place
        if len(text) > MAX_CHARS:
            return Skipped(place, "too large", f"it has more than {MAX_CHARS:,} characters; split it")
        if not text.strip():
            return Skipped(place, "empty")
        if text.count("\0") > len(text) / 20:
            return Skipped(place, "not text", "it is binary, or UTF-16 without a byte order mark; save it as UTF-8")
        try:
            f"{document.id}{document.title}{document.url}{text}".encode()
        except UnicodeEncodeError as error:
            return Skipped(place, "not UTF-8", f"{error.reason}; remove {error.object[error.start]!a}")
        if not is_usable_id(document.id):
            return Skipped(place, "unusable id", f"use up to {_ID_BYTES} bytes, no NUL")
        try:
            date = parse_date(document.date, self._order) if document.date else None
            remark = f"{document.date!a} is not a date; write it as 2024-12-31" if document.date and not date else ""
        except ValueError as error:
            date, remark = None, f"{document.date!a}: {error}"
        return replace(document, title=" ".join(document.title.split()), date=date, remark=remark)
