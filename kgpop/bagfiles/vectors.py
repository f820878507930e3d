"""Word vectors from a GloVe or word2vec file."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file

from kgpop.errors import InputError
from kgpop.files import extension, open_bytes, open_utf8


@dataclass(frozen=True)
class WordVectors:
    words: list[str]
    table: np.ndarray  # [words, width]

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read text with a word and its numbers on each line, or word2vec's .bin."""
        words, rows = _read_binary(path) if extension(path) == ".bin" else _read_text(path)
        if not rows:
            raise InputError(f"{path} holds no word vectors. Give a GloVe or word2vec file.")
        return cls(words, np.stack(rows))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(
            json.loads((folder / "words.json").read_text("utf-8")), load_file(folder / "words.safetensors")["table"]
        )

    def save(self, folder: Path) -> None:
        (folder / "words.json").write_text(json.dumps(self.words), "utf-8")
        save_file({"table": self.table}, folder / "words.safetensors")

    def vectors(self, words: list[str]) -> np.ndarray:
        """[words, width]. A word that the file has neither as it is nor in lower case gets zeros."""
        rows = np.array([self._rows.get(word, self._rows.get(word.lower(), -1)) for word in words])
        return self.table[rows].astype(np.float32) * (rows >= 0)[:, None]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in reversed(list(enumerate(self.words)))}


def _read_text(path: Path) -> tuple[list[str], list[np.ndarray]]:
    words, rows = list[str](), list[np.ndarray]()
    with open_utf8(path) as lines:
        for number, line in enumerate(lines, 1):
            fields = line.rstrip(" \r\n").split(" ")
            if not line.strip() or (number == 1 and len(fields) == 2):  # word2vec's header
                continue
            width = len(rows[0]) if rows else len(fields) - 1
            try:
                rows.append(np.array(fields[1:][-width:], np.float16).reshape(width or 1))
            except ValueError:
                raise InputError(f"{path}, line {number}: it needs a word and {width or 'some'} numbers.") from None
            words.append(" ".join(fields[:-width]))
    return words, rows


def _read_binary(path: Path) -> tuple[list[str], list[np.ndarray]]:
    words, rows = [], []
    with open_bytes(path) as stream:
        try:
            count, width = map(int, stream.readline().split())
            for _ in range(count):
                words.append(b"".join(iter(lambda: stream.read(1) or b" ", b" ")).strip().decode(errors="replace"))
                rows.append(np.frombuffer(stream.read(4 * width), "<f4", width).astype(np.float16))
        except ValueError:
            raise InputError(f"{path} is not a whole word2vec file. Check it, or give the text form.") from None
    return words, rows
