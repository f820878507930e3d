"""The text layer of a PDF file."""

import ctypes
import math
import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

lazy import pypdfium2
lazy from pypdfium2 import raw

from kgpop.corpus import layout
from kgpop.corpus.extraction import MEGABYTES_WITH_PICTURES, Extracted
from kgpop.corpus.layout import HYPHEN, Page, Run
from kgpop.corpus.records import MAX_CHARS
from kgpop.errors import UnreadableFileError
from kgpop.files import read_bytes

_LINE = re.compile(rf"([^\n{HYPHEN}]*)(\n+|{HYPHEN}|$)")
_SPACES = re.compile(r"(?<=\S) +(?=\S)")
_GUTTER = 0.7  # of a line's height; a wider space may part two columns


def extract(path: Path, _: str) -> Extracted:
    pages, size = [], 0
    try:
        with pypdfium2.PdfDocument(read_bytes(path, megabytes=MEGABYTES_WITH_PICTURES)) as document:
            title = document.get_metadata_value("Title").strip()
            for page in document:
                _, bottom, _, top = page.get_bbox()
                pages.append(Page(list(_runs(page.get_textpage())), bottom, top))
                page.close()
                if (size := size + sum(len(run.text) for run in pages[-1].runs)) > MAX_CHARS:
                    raise UnreadableFileError(f"{path} has more than {MAX_CHARS:,} characters. Split it.", "too large")
    except pypdfium2.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise UnreadableFileError(f"{path} needs a password. Save a copy without one.", "encrypted") from None
        raise UnreadableFileError(f"{path} is damaged: {error}") from None
    drawn_first = " ".join(run.text for page in pages[:3] for run in page.runs[:20])
    texts = layout.read(pages)
    if not (text := "".join(texts)).strip():
        raise UnreadableFileError(f"{path} has no text layer. Run it through OCR first.", "scanned")
    # The property often holds only a file's name.
    is_shown = any(" ".join(start[:2000].split()).startswith(title) for start in (text, drawn_first))
    return {"text": text, "title": title * is_shown, "pages": list(accumulate(map(len, texts[:-1]), initial=0))}


def _runs(page: Any) -> Iterator[Run]:
    """Cut the visible text at line ends and wide spaces. Boxes are numbered by all characters, visible or not."""
    visible = page.get_text_bounded().replace("\r\n", "\n").replace("\ufffe", HYPHEN)
    characters = page.get_text_range()
    if len(characters) != page.count_chars():
        codes = (raw.FPDFText_GetUnicode(page, index) for index in range(page.count_chars()))
        characters = "".join(chr(min(code, 0x10FFFF)) for code in codes)
    handle, done, before, after = page.raw, 0, raw.FS_RECTF(), raw.FS_RECTF()
    box, into_before, into_after = raw.FPDFText_GetLooseCharBox, ctypes.byref(before), ctypes.byref(after)
    for line, end in _LINE.findall(visible):
        if not (line or end):
            continue
        at, cuts = characters.find(line, done), [0]
        done = max(done, at + len(line)) if at >= 0 else done
        if at < 0 or not line.strip() or math.cos(raw.FPDFText_GetCharAngle(handle, done - len(line.lstrip()))) < 0.9:
            yield Run(line, end)
            continue
        for space in _SPACES.finditer(line):
            box(handle, at + space.start() - 1, into_before)
            box(handle, at + space.end(), into_after)
            if abs(after.left - before.right) > _GUTTER * (after.top - after.bottom):
                cuts += space.span()
        for start, stop, following in zip(cuts[::2], [*cuts[1::2], len(line)], [*cuts[2::2], 0], strict=True):
            text = line[start:stop]
            box(handle, at + stop - len(text.lstrip()), into_before)
            box(handle, at + start + len(text.rstrip()) - 1, into_after)
            height = before.top - before.bottom
            yield Run(text, line[stop:following] or end, before.left, after.right, before.bottom, height)
