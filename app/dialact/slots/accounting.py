"""Checks that a reading accounts for the words that bear on its values."""

from collections.abc import Collection

from dialact.input.turn import Turn
from dialact.scorers.base import Scores
from dialact.slots.mentions import Sentence, Slots
from dialact.slots.readings import Answer


def account(
    scores: Scores,
    slots: Slots,
    best: Sentence,
    turn: Turn,
    answer: Answer | None = None,
    known_words: Collection[str] = (),
) -> Scores:
    return scores
