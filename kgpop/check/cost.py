"""What it will take to have the checker read a corpus, from a sample of its sentences."""

import time
from dataclasses import dataclass

import pyarrow as pa

from kgpop.check.checker import Checker
from kgpop.check.reading import candidates_in, read
from kgpop.check.relations import CheckedRelation
from kgpop.check.server import tokens_of

SAMPLE = 150  # sentences
_TIMED = 800  # candidates, at most


@dataclass(frozen=True)
class Cost:
    candidates: int  # each takes about two questions
    seconds: float  # on this machine
    server_questions: int
    server_tokens: int

    def __str__(self) -> str:
        minutes = self.seconds / 60
        took = (
            f"{minutes / 60:,.1f} hours" if minutes > 90 else f"{minutes:.0f} minutes" if minutes > 1.5 else "a minute"
        )
        return f"The checker has about {self.candidates:,} candidates to read, which takes about {took} here."


def measure(sample: pa.Table, scale: float, relations: list[CheckedRelation], checker: Checker) -> Cost:
    """Read the sample, which stands for `scale` times as many sentences. No server is asked."""
    found = candidates_in(sample, relations, checker)
    timed = found.take(range(min(_TIMED, len(found.rows))))
    started = time.perf_counter()
    readings = read(timed, relations, checker.local)
    seconds, share = time.perf_counter() - started, scale * len(found.rows) / max(1, len(timed.rows))
    asked = [row.question(relations[row.relation].claims[0]) for row in readings.rows]
    counts = (len(asked), sum(map(tokens_of, asked))) if checker.server else (0, 0)
    return Cost(round(scale * len(found.rows)), seconds * share, *(round(count * share) for count in counts))
