"""The quick test that spares most turns the tagger: does any word hint at more than one request?"""

from collections.abc import Collection, Iterator

from msgspec import Struct

from dialact.input.tokens import Words

FIRST, LAST = "^", "$"  # mark the cue of a turn's first word, and of its last


def cue_names(words: Words) -> list[str]:
    """A word is another cue at the start of a turn, and one more at its end."""
    return [FIRST + words[0], *words[1:], words[-1] + LAST] if words else []


def cue_contexts(words: Words) -> Iterator[str]:
    """For each of `cue_names`, the words by which a bot's own examples can claim it.

    "Don't want to keep it" says nothing of "don't want to cancel", so an infinitive counts too.
    """
    padded = (*words, LAST, LAST, LAST)
    for position in range(len(words)):
        length = 4 if padded[position + 2] == "to" else 2
        yield " ".join(padded[position : position + length])
    yield f"{words[-1]} {LAST}"


class Cues(Struct, frozen=True, forbid_unknown_fields=True):
    """A turn whose cues weigh less than 1 together is taken for a single, whole request."""

    weights: dict[str, float]

    def weigh(self, words: Words) -> float:
        return sum(filter(None, map(self.weights.get, cue_names(words))))

    def weigh_untaught(
        self, words: Words, taught: Collection[str], inside: Collection[int]
    ) -> float:
        """Leaves out the cues in `taught` contexts, and those at positions `inside` a value."""
        positions = (*range(len(words)), len(words) - 1)
        found = zip(cue_names(words), cue_contexts(words), positions, strict=True)
        return sum(
            [
                weight
                for name, context, position in found
                if (weight := self.weights.get(name))
                and context not in taught
                and position not in inside
            ]
        )
