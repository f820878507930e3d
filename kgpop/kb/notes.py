"""What the user is told about a KB's sources: how each was understood, and what was left out."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import pyarrow as pa

_SCHEMA = pa.schema([("place", pa.string()), ("text", pa.string()), ("is_loss", pa.bool_())])
_EXAMPLES = 3  # named for each reason; all are counted


class Note(NamedTuple):
    place: str
    text: str
    is_loss: bool  # whether something is not in the KB's tables

    def __str__(self) -> str:
        return f"{self.place}: {self.text}"


class Notes:
    def __init__(self, names: Mapping[str, str]) -> None:
        """`names` gives the URL to show for each copy of an endpoint."""
        self._names, self._notes = names, list[Note]()
        self._counts, self._examples = Counter[tuple[str, str, str]](), dict[tuple[str, str, str], list[str]]()

    def add(self, place: str, text: str, *, is_loss: bool = False) -> None:
        self._notes.append(Note(place, text, is_loss))

    def leave_out(self, place: str, what: str, example: str, remedy: str = "") -> None:
        """Count one of `what`, which is in the plural."""
        self._counts[kind := (self._names.get(place, place), what, remedy)] += 1
        if len(examples := self._examples.setdefault(kind, [])) < _EXAMPLES and example[:200] not in examples:
            examples.append(example[:200])

    def table(self) -> pa.Table:
        losses = [
            Note(place, f"left out {what} ({count:,}): {', '.join(examples)}. {remedy}".strip(), True)
            for ((place, what, remedy), count), examples in zip(
                self._counts.items(), self._examples.values(), strict=True
            )
        ]
        return pa.Table.from_pylist([note._asdict() for note in (*self._notes, *losses)], _SCHEMA)
