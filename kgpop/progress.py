"""Progress of long stages, as log lines with a rate and the time left."""

import logging
import time
from collections.abc import Iterable, Iterator, Sized
from datetime import timedelta

_SECONDS_BETWEEN_LINES = 10
logger = logging.getLogger("kgpop")


def track[T](items: Iterable[T], name: str, *, unit: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, and log how far the work on them has come. Quick work logs nothing."""
    total = len(items) if isinstance(items, Sized) else total or 0
    started = shown = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        now = time.monotonic()
        if (now - shown >= _SECONDS_BETWEEN_LINES and total > 1) or (done == total and shown > started):
            rate, shown = done / (now - started), now
            left = timedelta(seconds=round((total - done) / rate))
            message = f"{name}: {done:,}/{total:,} {unit}, {rate:,.2f}/s, {left} left"
            logger.info(message, extra={"stage": name, "share": done / total})
