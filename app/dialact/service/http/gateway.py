"""What every request passes through: its id, body limits, errors, metrics and log line."""

import itertools
import logging
import re
import secrets
from collections.abc import Awaitable, Callable
from time import perf_counter

from msgspec import Struct
from starlette.types import ASGIApp, Receive, Scope, Send

from dialact.service.http.bodies import BodyReader, DisconnectedError, linger
from dialact.service.http.calls import Call, Endpoint, Reply
from dialact.service.http.connection import connection_of
from dialact.service.problems import CODES, HTTPError, http_error
from dialact.service.processes.logs import log
from dialact.service.processes.metrics import ROUTES, Metrics
from dialact.service.settings import Settings

_SAFE_ID = re.compile(rb"[\w.:=-]{1,128}")


class _Guarded(Struct):
    answer: Callable[["_Guarded", Scope, Receive, Send], Awaitable[None]]
    route: str  # as the metrics name it
    methods: tuple[str, ...]  # any, if empty
    endpoint: Endpoint

    def __call__(self, scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
        return self.answer(self, scope, receive, send)


class Gateway:
    def __init__(self, metrics: Metrics, settings: Settings) -> None:
        self._root = settings.root_path
        self._log_all = settings.access_log
        self._metrics = metrics
        self._bodies = BodyReader()
        self._id_prefix = secrets.token_hex(6)
        self._serials = itertools.count()

    def guard(self, path: str, method: str | None, endpoint: Endpoint) -> ASGIApp:
        """The endpoint as a plain ASGI app, which needs no request or response object."""
        methods = ("GET", "HEAD") if method == "GET" else (method,) if method else ()
        return _Guarded(self._answer, path if path in ROUTES else "other", methods, endpoint)

    async def _answer(self, target: _Guarded, scope: Scope, receive: Receive, send: Send) -> None:
        started, connection = perf_counter(), connection_of(scope)
        headers, body, failure = dict(scope["headers"]), b"", None
        given = headers.get(b"x-request-id")
        if given and _SAFE_ID.fullmatch(given):
            request_id = given.decode()
        else:
            request_id = f"{self._id_prefix}-{next(self._serials):x}"
        try:
            body = await self._bodies.read(receive, headers, arrived=connection.unanswered > 0)
            if target.methods and scope["method"] not in target.methods:
                advice = f"method not allowed; {self._root}/docs lists the endpoints"
                raise HTTPError(405, advice, headers={"allow": ", ".join(target.methods)})
            call = Call(scope["path"], scope["query_string"], headers, body, request_id)
            reply = await target.endpoint(call)
        except DisconnectedError:
            return
        except Exception as error:
            refusal, failure = http_error(error), error
            reply = Reply(refusal.body, headers=refusal.headers, status=refusal.status)
        finally:
            self._bodies.release(body)

        # Before the answer is sent, so that a caller's next scrape includes it.
        route, seconds = target.route, perf_counter() - started
        self._metrics.count_request(route, reply.status, seconds)
        if failure or self._log_all:
            _log_request(route, reply.status, request_id, seconds, failure)
            failure = None  # its traceback holds this frame, and with it the body

        lines = [
            (b"content-type", reply.media_type),
            (b"content-length", b"%d" % len(reply.body)),
            (b"x-request-id", request_id.encode()),
        ]
        closing = False
        if reply.headers:
            lines += [(name.encode(), value.encode()) for name, value in reply.headers.items()]
            closing = "connection" in reply.headers
        if scope["method"] != "HEAD":
            connection.join_next_writes()
        await send({"type": "http.response.start", "status": reply.status, "headers": lines})
        await send({"type": "http.response.body", "body": reply.body, "more_body": closing})
        if closing:
            await linger(receive)
            await send({"type": "http.response.body"})


def _log_request(
    route: str, status: int, request_id: str, seconds: float, error: Exception | None
) -> None:
    log(
        "request",
        logging.ERROR if status == 500 else logging.WARNING if error else logging.INFO,
        error if status == 500 else None,
        request_id=request_id,
        route=route,
        status=status,
        code=CODES.get(status),
        milliseconds=round(seconds * 1000, 3),
    )
