"""Requests that people wrote, from public corpora. Their clauses are not labelled.

Each has one intent, so none of its words is negated, withdrawn or a further request. That keeps the
tagger from finding such things in the many ways of asking that model-written turns lack.
"""

import csv
import json
from collections.abc import Iterator
from pathlib import Path

from dialact.speech.clauses import Function

# CLINC150's intents that are everyday replies. Its `cancel` is neither a reply nor a request.
_REPLIES = {
    "yes": Function.AFFIRM,
    "no": Function.NEGATE,
    "maybe": Function.DOUBT,
    "repeat": Function.REPEAT,
    "greeting": Function.HELLO,
    "thank_you": Function.THANKYOU,
    "goodbye": Function.BYE,
}
_SNIPS_STEP = 3  # its sentences are much alike, so a third of them is enough


def human_sentences(data: Path) -> Iterator[tuple[str, Function | None]]:
    """The training splits of CLINC150, BANKING77 and SNIPS, each reply with its kind."""
    for text, intent in json.loads((data / "clinc150/data_full.json").read_bytes())["train"]:
        if intent != "cancel":
            yield text, _REPLIES.get(intent)
    with (data / "banking77/train.csv").open(encoding="utf-8", newline="") as file:
        yield from ((text, None) for text, _ in list(csv.reader(file))[1:])
    commands = (data / "snips/train/seq.in").read_text(encoding="utf-8").splitlines()
    yield from ((text, None) for text in commands[::_SNIPS_STEP])
