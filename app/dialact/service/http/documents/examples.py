"""An example call for the model that is being served, with the answer that it really gives."""

from typing import Any, NamedTuple

import msgspec

from dialact.acts import NULL
from dialact.classifier import Classifier
from dialact.errors import TurnError
from dialact.input.intake import turn_of
from dialact.input.request import Request, convert

_MOST_TRIED = 10


class Example(NamedTuple):
    request: dict[str, Any]
    result: dict[str, Any]
    text: str


def example_for(classifier: Classifier) -> Example:
    """The first of the model's examples that it accepts, or else the name of one of its acts.

    Training sentences may be private, so a model has only the examples that its recipe gives.
    """
    names = [{"text": act.replace("_", " ")} for act in classifier.acts if act != NULL]
    tried = []
    for request in [*(classifier.card.examples or names)[:_MOST_TRIED], {"text": "hello"}]:
        try:
            result = classifier.classify_turn(turn_of(convert(request, Request)))
        except TurnError:
            continue
        as_json = msgspec.json.decode(msgspec.json.encode(result))
        tried.append(Example(request, as_json, request.get("text") or result.text))
        if result.accepted:
            return tried[-1]
    return tried[0]
