"""What every request passes through: its id, body limits, errors, metrics and log line.

A plain `POST /classify` is answered here too, which spares it the cost of FastAPI's routing.
"""

import itertools
import logging
import re
import secrets
from time import perf_counter

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dialact.service.http.answers import Answerer
from dialact.service.http.bodies import BodyReader, linger
from dialact.service.problems import CODES, HTTPError, http_error
from dialact.service.processes.logs import log
from dialact.service.processes.metrics import ROUTES, Metrics

_SAFE_ID = re.compile(rb"[\w.:=-]{1,128}")


Headers = list[tuple[bytes, bytes]]


def _headers(body: bytes, request_id: bytes) -> Headers:
    return [
        (b"content-type", b"application/json"),
        (b"content-length", b"%d" % len(body)),
        (b"x-request-id", request_id),
    ]


def _start(status: int, body: bytes, request_id: bytes) -> Message:
    return {"type": "http.response.start", "status": status, "headers": _headers(body, request_id)}


async def _refuse(error: HTTPError, request_id: bytes, receive: Receive, send: Send) -> None:
    start = _start(error.status, error.body, request_id)
    start["headers"] += [(name.encode(), value.encode()) for name, value in error.headers.items()]
    await send(start)
    await send({"type": "http.response.body", "body": error.body, "more_body": True})
    if "connection" in error.headers:
        await linger(receive)
    await send({"type": "http.response.body"})


class Gateway:
    """Wraps the FastAPI app, whose routes find `body` and `request_id` in the request's state."""

    def __init__(self, app: ASGIApp, answerer: Answerer, metrics: Metrics, log_all: bool) -> None:
        self._app = app
        self._answerer = answerer
        self._metrics = metrics
        self._log_all = log_all
        self._bodies = BodyReader()
        self._id_prefix = secrets.token_hex(6).encode()
        self._serials = itertools.count()

    def _request_id(self, headers: dict[bytes, bytes]) -> bytes:
        given = headers.get(b"x-request-id")
        if given and _SAFE_ID.fullmatch(given):
            return given
        return b"%b-%x" % (self._id_prefix, next(self._serials))

    def answer_at_once(self, headers: Headers, body: bytes) -> tuple[Headers, bytes] | None:
        """The answer to a plain `POST /classify`, unless its turn is slow or fails."""
        started = perf_counter()
        try:
            answered = self._answerer.classify_at_once(body)
        except Exception:
            return None  # it will fail again the usual way, which reports it
        if answered is None:
            return None
        request_id = self._request_id(dict(headers))
        self._record("/classify", 200, request_id, started)
        return _headers(answered[0], request_id), answered[0]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = perf_counter()
        headers = dict(scope["headers"])
        request_id, path, body = self._request_id(headers), scope["path"], b""
        try:
            body = await self._bodies.read(receive, int(headers.get(b"content-length", 0)))
            if path == "/classify" and scope["method"] == "POST" and not scope["query_string"]:
                answer, _ = await self._answerer.classify(body)
                self._record(path, 200, request_id, started)
                await send(_start(200, answer, request_id))
                await send({"type": "http.response.body", "body": answer})
            else:
                scope["state"] = {"body": body, "request_id": request_id.decode()}
                for message in await self._route(scope, receive, request_id, started):
                    await send(message)
        except ClientDisconnect:
            pass
        except Exception as error:
            refusal = http_error(error)
            self._record(path, refusal.status, request_id, started, error)
            await _refuse(refusal, request_id, receive, send)
        finally:
            self._bodies.release(body)

    async def _route(
        self, scope: Scope, receive: Receive, request_id: bytes, started: float
    ) -> list[Message]:
        """The app's answer. It is held back, so that an exception can still replace it."""
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        await self._app(scope, receive, keep)
        messages[0]["headers"].append((b"x-request-id", request_id))
        self._record(scope["path"], messages[0]["status"], request_id, started)
        return messages

    def _record(
        self,
        path: str,
        status: int,
        request_id: bytes,
        started: float,
        error: Exception | None = None,
    ) -> None:
        """Called before the answer is sent, so that a caller's next scrape includes it."""
        route, seconds = path if path in ROUTES else "other", perf_counter() - started
        self._metrics.count_request(route, status, seconds)
        if error or self._log_all:
            log(
                "request",
                {200: logging.INFO, 500: logging.ERROR}.get(status, logging.WARNING),
                error if status == 500 else None,
                request_id=request_id.decode(),
                route=route,
                status=status,
                code=CODES.get(status),
                milliseconds=round(seconds * 1000, 3),
            )
