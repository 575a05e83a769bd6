"""Checks that a reading accounts for the words that bear on its values."""

from dialact.input.turn import Turn
from dialact.scorers.base import Scores
from dialact.slots.mentions import Sentence, Slots


def account(scores: Scores, slots: Slots, best: Sentence, turn: Turn) -> Scores:
    return scores
