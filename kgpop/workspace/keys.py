"""Content hashes that name shards, models and facts."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path


def key(*parts: object) -> str:
    """Hash JSON-like values to 24 hex digits."""
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()[:24]


def files_key(paths: Iterable[Path]) -> str:
    """Hash the contents of files, in the order given."""

    def digest(path: Path) -> str:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    return key(*map(digest, paths))
