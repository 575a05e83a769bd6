"""The FastAPI app: every endpoint, behind the gateway."""

import asyncio
import base64
import hashlib
import os
import re
import secrets
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NoReturn

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from starlette.exceptions import HTTPException

from dialact.errors import TurnError
from dialact.input.request import decode
from dialact.service.http import openapi
from dialact.service.http.answers import Answerer
from dialact.service.http.query import read_query
from dialact.service.http.tokens import VARIABLE
from dialact.service.messages import ReloadRequest, Status
from dialact.service.model.swaps import LiveModel
from dialact.service.problems import HTTPError
from dialact.service.processes.metrics import Metrics

_PAGE = Path(__file__).parents[1] / "page" / "index.html"


def _json(content: bytes) -> Response:
    return Response(content, media_type="application/json")


async def _no_route(request: Request, error: Exception) -> NoReturn:
    assert isinstance(error, HTTPException)
    advice = f"{error.detail.lower()}; /docs lists the endpoints"
    raise HTTPError(error.status_code, advice, headers=error.headers)


def _check_token(request: Request, token: str) -> None:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    matches = secrets.compare_digest(given.strip().encode("latin-1"), os.fsencode(token))
    if scheme.lower() != "bearer" or not matches:
        raise HTTPError(
            401,
            f"send `Authorization: Bearer TOKEN` with the service's {VARIABLE}",
            headers={"www-authenticate": "Bearer"},
        )


def _page_policy(page: str) -> str:
    """Lets the page run its own scripts and call this service, and nothing else."""
    scripts = re.findall(r"<script[^>]*>(.*?)</script>", page, re.DOTALL)
    digests = (base64.b64encode(hashlib.sha256(each.encode()).digest()) for each in scripts)
    allowed = " ".join(f"'sha256-{digest.decode()}'" for digest in digests)
    return (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )


def create_app(
    model: LiveModel, answerer: Answerer, metrics: Metrics, token: str, stopping: Callable[[], bool]
) -> FastAPI:
    """Errors are raised through to the gateway, which gives them their one shape."""
    app = FastAPI(
        title="dialact",
        redoc_url=None,
        swagger_ui_oauth2_redirect_url=None,
        redirect_slashes=False,
        exception_handlers={HTTPException: _no_route},
        generate_unique_id_function=lambda route: route.name,
    )
    app.openapi = partial(openapi.describe, app)  # type: ignore[method-assign]

    @app.post("/classify")
    async def classify(request: Request) -> Response:
        """Give the dialogue act and items of one turn."""
        read, explain = read_query(request.query_params.multi_items())
        answer, seconds = await answerer.classify(request.state.body, read, explain)
        response = _json(answer)
        response.headers["server-timing"] = f"inference;dur={seconds * 1000:.3f}"
        return response

    @app.post("/classify/batch")
    async def classify_batch(request: Request) -> Response:
        """Classify many turns with one model. One bad turn fails the whole batch."""
        if request.query_params:
            raise TurnError("a batch takes no query parameters; send each turn to /classify")
        return _json(await answerer.classify_batch(request.state.body))

    @app.post("/reload")
    async def reload(request: Request) -> Response:
        """Swap the model. After a 200 every worker has it; after an error nothing has changed."""
        _check_token(request, token)
        if request.query_params:
            raise TurnError('/reload takes no query parameters; send {"model": "NAME"} as the body')
        wanted = decode(request.state.body.strip() or b"{}", ReloadRequest)
        if wanted.rollback and wanted.model is not None:
            raise TurnError("send `model` or `rollback`, not both", field="rollback")
        return _json(msgspec.json.encode(await model.reload(wanted, request.state.request_id)))

    @app.get("/model")
    async def model_card() -> Response:
        """Say what the model can answer, and where it came from."""
        return _json(msgspec.json.encode(model.loaded.classifier.card))

    @app.get("/healthz")
    async def health() -> Response:
        """Answer as long as the worker runs."""
        return _json(msgspec.json.encode(Status("ok")))

    @app.get("/readyz")
    async def readiness() -> Response:
        """Answer 200 from when the model is loaded until the service is told to stop."""
        if stopping():
            raise HTTPError(503, "the service is shutting down; use another replica")
        return _json(msgspec.json.encode(Status("ok")))

    @app.get("/metrics")
    async def prometheus_metrics() -> Response:
        """Give the totals of all workers, in Prometheus's text format."""
        loaded = model.loaded
        text = await asyncio.to_thread(metrics.render, loaded.classifier.model, loaded.counters)
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @app.get("/")
    async def page() -> Response:
        """Try the model in a browser."""
        html = _PAGE.read_text(encoding="utf-8")
        return HTMLResponse(html, headers={"content-security-policy": _page_policy(html)})

    return app
