"""Finds the slot values that a turn mentions, and the evidence for each.

Most features are shared by the values of a slot. So what is learned from "thai food"
holds for every food in the ontology, seen in training or not.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from dialact.features.edges import END, START
from dialact.features.hypotheses import word_counts
from dialact.features.network import network_words
from dialact.features.settings import FeatureSettings
from dialact.features.vocabulary import ROOT, Tally, Vocabulary
from dialact.input.tokens import Words
from dialact.input.turn import Bin, Hypothesis, Turn
from dialact.scorers.format1.words import cut_words_of

VALUE_WORDS = "value_words"  # each word crossed with the value: what the recogniser makes of it
_VALUE_PRIOR = "value_prior"
_VALUE_WORDS_DEPTH = 5


class SlotValue(Struct, frozen=True, array_like=True):
    slot: str
    value: str
    synonyms: tuple[str, ...] = ()


class Heard(Struct, gc=False):
    """What a turn holds of one value."""

    in_list: float  # the posterior of the hypotheses that mention it
    in_network: float
    neighbours: dict[tuple[str, str], float]  # posteriors of the words on either side


def _step(posterior: float) -> str:
    """A posterior as one of a few steps: even ones near 1, then one for each factor of e."""
    if posterior > 0.37:
        return ">0.95" if posterior > 0.95 else ">0.7" if posterior > 0.7 else ">0.37"
    return f"<e-{int(-math.log(posterior))}"


class Lexicon:
    """The phrases that stand for each of a list of values."""

    def __init__(self, values: Sequence[SlotValue], settings: FeatureSettings) -> None:
        self.values = values
        self._depth = settings.depth
        parents, tokens = [ROOT], [""]
        nodes: dict[tuple[int, str], int] = {}
        self._values_at: dict[int, list[int]] = {}
        longest = 1
        for index, entry in enumerate(values):
            for phrase in dict.fromkeys(map(cut_words_of, (entry.value, *entry.synonyms))):
                node, longest = ROOT, max(longest, len(phrase))
                for word in phrase:
                    if (node, word) not in nodes:
                        nodes[node, word] = len(parents)
                        parents.append(node)
                        tokens.append(word)
                    node = nodes[node, word]
                self._values_at.setdefault(node, []).append(index)
        self._children = Vocabulary(parents, tokens).children
        self._openers = frozenset(word for node, word in nodes if node == ROOT)
        self._masks = {
            word: f"<{values[self._values_at[node][0]].slot}>"
            for (parent, word), node in nodes.items()
            if parent == ROOT and node in self._values_at
        }
        self._phrase_settings = FeatureSettings((), order=longest, floor=settings.floor)

    def _mentions(self, words: Words) -> Iterator[tuple[int, int, list[int]]]:
        """(start, end, values) of each phrase, longest first and from the left."""
        free = 0
        for start, word in enumerate(words):
            if word not in self._openers or start < free:
                continue
            node, found = ROOT, None
            for end in range(start, len(words)):
                if (child := self._children[node].get(words[end])) is None:
                    break
                if (node := child) in self._values_at:
                    free, found = end + 1, self._values_at[node]
            if found:
                yield start, free, found

    def scan(self, turn: Turn) -> tuple[Turn, dict[int, Heard]]:
        """The turn with its ends marked and `<slot>` for each mention, and the values heard."""
        heard: dict[int, Heard] = {}
        masked: dict[Words, float] = {}
        for hypothesis in turn.hypotheses[: self._depth]:
            words, prob = (START, *hypothesis.words, END), hypothesis.prob
            if prob < self._phrase_settings.floor and masked:
                break
            if not self._openers.isdisjoint(words):
                words = self._mask(words, prob, heard)
            masked[words] = masked.get(words, 0.0) + prob
        hypotheses = tuple([Hypothesis(words, prob) for words, prob in masked.items()])
        return Turn(
            hypotheses, turn.network and self._mask_network(turn, heard), turn.context
        ), heard

    def _mask_network(self, turn: Turn, heard: dict[int, Heard]) -> tuple[Bin, ...]:
        """Only values of one word can be masked, as the others span bins."""
        bins, openers, masks = list(turn.network or ()), self._openers, self._masks
        floor = self._phrase_settings.floor
        opened = {
            position
            for position, bin_ in enumerate(bins)
            for prob, word in bin_.arcs
            if word in openers and prob >= floor
        }
        for position in opened:
            arcs = [(prob, masks.get(word, word)) for prob, word in bins[position].arcs]
            bins[position] = Bin(arcs, bins[position].empty)
        if opened:
            counts: dict[int, float] = {}
            # No phrase starts before the first opening word.
            rest = Turn(turn.hypotheses, (turn.network or ())[min(opened) :])
            network_words(rest, self._phrase_settings, Tally(self._children, ROOT, counts))
            for node, count in counts.items():
                for value in self._values_at.get(node, ()):
                    entry = heard.get(value) or heard.setdefault(value, Heard(0.0, 0.0, {}))
                    entry.in_network = min(entry.in_network + count, 1.0)
        return tuple(bins)

    def _mask(self, words: Words, prob: float, heard: dict[int, Heard]) -> Words:
        masked: list[str] = []
        counted: set[int] = set()
        done = 0
        for start, end, values in self._mentions(words):
            masked += words[done:start]
            masked.append(f"<{self.values[values[0]].slot}>")
            done = end
            for value in values:
                entry = heard.get(value) or heard.setdefault(value, Heard(0.0, 0.0, {}))
                if value not in counted:
                    counted.add(value)
                    entry.in_list += prob
                for neighbour in ("after", masked[-2]), ("before", words[end]):
                    entry.neighbours[neighbour] = entry.neighbours.get(neighbour, 0.0) + prob
        return (*masked, *words[done:])


def value_features(
    turn: Turn, value: SlotValue, heard: Heard, vocabulary: Vocabulary
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The evidence that a value which was heard was meant."""
    counts: dict[int, float] = {}
    tally = Tally(vocabulary.children, ROOT, counts)
    add = tally.add
    add((_VALUE_PRIOR, value.value, value.slot))
    if heard.in_list:
        add(("value_in_list", "at all"))
        add(("value_in_list", "posterior"), heard.in_list)
        add(("value_in_list", turn.kind, _step(heard.in_list)))
    if heard.in_network:
        add(("value_in_network", "at all"))
        add(("value_in_network", "posterior"), heard.in_network)
        add(("value_in_network", "listed" if heard.in_list else "alone", _step(heard.in_network)))
    for (side, word), prob in heard.neighbours.items():
        add(("value_neighbour", side, word), prob)
    for item in turn.context.system_act:
        if item.slot == value.slot:
            relation = "this value" if item.value == value.value else "its slot"
            add(("value_prompted", item.act, relation), max(heard.in_list, heard.in_network))
    if (any_value := tally.below(VALUE_WORDS)) and (this_value := any_value.below(value.value)):
        this_value.add_each(word_counts(turn.hypotheses[:_VALUE_WORDS_DEPTH]))
    nodes = np.fromiter(counts, np.intp, len(counts))
    return nodes, np.sqrt(np.fromiter(counts.values(), np.float64, len(counts)))
