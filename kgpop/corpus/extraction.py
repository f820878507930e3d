"""The text of formatted files. A blank line parts its paragraphs, so that no heading runs into a sentence."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

lazy import trafilatura
lazy import yaml
lazy from docx import Document
lazy from docx.opc.exceptions import OpcError
lazy from lxml.etree import LxmlError
lazy from markdown_it import MarkdownIt
lazy from trafilatura import metadata

from kgpop.corpus.markup import mend_line_breaks, paragraphs
from kgpop.errors import UnreadableFileError
from kgpop.files import decode, read_bytes
from kgpop.tables import as_text, check_archive

type Extracted = dict[str, Any]  # the text, and any title, date, url and pages
_MEGABYTES_OF_TEXT, MEGABYTES_WITH_PICTURES = 40, 500
_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n(.*?)\n(?:---|\.\.\.)[ \t]*\r?\n", re.DOTALL)
_HTML_MENUS = "//body//*[self::nav or self::footer or self::aside or @role='navigation' or @role='banner']"
_HTML_DATES = (
    "//meta[@property='article:published_time' or @itemprop='datePublished' or @name='date']/@content"
    " | //time[@pubdate or @itemprop='datePublished']/@datetime"
)
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_DOCX_HIDDEN = (  # deleted or moved away, a reading aid, a form's prompt, and the copy of a text box for old programs
    ".//w:r[ancestor::w:del or ancestor::w:moveFrom or ancestor::w:rt"
    " or ancestor::w:sdt[1]/w:sdtPr/w:showingPlcHdr or ancestor::*[local-name() = 'Fallback']]"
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
            blocks.append("".join(map(_words, token.children or ())))
        elif token.type == "html_block":
            blocks.append(re.sub(r"(?s)<(script|style)\b.*?</\1>|<!--.*?-->|<[^<>]*>", " ", token.content))
    return known | {"text": paragraphs(blocks)}


def _words(token: Any) -> str:
    if token.type in ("text", "code_inline"):
        return str(token.content)
    return "\n" * ("break" in token.type or bool(re.match(r"(?i)</?(br|p|div|li)\b", token.content)))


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
    mend_line_breaks(tree)
    return known | {"text": paragraphs((trafilatura.extract(tree, include_comments=False) or "").split("\n"))}


def docx(path: Path, _: str) -> Extracted:
    """The paragraphs of the body and of its tables, with tracked changes accepted."""
    check_archive(path, data := read_bytes(path, megabytes=MEGABYTES_WITH_PICTURES))
    try:
        body = Document(io.BytesIO(data)).element.body
    except (OpcError, LxmlError, KeyError, ValueError) as error:
        raise UnreadableFileError(f"{path} is damaged: {error}. Save it anew.") from None
    return {"text": paragraphs(map("".join, _shown_runs(body)))}


def _shown_runs(body: Any) -> Iterator[list[str]]:
    """The texts of each paragraph's runs, however deep in links, smart tags, content controls and fields."""
    hidden, texts = set(body.xpath(_DOCX_HIDDEN)), {paragraph: list[str]() for paragraph in body.iter(f"{_W}p")}
    in_codes: list[bool] = []  # for each open field, whether its code has yet to give way to its result
    for run in (run for run in body.iter(f"{_W}r") if run not in hidden):
        for mark in run.iterchildren(f"{_W}fldChar"):
            kind = mark.get(f"{_W}fldCharType")
            in_codes = [*in_codes, True] if kind == "begin" else in_codes[:-1] + [False] * (kind == "separate")
        if not any(in_codes):
            texts.get(next(run.iterancestors(f"{_W}p"), None), []).append(as_text(run.text))
    return iter(texts.values())
