"""Annotate a shard of documents with tokens, sentences and named entities. Nothing here depends on the KB."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from spacy.tokens import Doc

from kgpop.annotate.ner import Entity, Recogniser
from kgpop.annotate.sentences import ODD_SPACE, paragraph_starts, sentence_starts
from kgpop.titles import Layout, layout
from kgpop.workspace.schemas import ANNOTATIONS

_PASSAGE_CHARS = 20_000  # a longer text goes through NER in passages, which bounds memory
_BATCH_CHARS = 500_000
_SHOUTED = re.compile(
    r"\b[A-Z][A-Z.'’-]{2,}(?: [A-Z][A-Z.'’-]*)* [A-Z][A-Z'’-]{3,}\b"
)  # NER takes any such name for a firm


class _Passage(NamedTuple):
    """A piece of a document with its spacing evened out, so that NER finds the same however its lines are wrapped."""

    text: str
    places: list[int]  # from each of these offsets in `text` on,
    shifts: list[int]  # the document's offsets are this much greater

    @classmethod
    def of(cls, piece: str, offset: int) -> Self:
        breaks, places, shifts = paragraph_starts(piece), [0], [offset]

        def even(space: re.Match[str]) -> str:
            shifts.append(shifts[-1] + len(space[0]) - 1)
            places.append(offset + space.end() - shifts[-1])
            return "\n" if space.end() in breaks else " "

        return cls(_SHOUTED.sub(lambda name: name[0].title(), ODD_SPACE.sub(even, piece)), places, shifts)


def annotate(documents: pa.Table, ner: Recogniser) -> pa.Table:
    """Return one row of `ANNOTATIONS` for each row of `DOCUMENTS`, in the same order."""
    layouts = list(map(layout, documents["text"].to_pylist(), documents["title"].to_pylist(), strict=True))
    given = documents["mentions"].to_pylist() if "mentions" in documents.column_names else [None] * len(documents)
    rows: list[dict[str, Any]] = [
        {"version": version, "starts": [], "ends": [], "entities": []} for version in documents["version"].to_pylist()
    ]
    for batch in _batches(layouts):
        passages = [_Passage.of(layouts[row].whole[start:end], start) for row, start, end in batch]
        docs = [ner.nlp.make_doc(passage.text) for passage in passages]
        for (row, _, _), passage, doc, entities in zip(batch, passages, docs, ner(docs), strict=True):
            _append(rows[row], passage, doc, entities)
    for annotation, own, mentions in zip(rows, layouts, given, strict=True):
        starts, ends = annotation["starts"], annotation["ends"]
        entities = _with_given(annotation, own, mentions or ())
        title = bisect_left(starts, own.title_start)
        text, spans = own.whole[: own.title_start - 2], [entity[:3] for entity in entities]
        sentences = sentence_starts(text, starts[:title], ends[:title], spans, english=ner.nlp.lang == "en")
        annotation |= {"sentences": sentences + [title] * (title < len(starts)), "entities": entities}
    return pa.Table.from_pylist(rows, ANNOTATIONS)


def _with_given(row: dict[str, Any], own: Layout, mentions: Iterable[dict[str, Any]]) -> list[tuple[Any, ...]]:
    """NER's entities and the record's own mentions, each with any id. Of two that overlap, the record's wins."""
    entities, taken = list[tuple[Any, ...]](), set[int]()
    for mention in sorted(mentions, key=lambda mention: mention["start"] - mention["end"]):
        shift = own.title_start * (mention["field"] == "title")
        first, last = (
            bisect_right(row["ends"], mention["start"] + shift),
            bisect_left(row["starts"], mention["end"] + shift),
        )
        if first < last and taken.isdisjoint(range(first, last)):
            taken.update(range(first, last))
            entities.append((first, last, mention["label"], mention["id"]))
    entities += [(*found, None) for found in row["entities"] if not taken or taken.isdisjoint(range(*found[:2]))]
    return sorted(entities, key=lambda entity: entity[0])


def _batches(layouts: list[Layout]) -> Iterator[list[tuple[int, int, int]]]:
    """Group passages (row, start, end), those of similar documents' lengths together and each text's in order."""
    batch, size = [], 0
    for row in sorted(range(len(layouts)), key=lambda row: layouts[row].title_start):
        for start, end in _passages(layouts[row]):
            batch.append((row, start, end))
            size += end - start
            if size >= _BATCH_CHARS:
                yield batch
                batch, size = [], 0
    yield batch


def _passages(own: Layout) -> Iterator[tuple[int, int]]:
    text, start, stop = own.whole, own.text_start, own.title_start - 2
    while stop - start > _PASSAGE_CHARS:
        limit = start + _PASSAGE_CHARS
        cuts = (text.rfind(mark, start + _PASSAGE_CHARS // 2, limit) + 1 for mark in ("\n\n", ". ", " "))
        end = next(filter(None, cuts), limit)
        yield start, end
        start = end
    yield start, stop
    if len(text) > own.title_start:
        yield own.title_start, len(text)


def _append(row: dict[str, Any], passage: _Passage, doc: Doc, entities: list[Entity]) -> None:
    """Add a passage's tokens and entities to its document's row, leaving out the tokens that are white space."""
    starts, lengths, is_space = doc.to_array(["IDX", "LENGTH", "IS_SPACE"]).astype(np.int64).reshape(-1, 3).T
    kept = is_space == 0
    renumbered = (len(row["starts"]) + np.concatenate([[0], np.cumsum(kept)])).tolist()
    row["entities"] += [(renumbered[first], renumbered[last], label) for first, last, label in entities]
    starts += np.array(passage.shifts)[np.searchsorted(passage.places, starts, "right") - 1]
    row["starts"] += starts[kept].tolist()
    row["ends"] += (starts[kept] + lengths[kept]).tolist()
