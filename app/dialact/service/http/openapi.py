"""The OpenAPI document: FastAPI's list of routes, with the shapes that msgspec reads and writes."""

from importlib.metadata import version
from typing import Any

import msgspec
from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from dialact.input.recognisers import ENGINES
from dialact.input.request import MAX_SYSTEM_ACT_CHARACTERS, Request
from dialact.result import ModelCard, Result
from dialact.service.messages import Batch, BatchResult, Reloaded, ReloadRequest, Status
from dialact.service.problems import ErrorBody
from dialact.service.settings import BODY_SECONDS, MAX_BODY_BYTES

Json = dict[str, Any]


_SHAPES = (Request, Result, Batch, BatchResult, ReloadRequest, Reloaded, ModelCard, Status)
_ERRORS = {
    401: "The token is missing or wrong.",
    404: "There is no such model.",
    408: f"The body did not arrive within {BODY_SECONDS} seconds.",
    409: "There is no earlier model.",
    413: f"The body is over {MAX_BODY_BYTES} bytes, or a part of it is past its limit.",
    422: "The request, or the model that it names, has a mistake.",
    503: "The service cannot take this now.",
}
_BODY_ERRORS = (408, 413, 422, 503)
_TURN = {
    "nbest": [
        {"text": "cheap thai food", "logprob": -0.2},
        {"text": "cheap type food", "logprob": -1.9},
    ],
    "context": {"system_act": "request(food)"},
}


def _reference(shape: type) -> Json:
    return {"$ref": f"#/components/schemas/{shape.__name__}"}


def _content(schema: Json, media_type: str = "application/json", **extra: Any) -> Json:
    return {"content": {media_type: {"schema": schema, **extra}}}


def _responses(success: Json, *errors: int) -> Json:
    failure = _content(_reference(ErrorBody))
    return {"200": {"description": "Success.", **success}} | {
        str(status): {"description": _ERRORS[status], **failure} for status in errors
    }


def _parameter(name: str, description: str, **schema: Any) -> Json:
    return {"name": name, "in": "query", "description": description, "schema": schema}


def _operations() -> dict[str, Json]:
    recogniser = {"title": "With `asr`: the recogniser's own JSON", "type": ["object", "array"]}
    turn = _content({"anyOf": [_reference(Request), recogniser]}, example=_TURN)
    batch = _content(_reference(Batch), example={"turns": [_TURN, {"text": "thank you goodbye"}]})
    return {
        "/classify": {
            "parameters": [
                _parameter("explain", "Add the evidence.", type="boolean", default=False),
                _parameter("asr", "Whose JSON the body is.", type="string", enum=list(ENGINES)),
                _parameter(
                    "system_act",
                    "With `asr`: what the system said last, such as `request(food)`.",
                    type="string",
                    maxLength=MAX_SYSTEM_ACT_CHARACTERS,
                ),
            ],
            "requestBody": {"required": True, **turn},
            "responses": _responses(_content(_reference(Result)), *_BODY_ERRORS),
        },
        "/classify/batch": {
            "requestBody": {"required": True, **batch},
            "responses": _responses(_content(_reference(BatchResult)), *_BODY_ERRORS),
        },
        "/reload": {
            "security": [{"adminToken": []}],
            "requestBody": _content(_reference(ReloadRequest), example={}),
            "responses": _responses(_content(_reference(Reloaded)), *_ERRORS),
        },
        "/model": {"responses": _responses(_content(_reference(ModelCard)))},
        "/healthz": {"responses": _responses(_content(_reference(Status)))},
        "/readyz": {"responses": _responses(_content(_reference(Status)), 503)},
        "/metrics": {"responses": _responses(_content({"type": "string"}, "text/plain"))},
        "/": {"responses": _responses(_content({"type": "string"}, "text/html"))},
    }


def describe(app: FastAPI) -> Json:
    """Built when it is first asked for, to keep it out of the start-up time."""
    if app.openapi_schema is None:
        document = get_openapi(
            title=app.title,
            version=version("dialact"),
            summary="Dialogue acts, slots and values from speech recogniser output.",
            routes=app.routes,
        )
        operations = _operations()
        for path, methods in document["paths"].items():
            for operation in methods.values():
                operation.update(operations[path])
        _, schemas = msgspec.json.schema_components(
            (*_SHAPES, ErrorBody), ref_template="#/components/schemas/{name}"
        )
        bearer = {"adminToken": {"type": "http", "scheme": "bearer"}}
        document["components"] = {"schemas": schemas, "securitySchemes": bearer}
        app.openapi_schema = document
    return app.openapi_schema
