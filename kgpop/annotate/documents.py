"""Annotate a shard of documents with tokens, sentences and named entities. Nothing here depends on the KB."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from spacy.tokens import Doc

from kgpop.annotate.ner import Entity, Recogniser
from kgpop.annotate.sentences import ODD_SPACE, paragraph_starts, sentence_starts
from kgpop.workspace.schemas import ANNOTATIONS

_PASSAGE_CHARS = 20_000  # a longer text goes through NER in passages, which bounds memory
_BATCH_CHARS = 500_000
_FIRST_LINE = re.compile(r"\s*([^\r\n]+)[\r\n]\s*(?=[^\sa-z])")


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

        return cls(ODD_SPACE.sub(even, piece), places, shifts)


def annotate(documents: pa.Table, ner: Recogniser) -> pa.Table:
    """Return one row of `ANNOTATIONS` for each row of `DOCUMENTS`, in the same order."""
    texts = documents["text"].to_pylist()
    rows: list[dict[str, Any]] = [
        {"version": version, "starts": [], "ends": [], "entities": []} for version in documents["version"].to_pylist()
    ]
    for batch in _batches(texts, documents["title"].to_pylist()):
        passages = [_Passage.of(texts[row][start:end], start) for row, start, end in batch]
        docs = [ner.nlp.make_doc(passage.text) for passage in passages]
        for (row, _, _), passage, doc, entities in zip(batch, passages, docs, ner(docs), strict=True):
            _append(rows[row], passage, doc, entities)
    for annotation, text in zip(rows, texts, strict=True):
        annotation["sentences"] = sentence_starts(
            text, annotation["starts"], annotation["ends"], annotation["entities"], english=ner.nlp.lang == "en"
        )
    return pa.Table.from_pylist(rows, ANNOTATIONS)


def _batches(texts: list[str], titles: list[str]) -> Iterator[list[tuple[int, int, int]]]:
    """Group passages (row, start, end), those of similar documents' lengths together and each text's in order."""
    batch, size = [], 0
    for row in sorted(range(len(texts)), key=lambda row: len(texts[row])):
        for start, end in _passages(texts[row], titles[row]):
            batch.append((row, start, end))
            size += end - start
            if size >= _BATCH_CHARS:
                yield batch
                batch, size = [], 0
    yield batch


def _passages(text: str, title: str) -> Iterator[tuple[int, int]]:
    """A first line that only repeats the title is passed over, so that the text opens with its first sentence."""
    heading = _FIRST_LINE.match(text, 0, 1000)
    start = heading.end() if heading and heading[1].split() == title.split() else 0
    while len(text) - start > _PASSAGE_CHARS:
        limit = start + _PASSAGE_CHARS
        cuts = (text.rfind(mark, start + _PASSAGE_CHARS // 2, limit) + 1 for mark in ("\n\n", ". ", " "))
        end = next(filter(None, cuts), limit)
        yield start, end
        start = end
    yield start, len(text)


def _append(row: dict[str, Any], passage: _Passage, doc: Doc, entities: list[Entity]) -> None:
    """Add a passage's tokens and entities to its document's row, leaving out the tokens that are white space."""
    starts, lengths, is_space = doc.to_array(["IDX", "LENGTH", "IS_SPACE"]).astype(np.int64).reshape(-1, 3).T
    kept = is_space == 0
    renumbered = (len(row["starts"]) + np.concatenate([[0], np.cumsum(kept)])).tolist()
    row["entities"] += [(renumbered[first], renumbered[last], label) for first, last, label in entities]
    starts += np.array(passage.shifts)[np.searchsorted(passage.places, starts, "right") - 1]
    row["starts"] += starts[kept].tolist()
    row["ends"] += (starts[kept] + lengths[kept]).tolist()
