"""The fields and limits of a request, and the errors of one that does not fit them."""

import re
import sys
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from dialact.errors import TooLargeError, TurnError

MAX_TEXT_CHARACTERS = 20_000
MAX_HYPOTHESES = 1_000
MAX_NBEST_CHARACTERS = 200_000
MAX_BINS = 10_000
MAX_ARCS = 50_000
MAX_WORD_CHARACTERS = 100
MAX_SYSTEM_ACT_CHARACTERS = 4_000
MAX_CALLER_PHRASES = 10_000  # values and their synonyms, in all slots together
MAX_PHRASE_CHARACTERS = 200

T = TypeVar("T")

# Bounds also turn away NaN and infinity, which Python callers can pass.
_Finite = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
_NonNegative = Annotated[float, Meta(ge=0, le=sys.float_info.max)]
_Text = Annotated[str, Meta(max_length=MAX_TEXT_CHARACTERS)]
_Phrase = Annotated[str, Meta(min_length=1, max_length=MAX_PHRASE_CHARACTERS)]


class ScoredText(Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """A hypothesis with `prob` or `logprob` (natural). Scores need not be normalised."""

    text: _Text
    prob: _NonNegative | None = None
    logprob: _Finite | None = None


class ScoredWord(Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """An arc of a confusion network, with its posterior as `prob` or `logprob` (natural)."""

    word: Annotated[str, Meta(max_length=MAX_WORD_CHARACTERS)]
    prob: _NonNegative | None = None
    logprob: _Finite | None = None


class CallerValue(Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """A value for this turn alone, with other ways to say it."""

    value: _Phrase
    synonyms: list[_Phrase] = []


_CallerValues = Annotated[list[_Phrase | CallerValue], Meta(max_length=MAX_CALLER_PHRASES)]


class RequestContext(Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """What came before the turn. Times are in seconds, and `pause` is negative in overlap."""

    system_act: Annotated[str, Meta(max_length=MAX_SYSTEM_ACT_CHARACTERS)] | None = None
    previous_text: _Text | None = None
    speaker_changed: bool | None = None
    duration: _NonNegative | None = None
    pause: _Finite | None = None
    now: Annotated[str, Meta(max_length=MAX_WORD_CHARACTERS)] | None = None  # ISO 8601
    values: dict[str, _CallerValues] | None = None  # by slot


class Request(Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """One turn: `text` or `nbest`, or `cnet`, or one of the first two with `cnet`."""

    text: _Text | None = None
    nbest: Annotated[list[_Text | ScoredText], Meta(max_length=MAX_HYPOTHESES)] | None = None
    cnet: Annotated[list[list[ScoredWord]], Meta(max_length=MAX_BINS)] | None = None
    context: RequestContext | None = None
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None
    final: bool = True  # False for a partial transcript, which is never accepted


class LabelledSpan(Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """Where a value stands in `text`. `act` defaults to the line's, and `value` to the words."""

    slot: Annotated[str, Meta(min_length=1)]
    start: Annotated[int, Meta(ge=0)]
    end: Annotated[int, Meta(ge=1)]
    act: str | None = None
    value: str | int | float | None = None


class LabelledRequest(Request, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """A line of a training file."""

    act: str | None = None
    semantics: str | None = None
    group: str | int | None = None
    spans: list[LabelledSpan] | None = None


_COMPLAINT = re.compile(r"(.*?)(?: - at `(?:key` in `)?\$\.?([^`]*)`)?", re.DOTALL)
_UNKNOWN_KEY = re.compile(r"Object contains unknown field `(.*)`", re.DOTALL)
_OBJECTS: dict[str, type[Struct]] = {
    "nbest": ScoredText,
    "cnet": ScoredWord,
    "context": RequestContext,
    "context.values": CallerValue,
    "spans": LabelledSpan,
}


def _explain(error: msgspec.ValidationError, schema: type) -> TurnError:
    complaint = _COMPLAINT.fullmatch(str(error))
    assert complaint is not None  # the pattern matches every string
    message, field = complaint[1], complaint[2] or ""
    if unknown := _UNKNOWN_KEY.fullmatch(message):
        key = unknown[1][:60]
        owner = _OBJECTS.get(field.partition("[")[0], schema)
        known = ", ".join(f"`{each.name}`" for each in msgspec.structs.fields(owner))
        message = f"unknown key `{key}`; the keys here are {known}"
        return TurnError(message, field=f"{field}.{key}" if field else key)
    if "e+308" in message:
        message = "expected a finite number"
    kind = TooLargeError if " of length <= " in message else TurnError
    return kind(message[0].lower() + message[1:], field=field or None)


def decode(data: bytes | str | msgspec.Raw, schema: type[T]) -> T:
    """Read JSON as `schema`, or raise a `TurnError` that names the field."""
    try:
        return msgspec.json.decode(data, type=schema)
    except msgspec.ValidationError as error:
        raise _explain(error, schema) from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise TurnError(
            f"{error}; send UTF-8 JSON, with finite numbers and no lone surrogates"
        ) from None
    except RecursionError:
        raise TooLargeError("the JSON is nested too deeply") from None


def convert(data: Any, schema: type[T]) -> T:
    """Read Python's dicts and lists as `schema`, or raise a `TurnError` that names the field."""
    try:
        return msgspec.convert(data, schema)
    except msgspec.ValidationError as error:
        raise _explain(error, schema) from None
    except UnicodeError:
        raise TurnError("a key has a lone surrogate") from None
