"""Parses a string of words into frames and slots."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from dialact.errors import TooLargeError
from dialact.rules.phoenix.budget import Budget
from dialact.rules.phoenix.chart import Chart
from dialact.rules.phoenix.grammar import END, START, Grammar
from dialact.rules.phoenix.lattice import Lattice
from dialact.rules.phoenix.network import Network, Normaliser, Rule
from dialact.rules.phoenix.tree import Parse

MAX_PARSES = 10
MAX_WORDS = 1000
MAX_STEPS = 2_000_000


class _Slots(NamedTuple):
    frames_of: dict[str, list[str]]
    starting_with: dict[str, list[Rule]]


class Parser:
    """A compiled grammar, which threads can share.

    `normalise` turns a word of the grammar into the words that it is in the input.
    """

    def __init__(
        self, grammar: Grammar, normalise: Normaliser = lambda word: [word.lower()]
    ) -> None:
        network = Network(grammar, normalise)
        self.words = network.words
        self._function_words = {
            word for listed in grammar.function_words for word in normalise(listed)
        }
        self._priorities = grammar.priorities
        self._frames = grammar.frames
        self._rules = network.rules
        self._slots_without = lru_cache(maxsize=32)(self._index_slots)

    def _index_slots(self, without: frozenset[str]) -> _Slots:
        slots = _Slots({}, {})
        for frame in self._frames:
            for net in frame.slots if frame.name not in without else ():
                if frame.name not in slots.frames_of.setdefault(net, []):
                    slots.frames_of[net].append(frame.name)
        for net in slots.frames_of:
            for word in self._rules[net].first_words():
                slots.starting_with.setdefault(word, []).append(self._rules[net])
        return slots

    def parse(
        self,
        words: Iterable[str],
        *,
        without: frozenset[str] = frozenset(),
        budget: Budget | None = None,
    ) -> list[Parse]:
        """The tied best parses of normalised words, leaving out the frames in `without`."""
        known = (START, *filter(self.words.__contains__, words), END)
        if len(known) - 2 > MAX_WORDS:
            raise TooLargeError(f"the input has more than {MAX_WORDS} of the grammar's words")
        frames_of, starting_with = self._slots_without(without)
        counted = list(accumulate([w not in self._function_words for w in known], initial=0))
        budget = budget or Budget(MAX_STEPS)
        chart, lattice = Chart(known, budget), Lattice()
        for start, word in enumerate(known):
            if word in starting_with:
                for node in chart.matches(starting_with[word], start):
                    lattice.add(node, counted[node.end] - counted[start])
        parses = []
        for slots in lattice.best(frames_of, budget):
            budget.spend(len(slots))
            parses.append(Parse(known, slots))
        if self._priorities:
            parses.sort(key=lambda parse: self._words_by_priority(parse, counted), reverse=True)
        return parses[:MAX_PARSES]

    def _words_by_priority(self, parse: Parse, counted: list[int]) -> list[int]:
        """The words covered at each priority. Unlisted nets have 0, which comes first."""
        words = [0] * (max(self._priorities.values()) + 1)
        for node in (slot.node for slot in parse.slots):
            words[self._priorities.get(node.net, 0)] += counted[node.end] - counted[node.start]
        return words
