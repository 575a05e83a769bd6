"""Mends three things in uvicorn's HTTP/1.1: it drops the body of a request with an `Upgrade`
header, it queues pipelined requests without bound, and it sends an answer in two packets.

Only methods of `asyncio.Protocol` and a callback of httptools' parser are extended.
"""

import asyncio
import re
from collections.abc import Callable
from typing import Any, cast

from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_SLICE_BYTES = 8_192  # the most pipelined requests that are parsed before they are answered
# No valid body has this at the start of a line, be it JSON or a form.
_UPGRADE = re.compile(rb"\n(?i:upgrade)")
_OVERLAP = len(b"\nupgrade") - 1


class _Valve:
    """A transport that uvicorn cannot make read on while there is a backlog."""

    def __init__(self, transport: asyncio.Transport, backlog: bytearray) -> None:
        self._transport = transport
        self._backlog = backlog
        self._head = b""
        self.holds_head = False  # whether the next write waits for the one after it
        # These are used for each answer, and `__getattr__` is slow.
        self.send: Callable[[bytes], None] = transport.write
        self.is_closing = transport.is_closing

    def write(self, data: bytes) -> None:
        if self.holds_head:
            self._head, self.holds_head = data, False
        else:
            data, self._head = self._head + data, b""
            self.send(data)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def resume_reading(self) -> None:
        if not self._backlog and not self.is_closing():
            self._transport.resume_reading()


class Connection(HttpToolsProtocol):
    """The app must be wrapped by `in_turn`, which tells it when to read on."""

    def __init__(self, *, app_state: dict[str, Any], **options: Any) -> None:
        super().__init__(app_state=app_state | {"connection": self}, **options)
        self.unanswered = 0  # requests that have arrived whole
        self.__backlog = bytearray()  # read, but not yet parsed
        self.__tail = b""  # of the last read

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self.__valve = _Valve(transport, self.__backlog)
        super().connection_made(cast(asyncio.Transport, self.__valve))

    def connection_lost(self, exc: Exception | None) -> None:
        self.__backlog.clear()
        self.__valve.send = lambda _: None  # uvicorn tells only the last request of a pipeline
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        # Java's HttpClient and `curl --http2` offer an upgrade, which a server may ignore. The
        # header's last letter is changed: that is in this read, and no length changes.
        seen = self.__tail + data
        self.__tail = seen[-_OVERLAP:]
        if _UPGRADE.search(seen):
            data = _UPGRADE.sub(lambda name: name[0][:-1] + b"x", seen)[-len(data) :]
        if len(data) <= _SLICE_BYTES and self.unanswered <= 0:
            super().data_received(data)
        else:
            self.__backlog += data
            self.__parse_backlog()

    def on_message_complete(self) -> None:
        self.unanswered += 1
        super().on_message_complete()

    def join_next_writes(self) -> None:
        """Send an answer's head with its body, which saves both sides a system call."""
        self.__valve.holds_head = True

    def answered(self) -> None:
        self.unanswered -= 1
        if self.__backlog:
            self.__parse_backlog()
            self.__valve.resume_reading()

    def __parse_backlog(self) -> None:
        backlog, valve = self.__backlog, self.__valve
        while backlog and self.unanswered <= 0 and not valve.is_closing():
            piece = bytes(backlog[:_SLICE_BYTES])
            del backlog[:_SLICE_BYTES]
            super().data_received(piece)
        if backlog and not valve.is_closing():
            valve.pause_reading()


def connection_of(scope: Scope) -> Connection:
    connection: Connection = scope["state"]["connection"]
    return connection


def in_turn(app: ASGIApp) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await app(scope, receive, send)
        finally:
            connection_of(scope).answered()

    return answer
