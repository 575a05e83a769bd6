"""The API's endpoints. Each raises its errors, and the gateway gives them their one shape."""

import asyncio
import os
import secrets
from collections.abc import Callable

from msgspec.json import encode
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

from dialact.errors import TurnError
from dialact.input.request import Request, decode
from dialact.service.http import rasa
from dialact.service.http.answers import Answerer
from dialact.service.http.calls import Call, Reply, Routes
from dialact.service.http.query import parameters, read_query
from dialact.service.http.tokens import VARIABLE
from dialact.service.messages import ReloadRequest, Status
from dialact.service.model.swaps import LiveModel
from dialact.service.problems import HTTPError
from dialact.service.processes.metrics import Metrics


def _check_token(call: Call, token: str) -> None:
    scheme, _, given = call.headers.get(b"authorization", b"").partition(b" ")
    matches = secrets.compare_digest(given.strip(), os.fsencode(token))
    if scheme.lower() != b"bearer" or not matches:
        raise HTTPError(
            401,
            f"send `Authorization: Bearer TOKEN` with the service's {VARIABLE}",
            headers={"www-authenticate": "Bearer"},
        )


def api_routes(
    model: LiveModel, answerer: Answerer, metrics: Metrics, token: str, stopping: Callable[[], bool]
) -> Routes:
    async def classify(call: Call) -> Reply:
        read, explain = read_query(call.query)
        result, seconds = await answerer.classify(model.loaded, call, read, explain)
        if not call.query:  # a header costs microseconds
            return Reply(encode(result))
        timing = f"inference;dur={seconds * 1000:.3f}"
        return Reply(encode(result), headers={"server-timing": timing})

    async def classify_batch(call: Call) -> Reply:
        if call.query:
            raise TurnError("a batch takes no query parameters; send each turn to /classify")
        return Reply(await answerer.classify_batch(model.loaded, call))

    async def parse_as_rasa(call: Call) -> Reply:
        if call.query:
            parameters(call.query, "token")
        text, loaded = decode(call.body, rasa.ParseRequest).text, model.loaded
        if shorthand := rasa.read_shorthand(text, loaded.card.acts):
            return Reply(encode(shorthand))
        result, _ = await answerer.classify(loaded, call, lambda _: Request(text))
        arguments = text, result, loaded.card, loaded.classifier.rasa_settings
        if len(text) > rasa.QUICK_CHARACTERS:
            return Reply(encode(await asyncio.to_thread(rasa.parse_of, *arguments)))
        return Reply(encode(rasa.parse_of(*arguments)))

    async def reload(call: Call) -> Reply:
        _check_token(call, token)
        if call.query:
            raise TurnError('/reload takes no query parameters; send {"model": "NAME"} as the body')
        wanted = decode(call.body.strip() or b"{}", ReloadRequest)
        if wanted.rollback and wanted.model is not None:
            raise TurnError("send `model` or `rollback`, not both", field="rollback")
        return Reply(encode(await model.reload(wanted, call.request_id)))

    async def model_card(call: Call) -> Reply:
        return Reply(encode(model.loaded.card))

    async def health(call: Call) -> Reply:
        return Reply(encode(Status("ok")))

    async def readiness(call: Call) -> Reply:
        if stopping():
            raise HTTPError(503, "the service is shutting down; use another replica")
        return Reply(encode(Status("ok")))

    async def scrape(call: Call) -> Reply:
        loaded = model.loaded
        text = await asyncio.to_thread(metrics.render, loaded.classifier.model, loaded.counters)
        return Reply(text, CONTENT_TYPE_PLAIN_0_0_4.encode())

    return {
        "/classify": ("POST", classify),
        "/classify/batch": ("POST", classify_batch),
        "/model/parse": ("POST", parse_as_rasa),
        "/reload": ("POST", reload),
        "/model": ("GET", model_card),
        "/healthz": ("GET", health),
        "/readyz": ("GET", readiness),
        "/metrics": ("GET", scrape),
    }
