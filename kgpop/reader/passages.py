"""The transformer's input. A name is one unit, and all pairs of a sentence share one pass over it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kgpop.bags.sentences import Sentences
from kgpop.models.device import Device
from kgpop.models.instances import Windows, cut_windows
from kgpop.models.ragged import equal_sized, offsets_of, padded, ranges
from kgpop.reader.vocabulary import Pieces, Vocabulary

MAX_UNITS = 126  # a longer sentence is read in windows around each pair
_MARGIN = 16
_TAIL = 5  # units read after the last mention that is in a pair
_BATCH_UNITS = 2048
_NAME_PIECES = 8
_PAD_TO = 2
_NAMES = ("name", "short", "acronym", "date")


class Batch(NamedTuple):
    """B passages of L units, with M mentions and P pairs in them."""

    ids: np.ndarray  # [B, L]
    real: np.ndarray  # [B, L]
    at: np.ndarray  # [M] each mention's place in the flattened passages
    is_name: np.ndarray  # [M]
    name_ids: np.ndarray  # [M, pieces]
    name_real: np.ndarray  # [M, pieces]
    cues: np.ndarray  # [M, CUES]
    passage: np.ndarray  # [P]
    slots: np.ndarray  # [P, 2]
    crossed: np.ndarray  # [P, 2] how many mentions between the two are of the head's kind, and of the tail's


class Passages:
    def __init__(self, sentences: Sentences, pairs: np.ndarray, pieces: Pieces, vocabulary: Vocabulary) -> None:
        self._edges = vocabulary.edges
        self._is_name = np.isin(sentences.forms, _NAMES)
        self._cues = sentences.cues * (sentences.forms != "common")[:, None]  # "director" is wording, to be read
        home = sentences.sentence_of(np.arange(len(sentences.spans)))
        first, last = (sentences.spans + sentences.offsets[home, None]).T

        of_kind = np.eye(sentences.kinds.max() + 1, dtype=np.int32)[sentences.kinds]
        so_far, kinds = (of_kind * (sentences.forms != "demonym")[:, None]).cumsum(0, np.int32), sentences.kinds[pairs]
        self._crossed = so_far[pairs.max(1)[:, None] - 1, kinds] - so_far[pairs.min(1)[:, None], kinds]

        starts, sizes = pieces.offsets[sentences.tokens], np.diff(pieces.offsets)[sentences.tokens]
        self._pieces, piece_offsets = pieces.ids[ranges(starts, sizes)], offsets_of(sizes)
        self._name_starts = piece_offsets[first]
        self._name_sizes = np.minimum(piece_offsets[last] - piece_offsets[first], _NAME_PIECES)
        sizes[ranges(first[self._is_name], (last - first)[self._is_name])] = 0
        sizes[first[self._is_name]] = 1
        self._units, unit_offsets = pieces.ids[ranges(starts, sizes)], offsets_of(sizes)
        mention_units = unit_offsets[np.where(self._is_name, first, last - 1)]
        self._mention_at = np.full(len(self._units), -1)
        self._mention_at[mention_units] = np.arange(len(first))

        bounds, sentence = unit_offsets[sentences.offsets], home[pairs[:, 0]]
        base, length = bounds[sentence], np.diff(bounds)[sentence]
        places = mention_units[pairs] - base[:, None]
        np.maximum.at(farthest := np.zeros_like(bounds), sentence, places.max(1))
        length = np.minimum(length, farthest[sentence] + 1 + _TAIL)
        cut = cut_windows(np.stack([places, places + 1], 2), length, limit=MAX_UNITS, margin=_MARGIN)
        whole = Windows(0 * length, length, 0 * length, length)
        own = Windows(*np.where(length <= MAX_UNITS, whole, cut))
        self._slots = np.stack([own.slot(place) for place in places.T], 1) + 1
        distinct, passage = np.unique(np.stack(own._replace(start=base + own.start), 1), axis=0, return_inverse=True)
        self._windows = Windows(*distinct.T)
        self._by_passage = np.argsort(passage, kind="stable")
        self._pair_offsets = offsets_of(np.bincount(passage))
        self.passage = passage  # of each pair
        self.widths = -(-(self._windows.length + 2) // _PAD_TO) * _PAD_TO  # of each passage, with its edges, padded

    def batches(self, chosen: np.ndarray, device: Device) -> Iterator[np.ndarray]:
        """Group the chosen passages by their padded length, so that no result depends on its batch."""
        return (chosen[rows] for rows in equal_sized(self.widths[chosen], device.batch(_BATCH_UNITS)))

    def batch(self, chosen: np.ndarray) -> tuple[Batch, np.ndarray]:
        """Return the chosen passages, and the numbers of the pairs in them."""
        windows, width = self._windows.take(chosen), int(self.widths[chosen].max())
        positions, inside = (np.pad(part, ((0, 0), (1, 1))) for part in windows.positions(width - 2))
        ids = self._units[positions] * inside
        ids[:, 0], ids[np.arange(len(chosen)), windows.length + 1] = self._edges[0], self._edges[-1]
        mention_at = np.where(inside, self._mention_at[positions], -1).ravel()
        at = np.flatnonzero(mention_at >= 0)
        mentions = mention_at[at]
        name_at, name_real = padded(self._name_starts[mentions], self._name_sizes[mentions])
        counts = np.diff(self._pair_offsets)[chosen]
        pairs = self._by_passage[ranges(self._pair_offsets[chosen], counts)]
        real = np.arange(width) < windows.length[:, None] + 2
        names = (self._is_name[mentions], self._pieces[name_at], name_real, self._cues[mentions])
        passage = np.repeat(np.arange(len(chosen)), counts)
        return Batch(ids, real, at, *names, passage, self._slots[pairs], self._crossed[pairs]), pairs
