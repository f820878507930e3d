"""Instances, each a sentence with a head and a tail marked in it, and bags of them."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from kgpop.models.ragged import offsets_of, ranges

TEXT_CUES = 4  # an entity's first cues come from the text; the others are its types in the KB
CUES = 8


class Windows(NamedTuple):
    """The part of each sentence that a network reads: `length` tokens from `start`, jumping `gap` after `split`."""

    start: np.ndarray
    split: np.ndarray
    gap: np.ndarray
    length: np.ndarray

    def take(self, rows: np.ndarray) -> Windows:
        return Windows(*(column[rows] for column in self))

    def positions(self, width: int) -> tuple[np.ndarray, np.ndarray]:
        """Each slot's position in its sentence [windows, width], and which slots are not padding."""
        slots = np.arange(width)
        real = slots < self.length[:, None]
        return (self.start[:, None] + slots + self.gap[:, None] * (slots >= self.split[:, None])) * real, real

    def slot(self, position: np.ndarray) -> np.ndarray:
        """The slot that holds a position, one for each window."""
        offset = position - self.start
        return np.where(offset >= self.split, offset - self.gap, offset)


def cut_windows(spans: np.ndarray, lengths: np.ndarray, *, limit: int, margin: int) -> Windows:
    """Keep both spans [n, 2, 2], what lies between them and `margin` tokens outside.

    Past `limit` tokens the margins shrink, and then the middle of the text between the spans is left out.
    """
    order = np.argsort(spans[:, :, 0], axis=1)[:, :, None]
    (left, left_end), (right, right_end) = np.take_along_axis(spans, order, 1).transpose(1, 2, 0)
    right_end = np.maximum(left_end, right_end)
    spare = np.maximum(0, limit - (left_end - left) - (right_end - right))
    margins = np.minimum(margin, np.maximum(spare // 6, (limit - (right_end - left)) // 2))
    start, end = np.maximum(0, left - margins), np.minimum(lengths, right_end + margins)
    gap = np.maximum(0, end - start - limit)
    split = np.minimum(left_end - start + np.maximum(0, right - left_end - gap) // 2, limit - 1)
    gap = np.minimum(gap, np.maximum(0, right - start - split))  # never skip the second span's start
    return Windows(start, split, gap, np.minimum(end - start - gap, limit))


@dataclass(frozen=True)
class Instances:
    tokens: np.ndarray  # [tokens] word numbers, sentence after sentence
    offsets: np.ndarray  # [sentences + 1] into `tokens`
    sentence: np.ndarray  # [n]
    spans: np.ndarray  # [n, 2, 2]: head then tail, each a half-open range of its sentence's tokens
    cues: np.ndarray  # [n, 2, CUES]: what is known of each entity, as numbers; 0 is nothing

    def __len__(self) -> int:
        return len(self.sentence)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, sentence=self.sentence[rows], spans=self.spans[rows], cues=self.cues[rows])

    def joined(self, other: Self) -> Self:
        """These and the `other` instances, which are of the same sentences."""
        names = ("sentence", "spans", "cues")
        return replace(self, **{name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in names})

    def windows(self, *, limit: int, margin: int) -> Windows:
        return cut_windows(self.spans, np.diff(self.offsets)[self.sentence], limit=limit, margin=margin)


@dataclass(frozen=True)
class Bags:
    """Labelled bags. The instances of a bag are adjacent. The classifier adds NA after the relations."""

    instances: Instances
    offsets: np.ndarray  # [bags + 1] into `instances`
    labels: np.ndarray  # [bags, relations] bool: the KB has the fact
    denials: np.ndarray  # [bags, relations] in [0, 1]: how far the KB's lack of the fact shows that it is false

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.offsets)

    def take(self, bags: np.ndarray, *, cap: int | None = None) -> Self:
        sizes = self.sizes[bags] if cap is None else np.minimum(self.sizes[bags], cap)
        instances = self.instances.take(ranges(self.offsets[bags], sizes))
        return type(self)(instances, offsets_of(sizes), self.labels[bags], self.denials[bags])

    def shuffled(self, random: np.random.Generator) -> Self:
        """Put each bag's instances in a random order."""
        order = np.argsort(np.repeat(np.arange(len(self)), self.sizes) + random.random(len(self.instances)))
        return replace(self, instances=self.instances.take(order))

    def apart(self) -> Self:
        """Make each instance a bag of its own, with its bag's labels."""
        bag = np.repeat(np.arange(len(self)), self.sizes)
        return type(self)(self.instances, np.arange(len(bag) + 1), self.labels[bag], self.denials[bag])


def veil(cues: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """Make the entities marked in `hidden` look as they would if the KB lacked them."""
    return cues * ~(hidden[..., None] & (np.arange(CUES) >= TEXT_CUES))
