"""Reads request bodies within limits of size, time and memory."""

import asyncio
from contextlib import suppress

from starlette.types import Receive

from dialact.service.problems import HTTPError
from dialact.service.settings import BODY_SECONDS, MAX_BODY_BYTES, MAX_HELD_BYTES, MAX_JSON_VALUES

_LINGER_SECONDS = 1
# Bodies this small are let in regardless, so that large ones cannot crowd out ordinary turns.
_ORDINARY_BYTES = 64_000
_CLOSE = {"connection": "close"}


class DisconnectedError(Exception):
    """The caller left before its body had arrived."""


def _too_large() -> HTTPError:
    return HTTPError(413, f"send a body of at most {MAX_BODY_BYTES} bytes", headers=_CLOSE)


def count_values(body: bytes | bytearray) -> int:
    """At least the number of JSON values, without parsing them."""
    return sum(map(body.count, b",[{"))


def check_values(body: bytes | bytearray, limit: int) -> None:
    if count_values(body) > limit:
        raise HTTPError(413, f"send at most {limit} JSON values, counted by `,`, `[` and `{{`")


class BodyReader:
    def __init__(self) -> None:
        self._held = 0

    async def read(self, receive: Receive, headers: dict[bytes, bytes], arrived: bool) -> bytes:
        """The whole body, which counts against the worker's memory until it is released."""
        declared = int(headers.get(b"content-length", 0))
        if not (arrived and 0 < declared <= _ORDINARY_BYTES):
            return await self._collect(receive, declared)
        # There is nothing to wait for, and a timer would cost a tenth of a turn.
        message = await receive()
        if message["type"] != "http.request":
            raise DisconnectedError
        body: bytes = message["body"]
        if message["more_body"]:
            body += await self._collect(receive, declared)
        self._held += len(message["body"])
        return body

    async def _collect(self, receive: Receive, declared: int) -> bytes:
        if declared > MAX_BODY_BYTES:
            raise _too_large()
        body = bytearray()
        try:
            async with asyncio.timeout(BODY_SECONDS):
                while True:
                    message = await receive()
                    if message["type"] != "http.request":
                        raise DisconnectedError
                    body += message["body"]
                    self._held += len(message["body"])
                    if len(body) > _ORDINARY_BYTES:
                        self._check(body, complete=not message["more_body"])
                    if not message["more_body"]:
                        return bytes(body)
        except BaseException as error:
            self.release(body)
            body.clear()  # the traceback keeps this frame alive
            if isinstance(error, TimeoutError):
                advice = f"send the whole body within {BODY_SECONDS} seconds"
                raise HTTPError(408, advice, headers=_CLOSE) from None
            raise

    def _check(self, body: bytearray, *, complete: bool) -> None:
        if len(body) > MAX_BODY_BYTES:
            raise _too_large()
        if self._held > MAX_HELD_BYTES:
            advice = "too many large requests are in progress; try again"
            raise HTTPError(503, advice, headers=_CLOSE | {"retry-after": "1"})
        if complete:
            check_values(body, MAX_JSON_VALUES)

    def release(self, body: bytes | bytearray) -> None:
        self._held -= len(body)


async def linger(receive: Receive) -> None:
    """Discard input for a moment: closing on unread bytes can make a client lose the answer."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_LINGER_SECONDS):
            while (await receive()).get("more_body"):
                pass
