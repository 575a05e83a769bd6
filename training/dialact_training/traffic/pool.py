"""A sample of a stream of turns, of bounded size, that favours the frequent and the doubtful."""

import random
import re
from collections.abc import Hashable

import msgspec
from msgspec import Struct

from dialact.classifier import Classifier
from dialact.input.request import Request
from dialact.input.turn import Turn
from dialact.result import Result

MOST_TURNS = 20_000
_MOST_BYTES = 100_000_000
_SLACK = 1.25  # The pool outgrows its limits by this much before it is cut back.
_LEAST_WEIGHT = 0.05  # Sure turns are kept too: they tell how their neighbours should be read.
_REFUSED = 0.8  # the least doubt of a turn that is not accepted
_UNMEASURED = 0.7  # stands in for a probability that a grammar does not give
_NUMBER = re.compile(r"\d+")


class Candidate(Struct):
    """A turn, which stands for all that differ from it only in case, punctuation or numbers."""

    request: bytes  # as JSON, which is many times smaller than the objects
    text: str
    act: str
    reading: Hashable  # its prompt, act and slots, which near-duplicates must share
    probs: dict[str, float]  # of the likeliest acts
    doubt: float  # from 0 to 1
    luck: float  # its random draw, from 0 to 1
    times: int = 1


def _act_probs(result: Result) -> dict[str, float]:
    return {each.act: _UNMEASURED if each.prob is None else each.prob for each in result.ranking}


def _doubt(result: Result, unknown_share: float) -> float:
    """The worst of: a close rival, an unsure reading, new words and a refusal."""
    first, second, *_ = *_act_probs(result).values(), 0.0
    whole = result.parses[0].prob if result.parses else None
    refusal = 0.0 if result.accepted else _REFUSED
    return max(1 - (first - second), 1 - (whole or first), unknown_share, refusal)


def _kind(turn: Turn) -> tuple[str, Hashable]:
    """Its words, and its prompt without the values."""
    words = " ".join(turn.words)
    if sum(map(str.isalpha, turn.words)) > 1:  # a number on its own is all that the turn says
        words = _NUMBER.sub("0", words)
    return words, frozenset((item.act, item.slot) for item in turn.context.system_act)


class Pool:
    """Priority sampling: a turn's chance to stay grows with its count times its doubt.

    One that was dropped starts again when it next comes, so counts can only be too low.
    """

    def __init__(self, classifier: Classifier, most_turns: int = MOST_TURNS) -> None:
        self._classifier = classifier
        self._most_turns = most_turns
        self._held: dict[Hashable, Candidate] = {}
        self._bytes = 0
        self._random = random.Random(0)

    def add(self, request: Request, turn: Turn) -> None:
        if not turn.words:
            return  # there is nothing to label in silence
        if held := self._held.get(kind := _kind(turn)):
            held.times += 1
            return
        result = self._classifier.classify_turn(turn)
        words = result.text.split() or turn.words  # in the model's own spellings
        self._held[kind] = held = Candidate(
            msgspec.json.encode(request),
            " ".join(turn.words),
            result.act,
            (kind[1], result.act, *(item.slot for item in result.items)),
            _act_probs(result),
            _doubt(result, len(self._classifier.unknown_words(words)) / len(words)),
            1 - self._random.random(),
        )
        self._bytes += len(held.request)
        if len(self._held) > _SLACK * self._most_turns or self._bytes > _SLACK * _MOST_BYTES:
            self._cut_back()

    def candidates(self) -> list[Candidate]:
        self._cut_back()
        return list(self._held.values())

    def _cut_back(self) -> None:
        def priority(entry: tuple[Hashable, Candidate]) -> float:
            return entry[1].times * (entry[1].doubt + _LEAST_WEIGHT) / entry[1].luck

        ranked = sorted(self._held.items(), key=priority, reverse=True)[: self._most_turns]
        self._held, self._bytes = {}, 0
        for kind, candidate in ranked:
            if self._bytes > _MOST_BYTES:
                break
            self._held[kind] = candidate
            self._bytes += len(candidate.request)
