"""The closed class of words that negate. They back up the tagger, which can miss a negation."""

from functools import cached_property

from msgspec import Struct

from dialact.input.tokens import Words

_REACH = 3  # words


class Negation(Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    """The word lists are explained in the language's table, such as `speech/en.toml`."""

    negators: frozenset[str]
    excluders: frozenset[str]
    universals: frozenset[str]

    def excludes(self, words: Words, at: int) -> bool:
        """Whether a phrase starts at that word which rules out what comes next."""
        if words[at] == "but":
            return not self.universals.isdisjoint(words[max(at - _REACH - 1, 0) : at])
        return words[at] in self.excluders or " ".join(words[at : at + 2]) in self.excluders

    def before(self, words: Words, first: int, position: int) -> int | None:
        """Where the words start, from `first` on, that may negate a value at `position`."""
        near = range(position - 1, max(position - _REACH - 1, first - 1), -1)
        return next(
            (at for at in near if words[at] in self.negators or self.excludes(words, at)), None
        )

    @cached_property
    def openers(self) -> frozenset[str]:
        """The first word of each way to negate."""
        return self.negators.union(["but"], [phrase.split()[0] for phrase in self.excluders])
