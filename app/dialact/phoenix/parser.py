"""Parses a string of words into frames and slots."""

from collections.abc import Container, Iterable
from itertools import accumulate

from dialact.errors import TooLargeError
from dialact.phoenix.chart import Chart
from dialact.phoenix.grammar import END, START, Grammar
from dialact.phoenix.lattice import Lattice
from dialact.phoenix.network import Network, Normaliser, Rule
from dialact.phoenix.tree import Parse

MAX_PARSES = 10
MAX_WORDS = 1000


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
        self._frames_of: dict[str, list[str]] = {}
        for frame in grammar.frames:
            for net in frame.slots:
                if frame.name not in self._frames_of.setdefault(net, []):
                    self._frames_of[net].append(frame.name)
        self._slots_starting: dict[str, list[Rule]] = {}
        for net in self._frames_of:
            for word in network.rules[net].first_words():
                self._slots_starting.setdefault(word, []).append(network.rules[net])

    def parse(self, words: Iterable[str], *, without: Container[str] = ()) -> list[Parse]:
        """The tied best parses of normalised words, leaving out the frames in `without`."""
        known = (START, *[word for word in words if word in self.words], END)
        if len(known) - 2 > MAX_WORDS:
            raise TooLargeError(f"the input has more than {MAX_WORDS} of the grammar's words")
        frames_of = self._frames_of
        if without:
            frames_of = {
                net: [frame for frame in frames if frame not in without]
                for net, frames in frames_of.items()
            }
        counted = list(accumulate([w not in self._function_words for w in known], initial=0))
        chart, lattice = Chart(known), Lattice()
        for start, word in enumerate(known):
            for rule in self._slots_starting.get(word, ()):
                if rule.net and frames_of[rule.net]:
                    for end, (node,) in chart.matches(rule, start).items():
                        if end > start:
                            lattice.add(node, counted[end] - counted[start])
        parses = [Parse(known, slots) for slots in lattice.best(frames_of)]
        if self._priorities:
            parses.sort(key=lambda parse: self._words_by_priority(parse, counted), reverse=True)
        return parses[:MAX_PARSES]

    def _words_by_priority(self, parse: Parse, counted: list[int]) -> list[int]:
        """The words covered at each priority. Unlisted nets have 0, which comes first."""
        words = [0] * (max(self._priorities.values()) + 1)
        for node in (slot.node for slot in parse.slots):
            words[self._priorities.get(node.net, 0)] += counted[node.end] - counted[node.start]
        return words
