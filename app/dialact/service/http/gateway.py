"""What every request passes through: its id, body limits, route, errors, metrics and log line."""

import itertools
import logging
import re
import secrets
from time import perf_counter
from urllib.parse import quote

from starlette.types import ASGIApp, Receive, Scope, Send

from dialact.service.http.bodies import BodyReader, DisconnectedError, linger
from dialact.service.http.calls import Call, Endpoint, Reply, Routes
from dialact.service.http.connection import has_arrived, in_turn
from dialact.service.problems import CODES, HTTPError, http_error
from dialact.service.processes.logs import log
from dialact.service.processes.metrics import ROUTES, Metrics
from dialact.service.settings import Settings

_SAFE_ID = re.compile(rb"[\w.:=-]{1,128}")


def create_app(routes: Routes, metrics: Metrics, settings: Settings) -> ASGIApp:
    app: ASGIApp = Gateway(routes, metrics, settings).answer
    if settings.cors:
        from starlette.middleware.cors import CORSMiddleware

        app = CORSMiddleware(
            app,
            allow_origins=settings.cors,
            allow_methods=("GET", "POST"),
            allow_headers=("*",),
            expose_headers=("x-request-id", "server-timing"),
        )
    return in_turn(app)


class Gateway:
    def __init__(self, routes: Routes, metrics: Metrics, settings: Settings) -> None:
        self._routes = routes
        self._root = settings.root_path
        self._log_all = settings.access_log
        self._metrics = metrics
        self._bodies = BodyReader()
        self._id_prefix = secrets.token_hex(6)
        self._serials = itertools.count()

    async def answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = perf_counter()
        headers, path, body, failure = dict(scope["headers"]), scope["path"], b"", None
        if path not in self._routes:  # a proxy may strip its prefix, or pass it on
            path = path.removeprefix(self._root)
        given = headers.get(b"x-request-id")
        if given and _SAFE_ID.fullmatch(given):
            request_id = given.decode()
        else:
            request_id = f"{self._id_prefix}-{next(self._serials):x}"
        try:
            body = await self._bodies.read(receive, headers, has_arrived(scope))
            call = Call(body, scope["query_string"], headers, request_id)
            reply = await self._endpoint(scope["method"], path)(call)
        except DisconnectedError:
            return
        except Exception as error:
            refusal, failure = http_error(error), error
            reply = Reply(refusal.body, headers=refusal.headers, status=refusal.status)
        finally:
            self._bodies.release(body)

        # Before the answer is sent, so that a caller's next scrape includes it.
        route, seconds = path if path in ROUTES else "other", perf_counter() - started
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
        await send({"type": "http.response.start", "status": reply.status, "headers": lines})
        await send({"type": "http.response.body", "body": reply.body, "more_body": closing})
        if closing:
            await linger(receive)
            await send({"type": "http.response.body"})

    def _endpoint(self, method: str, path: str) -> Endpoint:
        if not path:
            return self._add_slash
        if path not in self._routes:
            raise HTTPError(404, f"not found; {self._root}/docs lists the endpoints")
        allowed, endpoint = self._routes[path]
        if method != allowed and (method, allowed) != ("HEAD", "GET"):
            advice = f"method not allowed; {self._root}/docs lists the endpoints"
            raise HTTPError(405, advice, headers={"allow": allowed})
        return endpoint

    async def _add_slash(self, call: Call) -> Reply:
        """The page's relative links need it."""
        return Reply(b"", b"text/plain", {"location": quote(f"{self._root}/")}, status=308)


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
