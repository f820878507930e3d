"""List the files of a corpus."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from kgpop.errors import InputError
from kgpop.locations import check_reachable, filesystem, is_remote, location
from kgpop.workspace.folder import STAMP, Workspace

_HIDDEN = (".", "~$")


@dataclass(frozen=True)
class Source:
    path: Path
    root: Path  # the folder that its name is relative to
    etag: str = ""  # as S3 listed it

    @property
    def name(self) -> str:
        return "/".join(self.path.parts[len(self.root.parts) :])

    def stamp(self) -> str:
        """A value that changes when the file is written or replaced."""
        if is_remote(self.path):
            return self.etag or str(filesystem(self.path).info(str(self.path))["ETag"])
        status = self.path.stat()
        return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def find_sources(corpus: list[Path]) -> list[Source]:
    """Return each file under the given files, folders and globs once, leaving out hidden files and workspaces."""
    if not corpus:
        raise InputError("No corpus is set. Pass --corpus a file or folder of documents, or set it in kgpop.toml.")
    found: dict[Path, Source] = {}
    for root in corpus:
        check_reachable(root)
        for source in _walk(root) if root.is_dir() else [Source(root, root.parent)] if root.exists() else _glob(root):
            found.setdefault(source.path, source)
    return list(found.values())


def _glob(pattern: Path) -> list[Source]:
    """The files that a pattern such as news/**/*.pdf matches, below the last folder that it names in full."""
    root = next((parent for parent in pattern.parents if parent.is_dir()), pattern.parent)
    parts = pattern.parts[len(root.parts) :]
    if not any(mark in "".join(parts) for mark in "*?["):
        raise InputError(f"The corpus path {pattern} does not exist. Check --corpus.")
    if found := [source for source in _walk(root) if _matches(tuple(source.name.split("/")), parts)]:
        return found
    raise InputError(f"No file matches {pattern}. Check --corpus.")


def _matches(path: tuple[str, ...], pattern: tuple[str, ...]) -> bool:
    """A pattern that matches a folder matches all that is in it."""
    if not pattern or not path:
        return not pattern
    if pattern[0] == "**":
        return _matches(path, pattern[1:]) or _matches(path[1:], pattern)
    return fnmatch(path[0], pattern[0]) and _matches(path[1:], pattern[1:])


def _walk(root: Path) -> Iterator[Source]:
    return _walk_bucket(root) if is_remote(root) else _walk_disk(root)


def _walk_bucket(root: Path) -> Iterator[Source]:
    listed = filesystem(root).find(str(root), detail=True)
    stamps = (location(f"s3://{name}") for name in listed if name.endswith(f"/{STAMP}"))
    workspaces = tuple(f"{stamp.parent}/" for stamp in stamps)
    for name, details in sorted(listed.items()):
        source = Source(location(f"s3://{name}"), root, details.get("ETag", ""))
        is_hidden = any(part.startswith(_HIDDEN) for part in source.name.split("/"))
        if not (name.endswith("/") or is_hidden or str(source.path).startswith(workspaces)):
            yield source


def _walk_disk(root: Path) -> Iterator[Source]:
    def refuse(error: OSError) -> None:
        raise InputError(f"The corpus folder {error.filename} cannot be listed: {error.strerror}. Check its rights.")

    seen = {root}
    for folder, subfolders, names in os.walk(root, onerror=refuse, followlinks=True):
        entered = []
        for name in sorted(subfolders):
            real = Path(folder, name).resolve()
            if not (name.startswith(".") or real in seen or Workspace.is_one(real)):
                seen.add(real)
                entered.append(name)
        subfolders[:] = entered
        yield from (Source(Path(folder, name), root) for name in sorted(names) if not name.startswith(_HIDDEN))
