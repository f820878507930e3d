"""The server's view of the workspace: the snapshot that is current, and verdicts on their way into it."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable

from starlette.concurrency import run_in_threadpool

from kgpop.errors import BusyError
from kgpop.graph.snapshot import SnapshotFiles
from kgpop.workspace.folder import Workspace

_SECONDS_TRUSTED = 1.0  # a file's time stamp is too coarse to show every write
_SECONDS_BETWEEN_TRIES = 3


class Current:
    """Reading the catalog costs more than a simple query, so it is read only when its file may have changed."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._stamp: tuple[int, int] | None = None
        self._fetching = asyncio.Lock()
        self._files: SnapshotFiles | None = None

    async def files(self) -> SnapshotFiles:
        stamp = self.workspace.catalog_time(), int(time.monotonic() / _SECONDS_TRUSTED)
        if not self._files or (stamp != self._stamp and not self._fetching.locked()):
            files = SnapshotFiles(self.workspace, await run_in_threadpool(self.workspace.current))
            if files.needs_fetching:
                async with self._fetching:  # meanwhile other requests get the snapshot before it
                    await run_in_threadpool(files.fetched)
            self._stamp, self._files = stamp, files
        return self._files


class Publisher:
    """Publishes verdicts and mends in the background, several at once if they come fast, and after any run."""

    def __init__(self, publish: Callable[[], object]) -> None:
        self.problem = ""
        self._publish, self._wanted, self._working = publish, threading.Event(), False
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def is_pending(self) -> bool:
        return self._wanted.is_set() or self._working

    def request(self) -> None:
        self._wanted.set()

    def _work(self) -> None:
        while self._wanted.wait():
            self._working = True
            self._wanted.clear()
            try:
                self._publish()
                self.problem = ""
            except BusyError:
                self._wanted.set()
                time.sleep(_SECONDS_BETWEEN_TRIES)
            except Exception as error:  # they are in the catalog, so the next run publishes them
                self.problem = str(error)
                logging.getLogger(__name__).error(f"Verdicts and mends could not be published: {error}")
            self._working = False
