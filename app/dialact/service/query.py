"""The query parameters of `/classify`."""

from collections.abc import Callable
from functools import partial

from dialact.errors import TurnError
from dialact.recognisers import read_recogniser
from dialact.service.answers import read_request
from dialact.turn import Turn

_PARAMETERS = ("explain", "asr", "system_act")
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}


def read_query(pairs: list[tuple[str, str]]) -> tuple[Callable[[bytes], Turn], bool]:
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
        return partial(read_recogniser, query["asr"], system_act=query.get("system_act")), explain
    if "system_act" in query:
        advice = "this goes with `asr`; otherwise send `context.system_act` in the body"
        raise TurnError(advice, field="system_act")
    return read_request, explain
