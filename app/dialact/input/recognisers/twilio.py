"""Twilio: the callback of a `<Gather>`, with speech or with keys pressed."""

from collections.abc import Iterator
from urllib.parse import parse_qsl

from dialact.errors import TooLargeError, TurnError
from dialact.input.recognisers.node import Node
from dialact.input.recognisers.segments import NO_RESULTS, Segment

_MOST_FIELDS = 1_000  # a callback has about 30


def read_form(form: str | bytes) -> dict[str, str]:
    """The fields of a form-encoded callback."""
    try:
        text = form.decode() if isinstance(form, bytes) else form
        fields = parse_qsl(text.strip(), True, errors="strict", max_num_fields=_MOST_FIELDS)
    except UnicodeError:
        raise TurnError("the form is not UTF-8; pass it on as Twilio sent it") from None
    except ValueError:
        raise TooLargeError(f"send a form of at most {_MOST_FIELDS} fields") from None
    return dict(fields)


def segments(message: Node) -> Iterator[Segment]:
    if digits := _field(message, "Digits"):
        yield Segment([(digits.text(), 1.0)])  # keys are not misheard, so they have no confidence
    elif speech := _field(message, "SpeechResult"):
        confidence = _field(message, "Confidence").confidence()
        yield Segment([(speech.text(), 1.0)], confidence=confidence)
    elif message.has("UnstableSpeechResult", "StableSpeechResult"):
        heard = _field(message, "UnstableSpeechResult") or _field(message, "StableSpeechResult")
        yield Segment([(heard.text(""), 1.0)], final=False)
    elif message.has("SpeechResult", "Digits", "CallSid"):
        yield NO_RESULTS  # from `actionOnEmptyResult`
    else:
        raise message.expected("`SpeechResult`, `Digits` or `CallSid`, as a form or as JSON")


def _field(message: Node, name: str) -> Node:
    """A blank field is absent. On the way to JSON, a value may have become a list or a number."""
    field = message[name]
    value = field.value[0] if field.is_list and len(field.value) == 1 else field.value
    if type(value) is int:
        value = str(value)
    return Node(None if value == "" else value, field.path)
