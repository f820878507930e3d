"""Close the connections that only take up room. Uvicorn itself times only the pause after an answer."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

SECONDS_TO_ASK = 10  # to send a whole request
_SECONDS_TO_READ = 60  # for a client to take any more of an answer
_MOST_WAITING = 256  # connections without a whole request; the oldest makes way, well before descriptors run out


class Impatient(HttpToolsProtocol):
    _waiting: dict[Impatient, asyncio.TimerHandle] = {}  # noqa: RUF012

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait(SECONDS_TO_ASK)

    def data_received(self, data: bytes | memoryview) -> None:
        if self not in self._waiting and (self.cycle is None or self.cycle.response_complete):
            self._wait(SECONDS_TO_ASK)
        super().data_received(data)

    def on_message_complete(self) -> None:
        if not (self.cycle and self.cycle.response_complete):  # as it is after a refusal that did not read the body
            self._stop_waiting()
        super().on_message_complete()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._watch_reading(self.transport.get_write_buffer_size() + 1)

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def _watch_reading(self, unsent_before: int) -> None:
        if (unsent := self.transport.get_write_buffer_size()) == unsent_before:
            self.transport.abort()
        elif unsent:
            self.loop.call_later(_SECONDS_TO_READ, self._watch_reading, unsent)

    def _wait(self, seconds: float) -> None:
        if len(self._waiting) >= _MOST_WAITING:
            oldest = next(iter(self._waiting))
            oldest._stop_waiting()
            oldest.transport.abort()
        self._waiting[self] = self.loop.call_later(seconds, self.transport.abort)

    def _stop_waiting(self) -> None:
        if timer := self._waiting.pop(self, None):
            timer.cancel()
