"""A quick test that lets most turns skip the clause tagger.

A cue is a word such as "sorry" or "because", which hints that a turn is not one plain request.
"""

from collections.abc import Collection, Iterator

from msgspec import Struct

from dialact.input.tokens import Words

FIRST, LAST = "^", "$"  # mark the cue of a turn's first word, and of its last


def cue_names(words: Words) -> list[str]:
    """The cues to look up. The first and last words are marked, as they weigh differently there."""
    return [FIRST + words[0], *words[1:], words[-1] + LAST] if words else []


def cue_context(words: Words, position: int, weight: float) -> str:
    """The cue and the word after it. If a bot's own examples have this phrase, the cue is ignored.

    A cue of weight 1 or more needs a longer phrase. An example with "won't be there" must not hide
    the cue in "won't be late", nor "don't want to keep it" that in "don't want to cancel".
    """
    if position == len(words):
        return " ".join(words[-2:]) + LAST
    length = 2 if weight < 1 else 3 + (words[position + 2 : position + 3] == ("to",))
    return " ".join(words[position : position + length])


class Cues(Struct, frozen=True, forbid_unknown_fields=True):
    """A turn whose cues weigh less than 1 together is taken for a single, whole request."""

    weights: dict[str, float]

    def weigh(self, words: Words) -> float:
        return sum(filter(None, map(self.weights.get, cue_names(words))))

    def contexts(self, words: Words) -> Iterator[tuple[int, float, str]]:
        """The position, weight and context of each cue."""
        for position, weight in enumerate(map(self.weights.get, cue_names(words))):
            if weight:
                yield min(position, len(words) - 1), weight, cue_context(words, position, weight)

    def weigh_untaught(
        self, words: Words, taught: Collection[str], inside: Collection[int]
    ) -> float:
        """Leaves out the cues in `taught` contexts, and those at positions `inside` a value."""
        found = self.contexts(words)
        return sum(
            [weight for at, weight, context in found if context not in taught and at not in inside]
        )
