"""The OpenAPI document: the endpoints, with the bodies that msgspec reads and writes."""

from importlib.metadata import version
from typing import Any

import msgspec

from dialact.classifier import Classifier
from dialact.input.recognisers import ENGINES
from dialact.input.request import MAX_SYSTEM_ACT_CHARACTERS, Request
from dialact.result import ModelCard, ResolvedRange, Result
from dialact.service.http.documents.examples import Example, example_for
from dialact.service.http.rasa import ParseRequest, RasaParse
from dialact.service.messages import Batch, BatchResult, Reloaded, ReloadRequest, Status
from dialact.service.problems import ErrorBody
from dialact.service.settings import BODY_SECONDS, MAX_BODY_BYTES
from dialact.service.verdicts import ADVICE, VERDICTS

Json = dict[str, Any]

_BODIES = (
    *(Request, Result, ResolvedRange, Batch, BatchResult, ParseRequest, RasaParse),
    *(ReloadRequest, Reloaded, ModelCard, Status, ErrorBody),
)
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


def _reference(body: type) -> Json:
    return {"$ref": f"#/components/schemas/{body.__name__}"}


def _content(schema: Json, media_type: str = "application/json", **extra: Any) -> Json:
    return {"content": {media_type: {"schema": schema, **extra}}}


def _responses(success: Json, *errors: int) -> Json:
    failure = _content(_reference(ErrorBody))
    return {"200": {"description": "Success.", **success}} | {
        str(status): {"description": _ERRORS[status], **failure} for status in errors
    }


def _parameter(name: str, description: str, **schema: Any) -> Json:
    return {"name": name, "in": "query", "description": description, "schema": schema}


def _operation(method: str, name: str, description: str, responses: Json, **rest: Any) -> Json:
    return {
        method: {"operationId": name, "description": description, **rest, "responses": responses}
    }


def _classify(example: Example) -> Json:
    recogniser = {"title": "with `asr`, the recogniser's own JSON", "type": ["object", "array"]}
    turn = _content({"anyOf": [_reference(Request), recogniser]}, example=example.request)
    return _operation(
        "post",
        "classify",
        "Give the dialogue act and items of one turn. Act on them only if `accepted` is true; "
        "otherwise `verdict` says why not. Send `final: false` with a partial transcript. "
        "With `asr=twilio`, the body may be a form.",
        _responses(_content(_reference(Result), example=example.result), *_BODY_ERRORS),
        parameters=[
            _parameter("explain", "Add the evidence.", type="boolean", default=False),
            _parameter("asr", "Whose output the body is.", type="string", enum=list(ENGINES)),
            _parameter(
                "system_act",
                "With `asr`: what the system said last, such as `request(food)`.",
                type="string",
                maxLength=MAX_SYSTEM_ACT_CHARACTERS,
            ),
            _parameter("now", "With `asr`: the caller's time, in ISO 8601.", type="string"),
        ],
        requestBody={"required": True, **turn},
    )


def _paths(example: Example) -> dict[str, Json]:
    batch = _content(_reference(Batch), example={"turns": [example.request]})
    results = _content(_reference(BatchResult), example={"results": [example.result]})
    message = _content(_reference(ParseRequest), example={"text": example.text})
    return {
        "/classify": _classify(example),
        "/classify/batch": _operation(
            "post",
            "classify_batch",
            "Classify many turns with one model. One bad turn fails the whole batch.",
            _responses(results, *_BODY_ERRORS),
            requestBody={"required": True, **batch},
        ),
        "/model/parse": _operation(
            "post",
            "parse_as_rasa",
            "Answer as Rasa's NLU server does, with `nlu_fallback` if the turn is not accepted.",
            _responses(_content(_reference(RasaParse)), *_BODY_ERRORS),
            parameters=[_parameter("token", "Ignored.", type="string")],
            requestBody={"required": True, **message},
        ),
        "/reload": _operation(
            "post",
            "reload",
            "Swap the model. After a 200 every worker has it; after an error nothing has changed.",
            _responses(_content(_reference(Reloaded)), *_ERRORS),
            security=[{"adminToken": []}],
            requestBody=_content(_reference(ReloadRequest), example={}),
        ),
        "/model": _operation(
            "get",
            "model_card",
            "Say what the model can answer, and where it came from.",
            _responses(_content(_reference(ModelCard))),
        ),
        "/healthz": _operation(
            "get",
            "health",
            "Answer as long as the worker runs.",
            _responses(_content(_reference(Status))),
        ),
        "/readyz": _operation(
            "get",
            "readiness",
            "Answer 200 from when the model is loaded until the service is told to stop.",
            _responses(_content(_reference(Status)), 503),
        ),
        "/metrics": _operation(
            "get",
            "prometheus_metrics",
            "Give the totals of all workers, in Prometheus's text format.",
            _responses(_content({"type": "string"}, "text/plain")),
        ),
        "/": _operation(
            "get",
            "page",
            "Try the model in a browser.",
            _responses(_content({"type": "string"}, "text/html")),
        ),
    }


def _verdict_schema() -> Json:
    return {
        "description": "Whether a reading can be acted on, and if not, why.",
        "type": "string",
        "oneOf": [
            {"const": each, "description": f"{ADVICE[each].cause} {ADVICE[each].next_step}"}
            for each in VERDICTS
        ],
    }


def describe(classifier: Classifier, root_path: str) -> Json:
    _, schemas = msgspec.json.schema_components(_BODIES, ref_template="#/components/schemas/{name}")
    schemas["Verdict"] = _verdict_schema()
    for body in ("Result", "Explanation"):
        schemas[body]["properties"]["verdict"] = {"$ref": "#/components/schemas/Verdict"}
    bearer = {"adminToken": {"type": "http", "scheme": "bearer"}}
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "dialact",
            "summary": "Dialogue acts, slots and values from speech recogniser output.",
            "version": version("dialact"),
        },
        "servers": [{"url": root_path or "/"}],
        "paths": _paths(example_for(classifier)),
        "components": {"schemas": schemas, "securitySchemes": bearer},
    }
