"""Model folders. One is named for the hash of its files, and never changes."""

import json
from pathlib import Path
from typing import Any

from kgpop.errors import InputError
from kgpop.locations import children, write_bytes
from kgpop.workspace.folder import Workspace
from kgpop.workspace.keys import files_key

FORMAT = 2  # one of format 1 has only networks, and is read as it is
_MANIFEST = "model.json"


def manifest(folder: Path) -> dict[str, Any]:
    """A model's format, its relations, those that it left out, and how it was trained."""
    if not (folder / _MANIFEST).is_file():
        raise InputError(f"{folder} is neither a model folder nor a workspace. Check --model.")
    stored: dict[str, Any] = json.loads((folder / _MANIFEST).read_text("utf-8"))
    if stored["format"] > FORMAT:
        raise InputError(f"{folder} has format {stored['format']}, and this kgpop reads {FORMAT}. Upgrade kgpop.")
    return stored


def record_revision(folder: Path, setting: str, name: str) -> None:
    """Note which commit of a pretrained model a model was made with."""
    path = folder / "revisions.json"
    known = json.loads(path.read_bytes()) if path.is_file() else {}
    write_bytes(path, json.dumps(known | {setting: name}, indent=1).encode())


def seal(folder: Path, description: dict[str, Any]) -> None:
    """Complete a folder that holds all of a model's files."""
    files = sorted(path.name for path in children(folder) if path.name != _MANIFEST and path.suffix != ".partial")
    stored = {"format": FORMAT, "id": files_key(folder / name for name in files), "files": files}
    (folder / _MANIFEST).write_text(json.dumps(stored | description, indent=1), "utf-8")


def find(path: Path) -> Path:
    """The model folder that `--model` means: the path itself, or a workspace's current model."""
    if Workspace.is_one(path):
        workspace = Workspace.open(path)
        path = workspace.models / workspace.current().model
    manifest(path)
    return path


def adopt(workspace: Workspace, folder: Path) -> str:
    """Copy a model into the workspace, which so stays whole if the folder goes, and return its id."""
    stored = manifest(folder)
    files = [folder / Path(name).name for name in stored["files"]]
    if not all(path.is_file() for path in files) or files_key(files) != stored["id"]:
        raise InputError(f"The model in {folder} has a missing or changed file. Copy it again, or train a new one.")
    target = workspace.models / stored["id"]
    if not (target / _MANIFEST).is_file():
        for path in (*files, folder / _MANIFEST):  # the manifest last, so a folder that has one is whole
            write_bytes(target / path.name, path.read_bytes())
    return target.name
