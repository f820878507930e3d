"""Open the user's files, plain or compressed."""

import bz2
import gzip
import io
import zlib
from collections.abc import Callable, Iterator, Mapping
from compression import zstd
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

lazy from bs4.dammit import UnicodeDammit

from kgpop.errors import UnreadableFileError

MAX_EXPANSION = 300  # times its own size, for a compressed file that holds more than _SMALL
LEGACY_ENCODING = "windows-1252"
_SMALL = 64 << 20  # bytes
_MAX_LINE = 64 << 20  # characters
_CODECS: Mapping[str, Callable[[BinaryIO], Any]] = frozendict({".gz": gzip.open, ".bz2": bz2.open, ".zst": zstd.open})


def extension(path: Path) -> str:
    """The suffix that tells a file's format, such as .ttl for kb.TTL.gz."""
    return (path.with_suffix("") if path.suffix.lower() in _CODECS else path).suffix.lower()


def check_expansion(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > max(_SMALL, MAX_EXPANSION * packed):
        raise UnreadableFileError(
            f"{path} expands more than {MAX_EXPANSION} times. Check it, and unpack it.", "too large"
        )


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():
        raise UnreadableFileError(f"{path} is not a regular file.")
    try:
        with path.open("rb") as stream:
            codec = _CODECS.get(path.suffix.lower())
            yield io.BufferedReader(_Unpacked(path, stream, codec), 1 << 20) if codec else stream
    except (OSError, EOFError, zlib.error, zstd.ZstdError) as error:
        raise UnreadableFileError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def read_bytes(path: Path, *, megabytes: int) -> bytes:
    with open_bytes(path) as stream:
        if len(data := stream.read((megabytes << 20) + 1)) > megabytes << 20:
            raise UnreadableFileError(f"{path} is larger than {megabytes} MB. Split it into several.", "too large")
    return data


def decode(data: bytes, legacy: str = LEGACY_ENCODING, *, is_html: bool = False, declared: str | None = None) -> str:
    """What is `declared`, or what a byte order mark says, or UTF-8, or else the `legacy` encoding."""
    encodings = ["utf-8"] if is_html else ["utf-8", legacy]  # a page declares its own
    known = [declared] if declared else []
    return (data and UnicodeDammit(data, known, user_encodings=encodings, is_html=is_html).unicode_markup) or ""


@contextmanager
def open_text(path: Path, legacy: str = LEGACY_ENCODING) -> Iterator[TextIO]:
    """Line ends are left as they are. A file that is too large to decode in memory has to be UTF-8."""
    with open_bytes(path) as stream:
        head = stream.read(_SMALL + 1)
    if len(head) <= _SMALL:
        yield io.StringIO(decode(head, legacy), newline="")
        return
    del head
    with open_utf8(path) as text:
        yield text


@contextmanager
def open_utf8(path: Path) -> Iterator[TextIO]:
    with open_bytes(path) as stream:
        try:
            yield io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
        except UnicodeError as error:
            raise UnreadableFileError(f"{path} is not UTF-8: {error}. Save it as UTF-8.", "not UTF-8") from None


def lines_of(text: TextIO, path: Path) -> Iterator[str]:
    while line := text.readline(_MAX_LINE):
        if len(line) == _MAX_LINE:
            raise UnreadableFileError(
                f"{path} has a line of more than {_MAX_LINE:,} characters. Split it.", "too large"
            )
        yield line


class _Unpacked(io.RawIOBase):
    def __init__(self, path: Path, packed: BinaryIO, codec: Callable[[BinaryIO], Any]) -> None:
        self._path, self._packed, self._size = path, packed, 0
        self._stream = codec(packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(memoryview(buffer)[: 1 << 20])
        self._size += count
        check_expansion(self._path, self._packed.tell(), self._size)
        return int(count)
