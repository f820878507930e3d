"""A process that answers queries one at a time. Oxigraph cannot interrupt a query, but a process can be killed.

A request is a line of JSON. An answer is a line with the status, the media type and the body's length, then the body.
"""

import faulthandler
import io
import json
import signal
import sys
from contextlib import suppress
from functools import lru_cache
from typing import Any
lazy import resource

import pyoxigraph as ox

from kgpop.errors import QueryError
from kgpop.graph.query import run_query, write_result

MEMORY_GB = 4


class _Capped(io.BytesIO):
    def __init__(self, megabytes: float) -> None:
        super().__init__()
        self._megabytes = megabytes

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > self._megabytes * 1e6:
            raise QueryError(
                f"The result is larger than {self._megabytes:g} MB. Add a LIMIT, or raise query_megabytes.", 422
            )
        return super().write(data)


@lru_cache(maxsize=1)
def _open(path: str) -> ox.Store:
    return ox.Store.read_only(path)


def answer(request: dict[str, Any]) -> tuple[int, str, bytes]:
    output = _Capped(request["megabytes"])
    try:
        result = run_query(_open(request["store"]), request["sparql"], request["graphs"], request["named"])
        return 200, write_result(result, request["accept"], output), output.getvalue()
    except QueryError as error:
        return error.status, "text/plain", str(error).encode(errors="replace")
    except RuntimeError as error:
        return 400, "text/plain", f"The query cannot be evaluated: {error}.".encode(errors="replace")
    except OSError as error:
        return 503, "text/plain", f"The graph's index cannot be read: {error}. `kgpop run` rebuilds it.".encode()


def _limit_memory() -> None:
    """Windows has no such module, and macOS refuses a limit below what a process has already mapped."""
    with suppress(ImportError, ValueError, OSError):
        _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        if not 0 <= ceiling < MEMORY_GB << 30:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_GB << 30, ceiling))


def main() -> None:
    _limit_memory()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for line in sys.stdin.buffer:
        request = json.loads(line)
        faulthandler.dump_traceback_later(request["seconds"], exit=True)  # on any system, even if it is orphaned
        status, media, body = answer(request)
        faulthandler.cancel_dump_traceback_later()
        sys.stdout.buffer.writelines([f"{status} {media} {len(body)}\n".encode(), body])
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
