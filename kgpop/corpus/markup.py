"""The text of HTML. A blank line parts its paragraphs, so that no heading runs into a sentence."""

import html.entities
import re
from collections.abc import Iterable
from typing import Any

lazy import lxml.html

from kgpop.wrapping import is_finished, runs_on

_BLOCKS = (
    "address article aside blockquote caption dd div dl dt figcaption figure footer h1 h2 h3 h4 h5 h6 header hr li "
    "main nav ol p pre section table td th tr ul"
).split()
_TAG = r"</?[A-Za-z][A-Za-z0-9]*(?::\w+)?(?:\s+[\w:-]+(?:\s*=\s*(?:\"[^\"]*\"|'[^']*'|[^\s<>\"']+))?)*\s*/?>"
_INLINE = "a b body code em font html i small span strong style sub sup u".split()
# Prose about code may quote a script, so that alone is no sign of markup.
_EVIDENT = re.compile(rf"(?i)</(?:[a-z]+:)?(?:{'|'.join(_BLOCKS + _INLINE)})>|<(?:br|p) ?/?>|<img [^<>]*src=")
_NO_TAG = re.compile(rf"(?!{_TAG}|<[!?])<")
_ENTITY = re.compile(r"&(?:[A-Za-z]\w+|#\d+|#[xX][\dA-Fa-f]+);")
_FULL_LINE = 60  # characters; a line this long that lacks a full stop was wrapped


def without_markup(field: str) -> str:
    """The text of a record's field, which may be HTML. Prose that only has a < or an & in it stays as it is."""
    if "<" in field and _EVIDENT.search(field):
        return text_of(field)
    return _ENTITY.sub(_character, field) if "&" in field else field


def text_of(source: str) -> str:
    """All the text that a browser would show."""
    escaped = _NO_TAG.sub("&lt;", source).encode(errors="replace")
    tree = lxml.html.document_fromstring(b"<html>" + escaped, lxml.html.HTMLParser(encoding="utf-8", huge_tree=True))
    for element in tree.xpath("//title | //script | //style | //template"):
        element.drop_tree()
    for element in tree.iter():  # text with a few tags in it still parts its paragraphs by blank lines
        element.text, element.tail = (
            text and re.sub(r"(?<=[.!?])[ \r]*\n[ \r]*\n", "\u2029", text) for text in (element.text, element.tail)
        )
    mend_line_breaks(tree)
    for element in (element for element in tree.iter("*") if element.tag.rpartition(":")[2] in ("br", *_BLOCKS)):
        element.text, element.tail = f"\u2029{element.text or ''}", f"\u2029{element.tail or ''}"
    return paragraphs(re.sub(" +", " ", tree.text_content()).split("\u2029"))


def mend_line_breaks(tree: Any) -> None:
    """Turn the source's line ends into spaces, and so too each <br> that stands inside a sentence."""
    for element in tree.iter():
        element.text, element.tail = (
            text and re.sub(r"[ \t\r\n]+", " ", text) for text in (element.text, element.tail)
        )
    breaks = list(tree.iter("br"))
    for mark, is_inside in zip(breaks, list(map(_is_inside_a_sentence, breaks)), strict=True):
        mark.tail = f" {(mark.tail or '').lstrip(' ')}"
        if is_inside:
            mark.drop_tag()


def paragraphs(texts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, map(str.strip, texts)))


def _is_inside_a_sentence(mark: Any) -> bool:
    before, after = mark.getprevious(), mark.getnext()
    line = (mark.getparent().text or "") if before is None else _inline_text(before) + (before.tail or "")
    following = (mark.tail or "").strip() or _inline_text(after)
    if not (line.strip() and following) or is_finished(line):
        return False
    return runs_on(line, following) or len(line) >= _FULL_LINE


def _inline_text(element: Any) -> str:
    return str(element.text_content()) if element is not None and element.tag in _INLINE else ""


def _character(entity: re.Match[str]) -> str:
    """`html.unescape` alone would read the start of "&section;" as a section sign."""
    is_known = entity[0][1] == "#" or entity[0][1:] in html.entities.html5
    return html.unescape(entity[0]) if is_known else entity[0]
