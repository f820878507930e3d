"""Read a CSV, TSV or Excel table as people save one: with any separator, a title above it, and empty rows."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

lazy from python_calamine import CalamineError, CalamineWorkbook

from kgpop.errors import UnreadableFileError
from kgpop.files import check_expansion, extension, lines_of, open_text, read_bytes

EXTENSIONS = (".csv", ".tsv", ".xlsx")
_LINES_ABOVE_THE_HEADER = 30
_MEGABYTES_OF_EXCEL = 200

type Recognise = Callable[[list[str]], bool]  # whether these column keys are a header


class Row(NamedTuple):
    place: str  # its file and its line or row, for messages
    number: int  # among the file's rows of data
    cells: dict[str, str]  # by the header's own words
    problem: str = ""


def column_key(name: str) -> str:
    """The form in which the names of columns are compared: "Document ID" and "documentId" are the same."""
    return re.sub(r"[\W_]", "", name).lower()


def read_table(path: Path, is_header: Recognise, *, needs: str, legacy: str) -> Iterator[Row]:
    """Yield the rows below the header of each sheet that has one. `needs` says, for a message, what a header has."""
    number, has_header = 0, False
    for unit, lines in _sheets(path) if extension(path) == ".xlsx" else [("line", _lines(path, is_header, legacy))]:
        header: list[str] = []
        for line, raw in lines:
            cells, place = [cell.strip() for cell in raw], f"{path}, {unit} {line}"
            if not header:
                header = cells if is_header(list(map(column_key, cells))) else []
                has_header = has_header or bool(header)
                if len({column_key(name) for name in header if name}) < len(list(filter(None, header))):
                    raise UnreadableFileError(f"{place} names a column twice. Rename one.", "unclear table")
            elif any(cells) and cells != header:
                number += 1
                problem = "it has more cells than the header; put quotes around text" * any(cells[len(header) :])
                yield Row(place, number, {name: cell for name, cell in zip(header, raw, strict=False) if name}, problem)
    if not has_header:
        raise UnreadableFileError(f"{path} has no header row. It needs {needs}.", "no header")


def check_archive(path: Path, data: bytes) -> None:
    """Refuse an Office file that is encrypted or damaged, or that would expand out of all measure."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_expansion(path, len(data), sum(member.file_size for member in archive.infolist()))
    except zipfile.BadZipFile:
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            raise UnreadableFileError(f"{path} has a password or an old format. Save it anew.", "encrypted") from None
        raise UnreadableFileError(f"{path} is damaged. Save it anew.") from None


def _lines(path: Path, is_header: Recognise, legacy: str) -> Iterator[tuple[int, list[str]]]:
    """The separator is the one that cuts some early line into the longest header. A sniffer would guess in silence."""
    csv.field_size_limit(2**31 - 1)
    with open_text(path, legacy) as text:
        lines = lines_of(text, path)
        head = list(islice(lines, _LINES_ABOVE_THE_HEADER))
        marks = "\t,;|" if extension(path) == ".tsv" else ",;\t|"
        cuts = [
            (next(csv.reader([line], delimiter=m, skipinitialspace=True), []), m, n)
            for n, line in enumerate(head)
            for m in marks
        ]
        headers = [(-len(cells), n, marks.index(m)) for cells, m, n in cuts if is_header(list(map(column_key, cells)))]
        if not headers:
            return
        _, skipped, mark = min(headers, key=lambda header: (header[1], header))
        yield from _records(path, chain(head[skipped:], lines), marks[mark], skipped)


def _records(path: Path, lines: Iterable[str], mark: str, skipped: int) -> Iterator[tuple[int, list[str]]]:
    """Many programs write tab-separated text without quoting, so there a record that breaks the quoting is literal."""
    taken: list[str] = []
    returned: list[str] = []
    source = iter(lines)

    def feed() -> Iterator[str]:
        while (line := returned.pop() if returned else next(source, None)) is not None:
            taken.append(line)
            yield line

    reader, number = None, skipped + 1
    while True:
        reader = reader or csv.reader(feed(), delimiter=mark, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if mark != "\t":
                raise UnreadableFileError(
                    f"{path}, line {number}: {error}. Mend its quotes.", "unclear table"
                ) from None
            cells, reader = taken[0].rstrip("\r\n").split("\t"), None
            returned += reversed(taken[1:])
            del taken[1:]
        yield number, cells
        number += len(taken)
        taken.clear()


def _sheets(path: Path) -> Iterator[tuple[str, Iterator[tuple[int, list[str]]]]]:
    check_archive(path, data := read_bytes(path, megabytes=_MEGABYTES_OF_EXCEL))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in book.sheet_names:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).iter_rows()
            yield f"sheet {name}, row", ((n, list(map(as_text, row))) for n, row in enumerate(rows, 1))
    except CalamineError as error:
        raise UnreadableFileError(f"{path} is damaged: {error}. Save it anew.") from None


def as_text(value: Any) -> str:
    """A typed cell as it would be typed. Spreadsheets keep the id 7 as 7.0."""
    return "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value)
