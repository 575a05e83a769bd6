"""A hypothesis with its mentions: the stretches of words that could be values."""

from collections.abc import Sequence

from msgspec import Struct

from dialact.input.tokens import Extent, Words
from dialact.input.turn import Hypothesis
from dialact.slots.capitals import Capitals
from dialact.slots.typed import TypedMatch
from dialact.slots.typed.finder import Unreadable


class Mention(Struct, gc=False):
    """The values that some words could be, judged without the words around them."""

    listed: dict[str, str]  # the listed value in each slot
    typed: dict[str, TypedMatch]  # by type, or by slot for a pattern
    exact: bool = True  # False if the words only sound like the listed values
    nested: bool = False  # whether it lies within a longer typed value
    # Its listed values, if it is part of a longer value: "blue" in "navy blue". They are kept here
    # and not in `listed`, so that they do not count as evidence for the span.
    shadowed: dict[str, str] | None = None
    callers: tuple[str, ...] = ()  # the slots in which the request itself lists it
    capitals: Capitals = ""


Mentions = dict[tuple[int, int], Mention]  # by the start and end of their words


class Sentence(Struct, gc=False):
    """A hypothesis with its mentions."""

    hypothesis: Hypothesis
    words: Words
    mentions: Mentions
    extents: tuple[Extent, ...] | None = None  # of `words` in the text; found when first needed
    unreadable: Sequence[Unreadable] = ()
    # Whether a slot is typed, and the words hold such a value, even in part.
    has_typed: bool = False

    def before_possessive(self, start: int, end: int, slot: str) -> int:
        """The end of a span, less the "'s" of a value that is listed without it."""
        stem = self.mentions.get((start, end - 1))
        return end - bool(stem and slot in stem.listed and self.words[end - 1][0] == "'")

    def extent(self, start: int, end: int) -> Extent:
        if self.extents is None:
            self.extents = self.hypothesis.locate()
        return self.extents[start][0], self.extents[end - 1][1]
