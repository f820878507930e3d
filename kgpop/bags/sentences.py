"""A table of sentences as flat arrays."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgpop.models.instances import CUES, TEXT_CUES, Instances
from kgpop.models.ragged import offsets_of, ranges

_MIN_CUE_USES = 5


@dataclass(frozen=True)
class Sentences:
    inputs: np.ndarray  # [sentences], sorted
    words: list[str]  # each distinct word once
    tokens: np.ndarray  # [tokens] into `words`
    offsets: np.ndarray  # [sentences + 1] into `tokens`
    mention_offsets: np.ndarray  # [sentences + 1]
    spans: np.ndarray  # [mentions, 2], tokens of the mention's sentence
    cues: np.ndarray  # [mentions, CUES]
    forms: np.ndarray  # [mentions]
    kinds: np.ndarray  # [mentions], as numbers that mean something only within this table

    @classmethod
    def of(cls, table: pa.Table, cues: list[str]) -> Self:
        """Convert a table that has each `input` once, in order. A cue outside the model's `cues` becomes 0."""
        words, mentions = (table[name].combine_chunks() for name in ("words", "mentions"))
        encoded, flat = words.flatten().dictionary_encode(), mentions.flatten()
        numbers = np.zeros((len(flat), CUES), np.int64)
        for column, start in (("cues", 0), ("types", TEXT_CUES)):
            lists = flat.field(column)
            slots = ranges(np.arange(len(flat)) * CUES + start, _sizes(lists))
            numbers.flat[slots] = pc.index_in(lists.flatten(), pa.array(cues, pa.string())).fill_null(0).to_numpy()
        return cls(
            table["input"].to_numpy(),
            encoded.dictionary.to_pylist(),
            encoded.indices.to_numpy(),
            offsets_of(_sizes(words)),
            offsets_of(_sizes(mentions)),
            np.stack([flat.field(edge).to_numpy() for edge in ("first", "last")], 1).astype(np.int64),
            numbers,
            flat.field("form").to_numpy(zero_copy_only=False),
            flat.field("kind").dictionary_encode().indices.to_numpy(),
        )

    def mentions_of(self, pairs: pa.Table) -> np.ndarray:
        """The numbers of each pair's two mentions [pairs, 2], for rows of sql/pairs.sql."""
        first = self.mention_offsets[np.searchsorted(self.inputs, pairs["input"].to_numpy())]
        return first[:, None] + np.stack([pairs[side].to_numpy() for side in ("head_at", "tail_at")], 1)

    def sentence_of(self, mentions: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.mention_offsets, mentions, "right") - 1

    def instances(self, pairs: np.ndarray) -> Instances:
        return Instances(self.tokens, self.offsets, self.sentence_of(pairs[:, 0]), self.spans[pairs], self.cues[pairs])


def common_cues(table: pa.Table) -> list[str]:
    """The cues and KB types that occur often enough to learn, after the one that stands for nothing."""
    flat = table["mentions"].combine_chunks().flatten()
    counts = pc.value_counts(pa.concat_arrays([flat.field(name).flatten() for name in ("cues", "types")]))
    return ["", *sorted(row["values"] for row in counts.to_pylist() if row["counts"] >= _MIN_CUE_USES)]


def _sizes(lists: pa.Array) -> np.ndarray:
    return np.asarray(pc.list_value_length(lists), np.int64)
