"""Reads a speech recogniser's own JSON as a turn."""

import codecs
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from dialact.errors import TurnError
from dialact.input.intake import turn_of
from dialact.input.recognisers import (
    azure,
    deepgram,
    dstc,
    google,
    transcribe,
    twilio,
    vosk,
    watson,
    whisper,
)
from dialact.input.recognisers.node import ForeignError
from dialact.input.recognisers.segments import join_messages
from dialact.input.request import Request, convert, decode
from dialact.input.turn import Turn

__all__ = ["ENGINES", "Payload", "likely_engine", "read_recogniser", "recogniser_request"]

Payload = bytes | str | Mapping[str, Any] | Sequence[Any]

# Each gives the keys of a request.
_ADAPTERS: dict[str, Callable[[Any], dict[str, Any]]] = {
    "vosk": partial(join_messages, vosk.segments),
    "google": partial(join_messages, google.segments),
    "azure": partial(join_messages, azure.segments),
    "transcribe": partial(join_messages, transcribe.segments),
    "watson": partial(join_messages, watson.segments),
    "deepgram": partial(join_messages, deepgram.segments),
    "whisper": partial(join_messages, whisper.segments),
    "twilio": partial(join_messages, twilio.segments),
    "dstc": dstc.request,
}
ENGINES = tuple(_ADAPTERS)


def read_recogniser(
    engine: str, payload: Payload, system_act: str | None = None, now: str | None = None
) -> Turn:
    """Read one result, or a list of one turn's messages, as JSON text or already parsed."""
    return turn_of(recogniser_request(engine, payload, system_act, now))


def recogniser_request(
    engine: str, payload: Payload, system_act: str | None = None, now: str | None = None
) -> Request:
    """The request that says the same as a recogniser's output."""
    if engine not in _ADAPTERS:
        raise TurnError(
            f"unknown recogniser {engine[:60]!r}; choose from {', '.join(ENGINES)}", field="asr"
        )
    parsed = _parse(engine, payload)
    try:
        request = _ADAPTERS[engine](parsed)
    except ForeignError as error:
        likely = " or ".join(other for other in ENGINES if _reads(other, parsed))
        hint = f"; it reads as {likely}" if likely else ""
        message = f"this is not {engine}'s JSON: {error.message}{hint}"
        raise TurnError(message, field=error.field) from None
    for key, value in ("system_act", system_act), ("now", now):
        if value is not None:
            request.setdefault("context", {})[key] = value
    return convert(request, Request)


def likely_engine(data: bytes) -> str | None:
    """The one engine that can read what was mistaken for a request, if there is exactly one."""
    try:
        parsed = _parse("twilio", data)  # JSON, or else a form
    except TurnError:
        return None
    if not parsed:
        return None  # nothing at all is Google's way to say silence, but far likelier a mistake
    if isinstance(parsed, dict) and (parsed.keys() - {"text"}) & {*Request.__struct_fields__}:
        return None  # it is a request with a mistake
    engines = [engine for engine in ENGINES if _reads(engine, parsed)]
    return engines[0] if len(engines) == 1 else None


def _parse(engine: str, payload: Payload) -> object:
    if isinstance(payload, str):
        payload = payload.removeprefix("\ufeff")
    elif isinstance(payload, bytes):
        payload = payload.removeprefix(codecs.BOM_UTF8)
    else:
        return payload
    if engine == "twilio" and payload.lstrip()[:1] not in ("{", "[", b"{", b"["):
        return twilio.read_form(payload)
    return decode(payload, object)


def _reads(engine: str, parsed: object) -> bool:
    try:
        _ADAPTERS[engine](parsed)
    except TurnError:
        return False
    return True
