"""Open the user's files, plain or compressed."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

import pyarrow as pa

from kgpop.errors import InputError

_CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}


class UnreadableFileError(InputError):
    """A file that is missing, barred, cut short, or not in the expected encoding."""


def extension(path: Path) -> str:
    """The suffix that tells a file's format, such as .ttl for kb.TTL.gz."""
    return (path.with_suffix("") if path.suffix.lower() in _CODECS else path).suffix.lower()


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as stream:
            codec = _CODECS.get(path.suffix.lower())
            yield io.BufferedReader(pa.CompressedInputStream(stream, codec)) if codec else stream
    except OSError as error:
        raise UnreadableFileError(f"{path} cannot be read: {error.strerror or error}.") from None


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open UTF-8, with or without a byte order mark. Line ends are left as they are."""
    with open_bytes(path) as stream:
        try:
            yield io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
        except UnicodeError as error:
            raise UnreadableFileError(f"{path} is not UTF-8: {error}. Save it as UTF-8.") from None
