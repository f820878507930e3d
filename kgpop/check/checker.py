"""The checker as the rest of kgpop asks it: with its deputy, perhaps the user's server, and no question twice."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import batched
from pathlib import Path

import numpy as np

from kgpop.check.claims import Question
from kgpop.check.entailment import entailment_odds, word_vectors
from kgpop.check.server import Server
from kgpop.models.device import Device

_LOCAL_BATCH, _SERVER_BATCH = 4000, 100  # questions whose answers are stored together, and so survive a crash
_SECONDS_TO_WAIT = 600


@dataclass(frozen=True)
class Checker:
    model: str
    deputy: str  # a faster model, or else the same
    device: Device
    server: Server | None = None
    answers: Path | None = None  # an SQLite file, which holds hashes and no text
    keeps_answers: bool = True

    @property
    def local(self) -> Checker:
        return replace(self, server=None)

    def odds(self, questions: Sequence[Question]) -> np.ndarray:
        """The local model's log odds that each premise entails its claim."""
        return self._local_odds(questions, self.model)

    def quick_odds(self, questions: Sequence[Question]) -> np.ndarray:
        """The deputy's."""
        return self._local_odds(questions, self.deputy)

    def best_odds(self, questions: Sequence[Question], *, afresh: bool = False) -> np.ndarray:
        """The server's, if there is one."""
        if self.server and afresh:
            return self.server.odds(questions)
        if not self.server:
            return self.odds(questions)
        return self._once(questions, self.server.identity, self.server.odds, _SERVER_BATCH)

    def word_vectors(self, words: list[str]) -> np.ndarray:
        return word_vectors(words, self.deputy, self.device)

    def _local_odds(self, questions: Sequence[Question], model: str) -> np.ndarray:
        asker = (model, self.device.arithmetic)
        return self._once(questions, asker, lambda new: entailment_odds(new, model, self.device), _LOCAL_BATCH)

    def _once(
        self, questions: Sequence[Question], asker: object, ask: Callable[[Sequence[Question]], np.ndarray], size: int
    ) -> np.ndarray:
        keys = {one: hashlib.blake2b(json.dumps([asker, one]).encode(), digest_size=16).digest() for one in questions}
        with closing(self._connect()) as db:
            found = {one: db.execute("SELECT odds FROM answers WHERE key = ?", [keys[one]]).fetchone() for one in keys}
            known = {one: row[0] for one, row in found.items() if row}
            new = sorted(keys.keys() - known.keys(), key=lambda one: (len(one.premise) + len(one.claim), one))
            for batch in batched(new, size, strict=False):
                known.update(zip(batch, ask(batch).tolist(), strict=True))
                if self.keeps_answers:
                    with db:
                        db.executemany("REPLACE INTO answers VALUES (?, ?)", [(keys[one], known[one]) for one in batch])
        return np.array([known[one] for one in questions], float)

    def _connect(self) -> sqlite3.Connection:
        if self.answers and not self.keeps_answers and self.answers.is_file():
            return sqlite3.connect(f"{self.answers.as_uri()}?mode=ro", uri=True, timeout=_SECONDS_TO_WAIT)
        db = sqlite3.connect((self.keeps_answers and self.answers) or ":memory:", timeout=_SECONDS_TO_WAIT)
        db.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, odds REAL NOT NULL) WITHOUT ROWID")
        return db
