"""Put the text of a PDF's pages in reading order, without what runs along their edges.

Text stays in the order in which it was drawn, and exactly as PDFium gives it, unless its place shows otherwise.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

from kgpop.wrapping import is_finished, runs_on

HYPHEN = "\x02"  # PDFium's mark for a hyphen at the end of a line
_MARGIN, _EDGE_ROWS = 0.2, 3  # the share of a page's height, and the rows, that a header or footer may take
_APART = 1.5  # times the usual distance between rows
_SECTION_GAP = 3  # line heights; a larger gap across the page ends a stretch of columns
_PAGE_NUMBER = re.compile(r"(?i)[-–—\s]*(?:page )?(\d{1,5})(?: ?(?:of|/) ?\d+)?[-–—\s]*")
_WORD = re.compile(r"\w+(?:-\w+)*")
_SECOND_HALVES = frozenset("based born founded founder known owned speaking winning".split())


@dataclass(slots=True)
class Run:
    """Words that stand side by side on one line. Heights are measured upwards, in points."""

    text: str
    end: str  # what follows it: spaces, a line break or HYPHEN
    left: float = 0
    right: float = 0
    bottom: float = 0
    height: float = 0  # none where the text is blank or not upright


@dataclass
class Page:
    runs: list[Run]
    bottom: float
    top: float


type Row = list[Run]


def read(pages: list[Page]) -> list[str]:
    """The text of each page."""
    bodies = [_in_columns(runs) for runs in _without_running_lines(pages)]
    for runs in filter(None, bodies):
        _end_line(runs[-1])
    _resolve_hyphens([run for runs in bodies for run in runs])
    return ["".join(run.text + run.end for run in runs) or "\n" for runs in bodies]


def _without_running_lines(pages: list[Page]) -> Iterator[list[Run]]:
    """A header or footer stands apart at a page's edge, and recurs there, numbers the page or cuts a sentence."""
    rows = [_rows(page.runs) for page in pages]
    edges = [
        [_edge(page, own, page.top), _edge(page, own[::-1], page.bottom)] for page, own in zip(pages, rows, strict=True)
    ]
    seen = Counter(form for n, both in enumerate(edges) for form in {f for e in both for r in e for f in _forms(r, n)})
    stamps, last = Counter(text for page in pages for text in {run.text for run in _sideways(page)}), "."
    for number, (page, (head, foot)) in enumerate(zip(pages, edges, strict=True)):
        running = [
            row
            for row in (*head, *foot)
            if any(seen[form] > 1 for form in _forms(row, number))
            or ((given := _PAGE_NUMBER.fullmatch(_text(row))) and int(given[1]) == number + 1 and len(pages) > 1)
        ]
        if len(head) == 1 and _cuts_a_sentence(last, _text(head[0]), _text(rows[number][1])):
            running += head
        dropped = {id(run) for row in running for run in row}
        dropped |= {id(run) for run in _sideways(page) if stamps[run.text] > max(1, len(pages) / 3)}
        kept = [run for run in page.runs if id(run) not in dropped]
        last = kept[-1].text if kept else last
        yield kept


def _sideways(page: Page) -> list[Run]:
    """Those along the side of a page that is otherwise upright."""
    found = [run for run in page.runs if not run.height and run.text.strip()]
    return found if len(found) <= len(page.runs) / 10 else []


def _cuts_a_sentence(before: str, line: str, after: str) -> bool:
    is_open = len(before.split()) > 3 and not is_finished(before)
    return is_open and after[:1].islower() and line[:1].isupper() and len(line.split()) < 10


def _rows(runs: list[Run]) -> list[Row]:
    """From the top down."""
    rows: list[Row] = []
    for run in sorted((run for run in runs if run.height), key=lambda run: -run.bottom):
        if not rows or rows[-1][0].bottom - run.bottom > run.height / 2:
            rows.append([])
        rows[-1].append(run)
    return rows


def _edge(page: Page, rows: list[Row], border: float) -> list[Row]:
    """The first rows, if they lie in the margin and a gap parts them from the others."""
    gaps = [abs(row[0].bottom - other[0].bottom) for row, other in pairwise(rows)]
    margin, count = _MARGIN * (page.top - page.bottom), 0
    for n, (row, gap) in enumerate(zip(rows[:_EDGE_ROWS], gaps, strict=False), 1):
        if abs(row[0].bottom - border) > margin:
            break
        if gap > _APART * min(median(gaps), 1.5 * row[0].height):
            count = n
    return rows[:count]


def _text(row: Row) -> str:
    return " ".join(word for run in sorted(row, key=lambda run: run.left) for word in run.text.split())


def _forms(row: Row, page: int) -> list[tuple[int, str]]:
    """What is equal for two rows at one height that differ at most in a number that rises with the page."""
    text = _text(row)
    counted = (f"{text[: n.start()]}#{int(n[0]) - page}#{text[n.end() :]}" for n in re.finditer(r"\d{1,6}", text))
    return [(round(row[0].bottom / 4) + near, form) for form in (text, *counted) for near in (0, 1)]


def _in_columns(runs: list[Run]) -> list[Run]:
    starts = Counter(round(run.left) for run in runs if run.height)
    for gutter in sorted(left - 2 for left in starts if starts[left] + starts[left + 1] >= 3)[1:]:
        runs = [run for stretch in _stretches(runs, gutter) for run in _left_first(stretch, gutter)]
    return runs


def _left_first(runs: list[Run], gutter: float) -> list[Run]:
    """Part two columns of prose that were drawn line by line. A table stays in rows."""
    if len(runs) < 5:
        return runs
    turns = [(is_left, list(own)) for is_left, own in groupby(runs, lambda run: run.left < gutter)]
    left, right = ([run for is_left, own in turns if is_left == side for run in own] for side in (True, False))
    if len(turns) < max(5, 1.5 * min(len(left), len(right))) or not (_is_prose(left) and _is_prose(right)):
        return runs
    for _, own in turns:
        _end_line(own[-1])
    return left + right


def _stretches(runs: list[Run], gutter: float) -> Iterator[list[Run]]:
    """Cut at each run that crosses the gutter, and at each wide gap."""
    start = 0
    for at, (run, following) in enumerate(pairwise(runs), 1):
        is_crossed = run.left < gutter < run.right or following.left < gutter < following.right
        if is_crossed or abs(run.bottom - following.bottom) > _SECTION_GAP * run.height:
            yield runs[start:at]
            start = at
    yield runs[start:]


def _is_prose(runs: list[Run]) -> bool:
    """Its lines have several words, and its sentences either go on from line to line, or each fill one."""
    lines = [" ".join(run.text for run in row).strip() for row in _rows(runs)]
    flowing = sum(runs_on(above, line) and not is_finished(above) for above, line in pairwise(lines))
    has_sentences = any(". " in line or is_finished(line) for line in lines) or flowing >= 0.6 * len(lines)
    is_wordy = bool(lines) and median(len(line.split()) for line in lines) >= 4
    return is_wordy and has_sentences and flowing + sum(map(is_finished, lines)) >= len(lines) / 3


def _end_line(run: Run) -> None:
    """PDFium marks a hyphen only where it sees the next line itself."""
    if re.search(r"[^\W\d]-$", run.text[-2:]):
        run.text, run.end = run.text[:-1], HYPHEN
    elif run.end != HYPHEN and "\n" not in run.end:
        run.end = "\n"


def _resolve_hyphens(runs: list[Run]) -> None:
    """Join each word that was cut at the end of a line, with the hyphen only if it is the word's own."""
    if not any(run.end == HYPHEN for run in runs):
        return
    words = Counter(_WORD.findall(" ".join(run.text for run in runs).lower()))
    for run, following in zip(runs, [*(run.text for run in runs[1:]), ""], strict=True):
        if run.end == HYPHEN:
            left, right = _WORD.findall(run.text[-80:])[-1:], _WORD.match(following)
            run.end = "-" * _is_own_hyphen(left[0], right[0], words) if left and right else "-\n"


def _is_own_hyphen(left: str, right: str, words: Counter[str]) -> bool:
    """The document's other uses of the word decide, or else its shape."""
    with_it, without = (words[f"{left}{mark}{right}".lower()] for mark in ("-", ""))
    if with_it != without:
        return with_it > without
    if not right[0].islower():
        return not (left.isupper() and right.isupper() and right[0].isalpha()) and left not in ("Mc", "Mac")
    if "-" in left + right:
        return all(words[half] > 1 or half in ("of", "the") for half in (left.split("-")[-1], right.split("-")[0]))
    return right in _SECOND_HALVES and (len(left) > 3 or left == "co")
