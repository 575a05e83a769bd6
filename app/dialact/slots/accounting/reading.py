"""A reading as the checks see it: the best hypothesis, and the words that each value takes up."""

from collections.abc import Container

from msgspec import Struct

from dialact.acts import Item
from dialact.result import Resolved
from dialact.slots.mentions import Slots
from dialact.slots.sentence import Sentence
from dialact.slots.typed import TypedMatch

UNITS = ("unit", "stretch", "currency", "cent")  # classes of the grammar's words


class Value(Struct, gc=False):
    item: Item
    slot: str
    start: int
    end: int
    match: TypedMatch | None  # None unless its slot is typed
    resolved: Resolved | None


class Reading(Struct, gc=False):
    act: str
    values: list[Value]  # in spoken order
    sentence: Sentence
    prompted: list[str | None]  # the slots that the system has just named, in lower case
    known_words: Container[str]
    elsewhere: list[str] = []  # the slots whose values only a rival hypothesis has

    def value_at(self, place: int) -> Value | None:
        for value in self.values:
            if value.start <= place < value.end:
                return value
        return None


class Objection(Struct, frozen=True, gc=False):
    """Words that a reading does not account for."""

    kind: str  # all objections of a kind are waived if one of the bot's own examples meets one
    slot: str | None
    start: int
    end: int


def is_a_value(place: int, reading: Reading, slots: Slots) -> bool:
    """Whether a word that could be something else is a value, as "Max" is in "pay Max $20".

    Any words can pass for free text, so those of a longer or a second text are not taken on trust.
    """
    value = reading.value_at(place)
    if value is None or slots.kinds[value.slot] != "text":
        return value is not None
    return value.end - value.start == sum(v.slot == value.slot for v in reading.values) == 1


def two_values(slot: str) -> str:
    """The kind of an objection to a second value of a slot."""
    return f"{slot}: two values"
