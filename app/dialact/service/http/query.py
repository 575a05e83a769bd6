"""The query parameters of `/classify`."""

from functools import partial

from dialact.errors import TurnError
from dialact.input.recognisers import read_recogniser
from dialact.input.turn import Turn
from dialact.service.http.answers import Reader, read_request
from dialact.service.http.bodies import check_values
from dialact.service.settings import MAX_RECOGNISER_VALUES

_PARAMETERS = ("explain", "asr", "system_act")
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}


def _read_engine(engine: str, system_act: str | None, body: bytes) -> Turn:
    check_values(body, MAX_RECOGNISER_VALUES)
    return read_recogniser(engine, body, system_act)


def read_query(pairs: list[tuple[str, str]]) -> tuple[Reader, bool]:
    """How to read the body, and whether to explain the answer."""
    query: dict[str, str] = {}
    for name, value in pairs:
        if name not in _PARAMETERS:
            known = ", ".join(f"`{each}`" for each in _PARAMETERS)
            raise TurnError(f"unknown query parameter; use {known}", field=name[:60])
        if name in query:
            raise TurnError("give this query parameter once", field=name)
        query[name] = value
    explain = _TRUTHS.get(query.get("explain", "false").lower())
    if explain is None:
        raise TurnError("expected `true` or `false`", field="explain")
    if "asr" in query:
        return partial(_read_engine, query["asr"], query.get("system_act")), explain
    if "system_act" in query:
        advice = "this goes with `asr`; otherwise send `context.system_act` in the body"
        raise TurnError(advice, field="system_act")
    return read_request, explain
