"""Who may open a workspace's folders. Nobody can reach a file without passing through them."""

import stat
from pathlib import Path


def make_private(folder: Path, *, is_shared: bool = False) -> Path:
    """Make a folder, or close one, so that only its owner can open it, and its group too if it `is_shared`."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.mkdir(0o700, exist_ok=True)
    mode = stat.S_IMODE(folder.stat().st_mode)
    if (wanted := (mode | 0o070) & ~0o007 if is_shared else mode & ~0o077) != mode:
        folder.chmod(wanted)
    return folder


def is_team_folder(folder: Path) -> bool:
    """Whether a folder has been set up for a group to write to, as `chmod g+ws` does."""
    bits = stat.S_ISGID | stat.S_IWGRP
    return folder.is_dir() and folder.stat().st_mode & bits == bits
