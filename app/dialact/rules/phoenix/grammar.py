"""A grammar as its files state it."""

from collections.abc import Iterator, Mapping
from typing import Literal

import msgspec

START = "<s>"
END = "</s>"


class Token(msgspec.Struct, frozen=True):
    """One element of a pattern. For a macro, `name` is its key in `Grammar.macros`."""

    kind: Literal["word", "net", "macro"]
    name: str
    optional: bool = False
    repeats: bool = False


Pattern = tuple[Token, ...]


class Frame(msgspec.Struct, frozen=True):
    """A named set of nets, which are its slots. `place` is its file and line."""

    name: str
    slots: tuple[str, ...]
    place: str
    olympus: bool  # Declared with `FUNCTION:`.


class Grammar(msgspec.Struct, frozen=True):
    """Frames and nets, with every reference checked.

    `macros` holds only those in use. `warnings` are the mistakes that the C compiler lets
    pass, each with its file and line.
    """

    frames: tuple[Frame, ...]
    nets: Mapping[str, tuple[Pattern, ...]]
    macros: Mapping[str, tuple[Pattern, ...]]
    function_words: frozenset[str]
    priorities: Mapping[str, int]
    warnings: tuple[str, ...]

    def leaf_concepts(self) -> frozenset[str]:
        """The concepts that can reach no other concept: those that have a value."""
        callers: dict[str, list[str]] = {}
        for name, token in self._references():
            callers.setdefault(token.name, []).append(name)
        concepts = [name for name in self.nets if is_concept(name)]
        above_a_concept: set[str] = set()
        pending = concepts.copy()
        while pending:
            fresh = set(callers.get(pending.pop(), ())) - above_a_concept
            above_a_concept |= fresh
            pending += fresh
        return frozenset(concepts) - above_a_concept

    def _references(self) -> Iterator[tuple[str, Token]]:
        for name, patterns in {**self.nets, **self.macros}.items():
            for pattern in patterns:
                yield from ((name, token) for token in pattern if token.kind != "word")


def is_concept(net: str) -> bool:
    """Whether a net shows in the extracted form."""
    return net[0].isupper()
