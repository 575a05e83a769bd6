"""Reads the turns of a batch, within a limit on all of their text together."""

from collections.abc import Callable
from itertools import chain
from typing import Annotated, TypeVar

from msgspec import Meta, Raw, Struct

from dialact.errors import TooLargeError, TurnError
from dialact.input.intake import expanded_length, turn_of
from dialact.input.request import Request, decode
from dialact.input.turn import Turn
from dialact.service.settings import MAX_BATCH_CHARACTERS, MAX_BATCH_TURNS

S = TypeVar("S")
T = TypeVar("T")


class _RawBatch(Struct, forbid_unknown_fields=True):
    # Each turn is decoded by itself, so that other threads can run in between.
    turns: Annotated[list[Raw], Meta(max_length=MAX_BATCH_TURNS)]


def _characters(request: Request) -> int:
    texts = [arc.word for arcs in request.cnet or () for arc in arcs]
    texts += [entry if isinstance(entry, str) else entry.text for entry in request.nbest or ()]
    texts.append(request.text or "")
    if context := request.context:
        texts += context.system_act or "", context.previous_text or ""
        for entry in chain.from_iterable((context.values or {}).values()):
            texts += [entry] if isinstance(entry, str) else [entry.value, *entry.synonyms]
    return sum(map(expanded_length, texts))


def _at(position: int, work: Callable[[S], T], part: S) -> T:
    try:
        return work(part)
    except TurnError as error:
        field = f"turns[{position}]" + (f".{error.field}" if error.field else "")
        raise type(error)(error.message, field=field) from None


def read_batch(body: bytes) -> list[tuple[Request, Turn]]:
    """All of it is measured before any is normalised, so that a refusal is quick."""
    requests, characters = [], 0
    for position, raw in enumerate(decode(body, _RawBatch).turns):
        requests.append(_at(position, lambda part: decode(part, Request), raw))
        characters += _characters(requests[-1])
        if characters > MAX_BATCH_CHARACTERS:
            advice = f"send at most {MAX_BATCH_CHARACTERS} characters, counted after normalising"
            raise TooLargeError(advice, field="turns")
    return [(each, _at(position, turn_of, each)) for position, each in enumerate(requests)]
