"""Index arithmetic for lists of lists that are stored flat, with the offset at which each list starts."""

from collections.abc import Iterator

import numpy as np


def offsets_of(sizes: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Concatenate `range(start, start + size)` for each list."""
    return np.repeat(starts - offsets_of(sizes)[:-1], sizes) + np.arange(sizes.sum())


def padded(starts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flat index of each item of each list [lists, longest], and which are real. Padding repeats the first."""
    steps = np.arange(sizes.max(initial=1))
    real = steps < sizes[:, None]
    return starts[:, None] + steps * real, real


def equal_sized(sizes: np.ndarray, budget: int, cost: np.ndarray | None = None) -> Iterator[np.ndarray]:
    """Yield batches of the indices of lists of one size, each costing at most `budget`. The cost defaults to size."""
    order = np.argsort(sizes, kind="stable")
    for run in np.split(order, np.flatnonzero(np.diff(sizes[order])) + 1) if len(order) else ():
        step = max(1, budget // int((sizes if cost is None else cost)[run[0]]))
        yield from np.split(run, range(step, len(run), step))


def shuffled_batches(
    lengths: np.ndarray, budget: int, random: np.random.Generator, costs: np.ndarray | None = None
) -> list[np.ndarray]:
    """Training batches in random order, each of items that are about as long as each other.

    An item costs 1 unless `costs` says otherwise, and a batch's first item may take it past `budget`.
    """
    order = np.argsort(lengths + random.uniform(0, 4, len(lengths)))
    spent = np.arange(len(order)) if costs is None else np.cumsum(costs[order]) - 1
    batches = np.split(order, np.flatnonzero(np.diff(spent // budget)) + 1)
    return [batches[at] for at in random.permutation(len(batches))]
