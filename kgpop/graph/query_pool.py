"""Answer queries in worker processes, within limits on time, memory and the size of the result."""

import asyncio
import json
import re
import sys
import time
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from kgpop.errors import QueryError
from kgpop.graph import query_worker
from kgpop.settings import Settings

_AT_ONCE = 16  # queries; further ones wait their turn
# One pattern with a given subject reads only that entity's triples. That takes less time than reaching a worker would.
_IRI, _VARIABLE = r"(?:<[^<>\s]*+>|[A-Za-z]\w*+:[\w-]*+)", r"\?\w++"
_TERM = rf"(?:{_IRI}|{_VARIABLE}|a)"
_PATTERN = rf"{_IRI}\s++{_TERM}\s++{_TERM}\s*+\.?\s*+"
_LOOKUP = re.compile(
    rf"\s*+(?:PREFIX\s++\w*+:\s*+{_IRI}\s*+)*+SELECT\s++(?:DISTINCT\s++)?(?:(?:\*|{_VARIABLE})\s*+)++(?:WHERE\s*+)?"
    rf"\{{\s*+(?:{_PATTERN}|GRAPH\s++{_TERM}\s*+\{{\s*+{_PATTERN}\}}\s*+)\}}\s*+(?:LIMIT\s++\d++\s*+)?",
    re.IGNORECASE,
)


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
        request: dict[str, Any] = {
            "store": str(store),
            "sparql": sparql,
            "accept": accept,
            "graphs": graphs,
            "named": named,
        }
        request |= self._limits
        is_lookup = len(sparql) < 2000 and _LOOKUP.fullmatch(sparql)
        status, media, body = query_worker.answer(request) if is_lookup else await self._in_worker(request)
        if status != 200:
            raise QueryError(body.decode(), status)
        return Answer(media, body)

    async def _in_worker(self, request: dict[str, Any]) -> tuple[int, str, bytes]:
        async with self._turns:
            self._idle = [worker for worker in self._idle if worker.returncode is None]
            worker = self._idle.pop() if self._idle else await _start()
            assert worker.stdin and worker.stdout
            started = time.monotonic()
            try:
                worker.stdin.write(f"{json.dumps(request)}\n".encode())
                status, media, size = (await worker.stdout.readuntil()).decode().split()
                body = await worker.stdout.readexactly(int(size))
            except asyncio.IncompleteReadError:
                await worker.wait()
                raise self._why_ended(time.monotonic() - started) from None
            except BaseException:
                await _end(worker)
                raise
            self._idle.append(worker)
        return int(status), media, body

    def _why_ended(self, after: float) -> QueryError:
        if after >= (seconds := self._limits["seconds"]):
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
