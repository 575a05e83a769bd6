"""The query parameters of the endpoints, and those of `/classify` in particular."""

from functools import partial
from urllib.parse import parse_qsl

from dialact.errors import TurnError
from dialact.input.recognisers import likely_engine, recogniser_request
from dialact.input.request import Request, decode
from dialact.service.http.answers import Reader
from dialact.service.http.bodies import check_values, count_values
from dialact.service.settings import MAX_RECOGNISER_VALUES

_CONTEXT = ("system_act", "now")
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}


def parameters(query: bytes, *known: str) -> dict[str, str]:
    given: dict[str, str] = {}
    for name, value in parse_qsl(query.decode(errors="replace"), keep_blank_values=True):
        if name not in known:
            choices = ", ".join(f"`{each}`" for each in known)
            raise TurnError(f"unknown query parameter; use {choices}", field=name[:60])
        if name in given:
            raise TurnError("give this query parameter once", field=name)
        given[name] = value
    return given


def _read_request(body: bytes) -> Request:
    try:
        return decode(body, Request)
    except TurnError:
        if count_values(body) <= MAX_RECOGNISER_VALUES and (engine := likely_engine(body)):
            advice = f"this body is a recogniser's own output; send it with `asr={engine}`"
            raise TurnError(advice, field="asr") from None
        raise


def _read_engine(engine: str, system_act: str | None, now: str | None, body: bytes) -> Request:
    check_values(body, MAX_RECOGNISER_VALUES)
    return recogniser_request(engine, body, system_act, now)


def read_query(query: bytes) -> tuple[Reader, bool]:
    """How to read the body of `/classify`, and whether to explain the answer."""
    if not query:
        return _read_request, False
    given = parameters(query, "explain", "asr", *_CONTEXT)
    explain = _TRUTHS.get(given.get("explain", "false").lower())
    if explain is None:
        raise TurnError("expected `true` or `false`", field="explain")
    if "asr" in given:
        read = partial(_read_engine, given["asr"], given.get("system_act"), given.get("now"))
        return read, explain
    for name in _CONTEXT:
        if name in given:
            advice = f"this goes with `asr`; otherwise send `context.{name}` in the body"
            raise TurnError(advice, field=name)
    return _read_request, explain
