"""Read email: one message in a file, or a mailbox of them."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any
lazy from email import message_from_bytes, policy

from kgpop.corpus import markup
from kgpop.corpus.files import Source
from kgpop.corpus.records import Fields, Read, Skipped
from kgpop.errors import UnreadableFileError
from kgpop.files import decode, open_bytes, read_bytes

_MEGABYTES = 200  # of one message
_POSTMARK = re.compile(rb"(?:\xef\xbb\xbf)?From \S+ .*\d:\d\d")
_QUOTING = re.compile(r"(?:> ?)*")


def read_message(source: Source, fields: Fields) -> Read:
    return _documents(read_bytes(source.path, megabytes=_MEGABYTES), source.name, str(source.path), fields)


def read_mailbox(source: Source, fields: Fields) -> Read:
    for number, data in enumerate(_messages(source), 1):
        yield from _documents(data, f"{source.name}#{number}", f"{source.path}, message {number}", fields)


def _messages(source: Source) -> Iterator[bytes]:
    """The standard library's `mailbox` needs a plain file on a disk, and cuts at any line that starts with From."""
    message: bytearray | None = None
    with open_bytes(source.path) as stream:
        while line := stream.readline(1 << 20):
            if _POSTMARK.match(line):
                yield from [] if message is None else [bytes(message)]
                message = bytearray()
            elif message is not None:
                message += line[1:] if line.startswith(b">") and line.lstrip(b">").startswith(b"From ") else line
                if len(message) > _MEGABYTES << 20:
                    raise UnreadableFileError(f"{source.path} has a message above {_MEGABYTES} MB.", "too large")
            elif line.strip():
                raise UnreadableFileError(f'{source.path} does not start with a "From " line. Export it as mbox.')
    yield from [] if message is None else [bytes(message)]


def _documents(data: bytes, path_id: str, place: str, fields: Fields) -> Read:
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
    id_ = next((value.strip("<> \t\r\n") for name, value in message.raw_items() if name.lower() == "message-id"), "")
    parts = (message.get_body((kind,)) for kind in ("plain", "html"))
    if not (text := next(filter(None, (_text(part, fields.legacy) for part in parts if part is not None)), "")):
        yield Skipped(place, "no text", "the message has no body in plain text or HTML", row=id_ or path_id)
    else:
        sent = getattr(message["date"], "datetime", None)
        date = sent.date().isoformat() if sent else message["date"]
        record = {"id": id_, "title": str(message["subject"] or ""), "text": text, "date": date}
        yield fields.document(record, path_id, place)
    for part in message.walk():
        if part.is_attachment() and part.get_content_maintype() != "image":
            name = part.get_filename() or part.get_content_type()
            yield Skipped(place, "only an attachment", f"save {name} into the corpus to have it read", row=name)


def _text(part: Any, legacy: str) -> str:
    text = decode(part.get_payload(decode=True), legacy, declared=part.get_content_charset())
    return markup.text_of(text) if part.get_content_subtype() == "html" else _unquoted(text)


def _unquoted(text: str) -> str:
    """Take the marks off quoted lines, which would stand inside their sentences. A quotation is a paragraph."""
    lines = [
        (marks[0].count(">"), line[marks.end() :]) for line in text.splitlines() if (marks := _QUOTING.match(line))
    ]
    return markup.paragraphs("\n".join(line for _, line in own) for _, own in groupby(lines, lambda line: line[0]))
