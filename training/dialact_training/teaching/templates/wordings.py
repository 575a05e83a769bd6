"""The wordings that a template stands for. hassil reads the syntax."""

import math
import random
import re
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import hassil
from hassil.expression import Expression
from hassil.parser import ParseError

from dialact.errors import DataError

T = TypeVar("T")

MAX_CHARACTERS = 20_000  # of one template or rule; hassil's time is quadratic in them
MAX_PIECES = 500  # words, gaps and placeholders in one wording
MAX_DEPTH = 40  # of brackets and rules within each other
_MANY = 1e9
_SYNTAX = re.compile(r"\\.|([][(){}<>|;])")
_CLOSER = dict(zip("([{<", ")]}>", strict=True))


class Placeholder(NamedTuple):
    """`{food}`, or `{city:to}`, which is named `to` and draws on the values of `city`."""

    name: str
    source: str


Wording = tuple[str | Placeholder, ...]


class Extent(NamedTuple):
    """What a template can give."""

    wordings: float
    longest: int
    placeholders: frozenset[Placeholder] = frozenset()


class Dealer:
    """Chooses as if from shuffled decks, so that every option comes up before any does twice."""

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self._decks: dict[Hashable, list[int]] = {}

    def deal(self, deck: Hashable, options: Sequence[T]) -> T:
        if not self._decks.get(deck):
            self._decks[deck] = self.chance.sample(range(len(options)), len(options))
        return options[self._decks[deck].pop()]


def _check_brackets(text: str) -> None:
    """hassil fails on these mistakes too, but does not say where they are."""
    opened: list[re.Match[str]] = []
    separators: dict[int, str] = {}  # of each group, by where it opens
    for bracket in (each for each in _SYNTAX.finditer(text) if each[1]):
        place = f"at character {bracket.start() + 1}"
        if bracket[1] in "|;":
            if separators.setdefault(opened[-1].end() if opened else 0, bracket[1]) != bracket[1]:
                raise DataError(
                    f"`|` and `;` meet in one group {place}; add brackets, as in ((a|b);c)"
                )
        elif bracket[1] in _CLOSER:
            opened.append(bracket)
            if len(opened) > MAX_DEPTH:
                raise DataError(f"brackets are nested more than {MAX_DEPTH} deep {place}")
        elif not opened or _CLOSER[opened[-1][1]] != bracket[1]:
            raise DataError(f"the `{bracket[1]}` {place} closes nothing; as text, put `\\` first")
        else:
            within = text[opened.pop().end() : bracket.start()]
            if not (within if bracket[1] in ")]" else within.strip()):  # `[ ]` is an optional space
                raise DataError(f"the brackets that close {place} are empty")
    if opened:
        raise DataError(f"the `{opened[-1][1]}` at character {opened[-1].end()} is not closed")


def parse(text: str) -> Expression:
    if len(text) > MAX_CHARACTERS:
        raise DataError(f"it has more than {MAX_CHARACTERS:,} characters; split it into rules")
    if not text.strip():
        raise DataError("it has no words")
    _check_brackets(text)
    try:
        return hassil.parse_sentence(text).expression
    except ParseError:
        raise DataError("cannot read it; check its `|`, `;` and `\\`") from None


class Wordings:
    """Measures and draws from templates that share the same expansion rules."""

    def __init__(self, rules: Mapping[str, str], dealer: Dealer) -> None:
        self._dealer = dealer
        self._rules: dict[str, Expression] = {}
        self._extents: dict[str, Extent] = {}
        for name, text in rules.items():
            try:
                self._rules[name] = parse(text)
            except DataError as error:
                raise DataError(f"expansion rule <{name}>: {error}") from None

    def measure(self, node: Expression, within: tuple[str, ...] = ()) -> Extent:
        """Also checks that every rule is defined, and that every wording ends soon enough."""
        if len(within) > 4 * MAX_DEPTH:
            raise DataError("its rules and brackets are nested too deeply")
        if isinstance(node, hassil.ListReference):
            return Extent(1, 1, frozenset({_placeholder(node)}))
        if isinstance(node, hassil.RuleReference):
            return self._measure_rule(node.rule_name.strip(), within)
        if not isinstance(node, hassil.Group):
            return Extent(1, 1)
        parts = [self.measure(item, (*within, "")) for item in node.items]
        counts, lengths = [part.wordings for part in parts], [part.longest for part in parts]
        one_of = isinstance(node, hassil.Alternative)
        longest = max(lengths) if one_of else sum(lengths)
        if longest > MAX_PIECES:
            raise DataError(
                f"it can give a sentence that is too long, past {MAX_PIECES // 2} words"
            )
        return Extent(
            min(sum(counts) if one_of else math.prod(counts), _MANY),
            longest,
            frozenset().union(*(part.placeholders for part in parts)),
        )

    def _measure_rule(self, name: str, within: tuple[str, ...]) -> Extent:
        if name not in self._rules:
            raise DataError(f"<{name}> is not in `expansion_rules`")
        if name in within:
            raise DataError(f"the expansion rule <{name}> uses itself")
        if name not in self._extents:
            self._extents[name] = self.measure(self._rules[name], (*within, name))
        return self._extents[name]

    def draw(self, node: Expression) -> Wording:
        """One wording of a template that has been measured."""
        pieces: list[str | Placeholder] = []
        pending = [node]
        while pending:
            match node := pending.pop():
                case hassil.TextChunk():
                    pieces.append(node.original_text)
                case hassil.ListReference():
                    pieces.append(_placeholder(node))
                case hassil.RuleReference():
                    pending.append(self._rules[node.rule_name.strip()])
                case hassil.Alternative():
                    pending.append(self._dealer.deal(id(node), node.items))
                case hassil.Permutation():
                    pending += self._dealer.chance.sample(node.items, len(node.items))
                case hassil.Group():
                    pending += reversed(node.items)
        return tuple(pieces)


def _placeholder(reference: hassil.ListReference) -> Placeholder:
    return Placeholder(reference.slot_name.strip(), reference.list_name.strip())
