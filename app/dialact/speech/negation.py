"""The closed class of words that negate. They back up the tagger, which can miss a negation."""

from msgspec import Struct

from dialact.input.tokens import Words

_REACH = 3  # words


class Negation(Struct, frozen=True, forbid_unknown_fields=True):
    """The word lists are explained in the language's table, such as `speech/en.toml`."""

    negators: frozenset[str]
    excluders: frozenset[str]
    universals: frozenset[str]

    def before(self, words: Words, first: int, position: int) -> int | None:
        """Where the words start, from `first` on, that rule out a value at `position`."""
        for at in range(position - 1, max(position - _REACH, first) - 1, -1):
            if words[at] in self.negators or words[at] in self.excluders:
                return at
            if at and f"{words[at - 1]} {words[at]}" in self.excluders:
                return at - 1
            if words[at] == "but" and not self.universals.isdisjoint(words[max(at - 4, 0) : at]):
                return at
        return None

    def cue_words(self) -> set[str]:
        """A word of each way to negate."""
        return {*self.negators, *(phrase.split()[0] for phrase in self.excluders), "but"}
