"""Child processes that end when their parent does, even if it is killed, so that none keeps a lock or a port."""

import atexit
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_SECONDS_TO_STOP = 10


def exit_after(wait: Callable[[], object]) -> None:
    """End this process at once when `wait` returns."""

    def watch() -> None:
        wait()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def exit_with_parent() -> None:
    """For a process that `child` started: its standard input closes when the parent ends."""
    exit_after(lambda: os.read(0, 1))


@contextmanager
def child(module: str, *arguments: str, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Run one of kgpop's modules until the block ends. -P keeps the user's folder off its import path."""
    command = [sys.executable, "-P", "-m", module, *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(_SECONDS_TO_STOP)
            except subprocess.TimeoutExpired:
                process.kill()


def end_quietly() -> None:
    """Show nothing that is printed as Python shuts down. Triton, in PyTorch's CUDA build, lists its leaks then."""
    atexit.register(lambda: os.dup2(os.open(os.devnull, os.O_WRONLY), 2))
