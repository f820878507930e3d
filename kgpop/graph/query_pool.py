"""Answer queries in worker processes, within limits on time, memory and the size of the result."""

import asyncio
import json
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from kgpop.errors import QueryError
from kgpop.graph import query_worker
from kgpop.settings import Settings

_AT_ONCE = 16  # queries; further ones wait their turn


class Answer(NamedTuple):
    media: str
    body: bytes


class QueryPool:
    """Workers start when they are needed, and are kept until the block ends."""

    def __init__(self, settings: Settings) -> None:
        self._limits = {"seconds": settings.query_seconds, "megabytes": settings.query_megabytes}
        self._idle: list[Process] = []
        self._turns = asyncio.Semaphore(_AT_ONCE)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*map(_end, self._idle))

    async def ask(
        self, store: Path, sparql: str, accept: str, graphs: Sequence[str] = (), named: Sequence[str] = ()
    ) -> Answer:
        """Return the whole result, or raise `QueryError`. A result is never cut short."""
        request = {"store": str(store), "sparql": sparql, "accept": accept, "graphs": graphs, "named": named}
        async with self._turns:
            self._idle = [worker for worker in self._idle if worker.returncode is None]
            worker = self._idle.pop() if self._idle else await _start()
            assert worker.stdin and worker.stdout
            try:
                worker.stdin.write(f"{json.dumps(request | self._limits)}\n".encode())
                status, media, size = (await worker.stdout.readuntil()).decode().split()
                body = await worker.stdout.readexactly(int(size))
            except asyncio.IncompleteReadError:
                raise self._why_ended(await worker.wait()) from None
            except BaseException:
                await _end(worker)
                raise
            self._idle.append(worker)
        if status != "200":
            raise QueryError(body.decode(), int(status))
        return Answer(media, body)

    def _why_ended(self, code: int) -> QueryError:
        if code == -signal.SIGALRM:
            seconds = self._limits["seconds"]
            return QueryError(f"The query took more than {seconds:g} s. Narrow it, or raise query_seconds.", 504)
        return QueryError(
            f"The query is nested too deeply, or needs more than {query_worker.MEMORY_GB} GB. Narrow it.", 422
        )


async def _start() -> Process:
    command = (sys.executable, "-P", "-m", query_worker.__name__)
    return await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, limit=1 << 20)


async def _end(worker: Process) -> None:
    with suppress(ProcessLookupError):
        worker.kill()
    await worker.wait()
