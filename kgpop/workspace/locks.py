"""One writer at a time. The system or the database frees a lock when its process ends, however it ends."""

import errno
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

import filelock

from kgpop.errors import BusyError, read_only

# Takes a name and whether to wait, and gives whether the lock is held.
type Lock = Callable[[str, bool], AbstractContextManager[bool]]


@contextmanager
def file_lock(folder: Path, name: str, wait: bool) -> Iterator[bool]:
    lock = filelock.FileLock(folder / name, blocking=wait)
    try:
        lock.acquire()
    except filelock.Timeout:
        yield False
        return
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        raise read_only(folder) from None
    try:
        yield True
    finally:
        lock.release()


@contextmanager
def sole_writer(lock: Lock, workspace: Path, *, briefly: bool) -> Iterator[None]:
    """Others wait for one that writes `briefly`, so that a review cannot make a scheduled run fail."""
    with ExitStack() as door:
        door.enter_context(lock("door", True))
        with lock("lock", False) as is_held:
            if not is_held:
                raise BusyError(f"Another run is using {workspace}. Wait for it to end, and run again.")
            if not briefly:
                door.close()
            yield
