"""Twilio: the callback of a `<Gather>`, with speech or with keys pressed."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl

from dialact.errors import TooLargeError, TurnError
from dialact.input.recognisers.node import Node
from dialact.input.recognisers.segments import NO_RESULTS, Segment

_MOST_FIELDS = 1_000  # a callback has about 30
_KEYS = re.compile(r"[0-9A-D*#]+")
# Normalisation drops symbols, so these keys are spelled out. They stay joined to their digits,
# which must not be read as a number: "*1" is not 1. "pound" would make them an amount of money.
_KEY_NAMES = str.maketrans({"*": "star", "#": "hash"})
# Every voice callback has a `CallSid`. Each of these fields shows that it is not a `<Gather>`'s.
_OTHER_CALLBACKS = {
    "CallbackSource": "a call's status",
    "RecordingSid": "a recording",
    "RecordingUrl": "a recording",
    "TranscriptionSid": "a transcription",
    "DialCallStatus": "a `<Dial>`",
    "QueueResult": "an `<Enqueue>`",
    "ConferenceSid": "a conference",
    "StreamSid": "a `<Stream>`",
    "ErrorCode": "an error",
}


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
    digits, speech = _field(message, "Digits"), _field(message, "SpeechResult")
    if not speech:  # only a `<Gather>` sends speech, but a `<Record>` also sends `Digits`
        _refuse_other_callbacks(message)
    if digits:
        if not _KEYS.fullmatch(digits.text()):
            raise digits.refusal(f"expected keys of a telephone, not {digits.quoted()}")
        # Keys are not misheard, so they have no confidence.
        yield Segment([(digits.text().translate(_KEY_NAMES), 1.0)])
    elif speech:
        confidence = _field(message, "Confidence").confidence()
        yield Segment([(speech.text(), 1.0)], confidence=confidence)
    elif message.has("UnstableSpeechResult", "StableSpeechResult"):
        yield Segment([(_partial_transcript(message), 1.0)], final=False)
    elif not message.has("SpeechResult", "Digits", "CallSid"):
        raise message.expected("`SpeechResult`, `Digits` or `CallSid`, as a form or as JSON")
    elif (status := _field(message, "CallStatus")).text("in-progress") != "in-progress":
        raise status.refusal(f"the call is {status.quoted()}, so this is no turn of a `<Gather>`")
    else:
        yield NO_RESULTS  # from `actionOnEmptyResult`


def _refuse_other_callbacks(message: Node) -> None:
    for name, subject in _OTHER_CALLBACKS.items():
        if field := _field(message, name):
            raise field.refusal(f"this callback is about {subject}; send those of a `<Gather>`")


def _partial_transcript(message: Node) -> str:
    """The stable words and then the unstable ones, unless those repeat them."""
    stable = _field(message, "StableSpeechResult").text("").strip()
    unstable = _field(message, "UnstableSpeechResult").text("").strip()
    return unstable if unstable.startswith(stable) else f"{stable} {unstable}".strip()


def _field(message: Node, name: str) -> Node:
    """A blank field is absent. On the way to JSON, a value may have become a list or a number."""
    field = message[name]
    value = field.value[0] if field.is_list and len(field.value) == 1 else field.value
    if type(value) is int:
        value = str(value)
    return Node(None if value == "" else value, field.path)
