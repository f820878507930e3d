"""Read a CSV, TSV or Excel table as people save one: with any separator, a title above it, and empty rows."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

lazy from python_calamine import CalamineError, CalamineWorkbook

from kgpop.errors import UnreadableFileError
from kgpop.files import check_expansion, extension, lines_of, open_text, read_bytes

EXTENSIONS = (".csv", ".tsv", ".xlsx")
_LINES_ABOVE_THE_HEADER = 30
_CAPTIONS = 5  # rows; more below a header are its data
_MEGABYTES_OF_EXCEL = 200

type Recognise = Callable[[list[str]], bool]  # whether these column keys are a header


class Row(NamedTuple):
    place: str  # its file and its line or row, for messages
    number: int  # among the file's rows of data
    cells: dict[str, str]  # by the header's own words
    problem: str = ""
    sheet: str = ""  # its file, and its sheet in a workbook
    header: Sequence[str] = ()
    unnamed: Sequence[str] = ()  # its cells in columns without a heading


class Unread(NamedTuple):
    """A sheet that has cells but no header, in a workbook where another has one."""

    sheet: str
    first_row: str


def column_key(name: str) -> str:
    """The form in which the names of columns are compared: "Document ID" and "documentId" are the same."""
    return re.sub(r"[\W_]", "", name).lower()


def read_table(
    path: Path, is_header: Recognise, *, needs: str, legacy: str, may_be_header: Recognise | None = None
) -> Iterator[Row | Unread]:
    """Yield the rows below each sheet's header, then the sheets without one. `needs` says what a header has.

    `may_be_header` is a looser test, which only the first row of a sheet's full width is put to.
    """
    number, has_header, unread = 0, False, []
    is_book, tests = extension(path) == ".xlsx", (is_header, may_be_header or is_header)
    for sheet, lines in _sheets(path, *tests) if is_book else [(str(path), _lines(path, legacy, *tests))]:
        header: list[str] = []
        first_row = ""
        for line, raw in lines:
            cells, place = [cell.strip() for cell in raw], f"{sheet}, {'row' if is_book else 'line'} {line}"
            if not header:
                header = cells if tests[not first_row](list(map(column_key, cells))) else []
                first_row = first_row or ", ".join(filter(None, cells))
                if len({column_key(name) for name in header if name}) < len(list(filter(None, header))):
                    raise UnreadableFileError(f"{place} names a column twice. Rename one.", "unclear table")
            elif any(cells) and cells != header:
                number += 1
                problem = "it has more cells than the header; put quotes around text" * any(cells[len(header) :])
                named = {name: cell for name, cell in zip(header, raw, strict=False) if name}
                unnamed = [cell for name, cell in zip(header, cells, strict=False) if cell and not name]
                yield Row(place, number, named, problem, sheet, header, unnamed)
        has_header = has_header or bool(header)
        unread += [Unread(sheet, first_row)] if first_row and not header else []
    if not has_header:
        raise UnreadableFileError(f"{path} has no header row. It needs {needs}.", "no header")
    yield from unread


def check_archive(path: Path, data: bytes) -> None:
    """Refuse an Office file that is encrypted or damaged, or that would expand out of all measure."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_expansion(path, len(data), sum(member.file_size for member in archive.infolist()))
    except zipfile.BadZipFile:
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            raise UnreadableFileError(f"{path} has a password or an old format. Save it anew.", "encrypted") from None
        raise UnreadableFileError(f"{path} is damaged. Save it anew.") from None


def _lines(path: Path, legacy: str, is_header: Recognise, may_be_header: Recognise) -> Iterator[tuple[int, list[str]]]:
    """The separator is the one that cuts some early line into the longest header. A sniffer would guess in silence."""
    csv.field_size_limit(2**31 - 1)
    with open_text(path, legacy) as text:
        lines = lines_of(text, path)
        head = list(islice(lines, _LINES_ABOVE_THE_HEADER))
        marks = "\t,;|" if extension(path) == ".tsv" else ",;\t|"
        cuts = [[next(csv.reader([line], delimiter=m, skipinitialspace=True), []) for m in marks] for line in head]
        best = [max(own, key=lambda cells: (may_be_header(list(map(column_key, cells))), len(cells))) for own in cuts]
        if (skipped := _header_among(best, is_header, may_be_header)) is not None:
            mark = marks[cuts[skipped].index(best[skipped])]
            yield from _records(path, chain(head[skipped:], lines), mark, skipped)


def _header_among(rows: list[list[str]], is_header: Recognise, may_be_header: Recognise) -> int | None:
    """The first that could be one, unless it is a caption such as "Title: | Staff" above a wider one."""
    sizes = [max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=0) for cells in rows]
    widths = {
        n: sizes[n] - cells[0].strip().endswith(":")
        for n, cells in enumerate(rows)
        if (may_be_header if n == sizes.index(max(sizes)) else is_header)(list(map(column_key, cells)))
    }
    for n, width in widths.items():
        wider = next((later for later in widths if later > n and widths[later] > width), None)
        if wider is None or sum(any(map(str.strip, cells)) for cells in rows[n:wider]) > _CAPTIONS:
            return n
    return None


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


def _sheets(path: Path, *tests: Recognise) -> Iterator[tuple[str, Iterator[tuple[int, list[str]]]]]:
    check_archive(path, data := read_bytes(path, megabytes=_MEGABYTES_OF_EXCEL))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in book.sheet_names:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).iter_rows()
            lines = ((n, list(map(as_text, row))) for n, row in enumerate(rows, 1))
            head = list(islice(lines, _LINES_ABOVE_THE_HEADER))
            start = _header_among([cells for _, cells in head], *tests) or 0
            yield f"{path}, sheet {name}", chain(head[start:], lines)
    except CalamineError as error:
        raise UnreadableFileError(f"{path} is damaged: {error}. Save it anew.") from None


def as_text(value: Any) -> str:
    """A typed cell as it would be typed. Spreadsheets keep the id 7 as 7.0."""
    return "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value)
