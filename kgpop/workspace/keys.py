"""Content hashes that name shards, models and facts."""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path

_WORD = re.compile(r"[^\W_]+")


def key(*parts: object) -> str:
    """Hash JSON-like values to 24 hex digits."""
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()[:24]


def text_key(text: str) -> str:
    """Hash a text's words, which a copy shares whatever its file, case, spacing and punctuation."""
    return key(" ".join(_WORD.findall(text.casefold())) or text)


def files_key(paths: Iterable[Path]) -> str:
    """Hash the contents of files, in the order given."""

    def digest(path: Path) -> str:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    return key(*map(digest, paths))
