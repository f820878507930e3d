"""The text of formatted files. A blank line parts its paragraphs, so that no heading runs into a sentence."""

import io
import re
from itertools import accumulate
from pathlib import Path
from typing import Any

lazy import pypdfium2
lazy import trafilatura
lazy import yaml
lazy from docx import Document
lazy from docx.opc.exceptions import OpcError
lazy from lxml.etree import LxmlError
lazy from markdown_it import MarkdownIt
lazy from pypdfium2.raw import FPDF_ERR_PASSWORD
lazy from trafilatura import metadata

from kgpop.corpus.records import MAX_CHARS
from kgpop.errors import UnreadableFileError
from kgpop.files import decode, read_bytes
from kgpop.tables import as_text, check_archive

type Extracted = dict[str, Any]  # the text, and any title, date, url and pages
_MEGABYTES_OF_TEXT, _MEGABYTES_WITH_PICTURES = 40, 500
_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n(.*?)\n(?:---|\.\.\.)[ \t]*\r?\n", re.DOTALL)
_HTML_MENUS = "//body//*[self::nav or self::footer or self::aside or @role='navigation' or @role='banner']"
_HTML_DATES = (
    "//meta[@property='article:published_time' or @itemprop='datePublished' or @name='date']/@content"
    " | //time[@pubdate or @itemprop='datePublished']/@datetime"
)


def plain(path: Path, legacy: str) -> Extracted:
    return {"text": decode(read_bytes(path, megabytes=_MEGABYTES_OF_TEXT), legacy)}


def markdown(path: Path, legacy: str) -> Extracted:
    """The prose, without code, pictures and the targets of links."""
    source, known = plain(path, legacy)["text"], {}
    if front := _FRONT_MATTER.match(source):
        try:
            matter = yaml.load(front[1], yaml.BaseLoader)  # which leaves every value a string
        except yaml.YAMLError:
            matter = None
        if isinstance(matter, dict):
            known = {name: matter[name] for name in ("title", "date", "url") if isinstance(matter.get(name), str)}
            source = source[front.end() :]
    blocks = []
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(source):
        if token.type == "inline":
            words = (
                c.content if c.type in ("text", "code_inline") else "\n" * ("break" in c.type)
                for c in token.children or ()
            )
            blocks.append("".join(words))
        elif token.type == "html_block":
            blocks.append(re.sub(r"(?s)<(script|style)\b.*?</\1>|<!--.*?-->|<[^<>]*>", " ", token.content))
    return known | {"text": _joined(blocks)}


def html(path: Path, _: str) -> Extracted:
    """The main text, without menus and comments. A date is taken only where the page declares one."""
    source = decode(read_bytes(path, megabytes=_MEGABYTES_OF_TEXT), is_html=True)
    tree = trafilatura.load_html(source if "<html" in source.lower() else f"<html><body>{source}</body></html>")
    if tree is None:
        return {"text": ""}
    known = {"title": metadata.extract_title(tree) or "", "url": metadata.extract_url(tree)}
    known["date"] = next(map(str, tree.xpath(_HTML_DATES)), None)
    for element in tree.xpath(_HTML_MENUS):  # on a short page, trafilatura would fall back to all of its text
        element.drop_tree()
    for element in tree.iter():  # in HTML a line break is a space
        element.text, element.tail = (
            text and re.sub(r"[ \t\r\n]+", " ", text) for text in (element.text, element.tail)
        )
    return known | {"text": _joined((trafilatura.extract(tree, include_comments=False) or "").split("\n"))}


def pdf(path: Path, _: str) -> Extracted:
    pages, size = [], 0
    try:
        with pypdfium2.PdfDocument(read_bytes(path, megabytes=_MEGABYTES_WITH_PICTURES)) as document:
            title = document.get_metadata_value("Title").strip()
            for page in document:
                # PDFium joins a word that was hyphenated at the end of a line, and leaves a mark there.
                pages.append(
                    re.sub("[\x02\ufffe]", "", page.get_textpage().get_text_bounded()).replace("\r\n", "\n") + "\n"
                )
                page.close()
                if (size := size + len(pages[-1])) > MAX_CHARS:
                    break
    except pypdfium2.PdfiumError as error:
        if error.err_code == FPDF_ERR_PASSWORD:
            raise UnreadableFileError(f"{path} needs a password. Save a copy without one.", "encrypted") from None
        raise UnreadableFileError(f"{path} is damaged: {error}") from None
    if not (text := "".join(pages)).strip():
        raise UnreadableFileError(f"{path} has no text layer. Run it through OCR first.", "scanned")
    is_shown = " ".join(text[:2000].split()).startswith(title)  # the property often holds only a file's name
    return {"text": text, "title": title * is_shown, "pages": list(accumulate(map(len, pages[:-1]), initial=0))}


def docx(path: Path, _: str) -> Extracted:
    """The paragraphs of the body and of its tables, with tracked changes accepted."""
    check_archive(path, data := read_bytes(path, megabytes=_MEGABYTES_WITH_PICTURES))
    try:
        body = Document(io.BytesIO(data)).element.body
    except (OpcError, LxmlError, KeyError, ValueError) as error:
        raise UnreadableFileError(f"{path} is damaged: {error}. Save it anew.") from None
    runs = (
        p.xpath("./w:r | ./*[not(self::w:del or self::w:moveFrom)]/w:r | ./w:sdt/*/w:r") for p in body.xpath(".//w:p")
    )
    return {"text": _joined(["".join(as_text(run.text) for run in own) for own in runs])}


def _joined(paragraphs: list[str]) -> str:
    return "\n\n".join(filter(None, map(str.strip, paragraphs)))
