"""The span model's weights for each word, summed once when the model is loaded.

A word has about ten features, and each has a weight for every channel and role. Their sum is the
word's *row*. Rows are stored as 16-bit integers, which take half the memory of single-precision
numbers and convert to them far faster than half-precision ones do.
"""

from collections.abc import Sequence
from itertools import pairwise, repeat, zip_longest

import numpy as np
from numpy.typing import NDArray

from dialact.features.edges import END, START
from dialact.features.span_words import CHANNELS, UNKNOWN, Feature
from dialact.features.vocabulary import ROOT
from dialact.features.word_kinds import WordFeatures
from dialact.input.tokens import Words
from dialact.memo import Memo
from dialact.scorers.weights import WeightTable

Rows = NDArray[np.int16]  # (words, channels, roles)

MOST_CELLS = 2**29  # of all rows together, at two bytes each
_LARGEST = np.iinfo(np.int16).max
_HEADROOM = 16  # how many times larger than the largest weight a sum may be
_BLOCK_CELLS = 2**17  # that are worked on at once, which bounds the memory that loading takes
_UNKNOWN_BYTES = 2_000_000  # for the rows of the latest words that training never had


class SpanRows:
    def __init__(
        self,
        table: WeightTable,
        sharing: NDArray[np.float32],
        known_words: Sequence[str],
        features: WordFeatures,
    ) -> None:
        self._describe = features.of
        self._nodes: dict[Feature, int] = {
            (table.tokens[parent], table.tokens[node]): node
            for node, parent in enumerate(table.parents.tolist())
            if parent != ROOT
        }
        self._unknown = self._nodes.get(UNKNOWN, ROOT)
        self._pairs = {path[1]: self._nodes.pop(path) for path in self._paths_of("pair")}
        words = dict.fromkeys([START, END, *known_words])
        weightless = iter(range(len(table.tokens), len(table.tokens) + len(words)))
        self._words = {w: self._nodes.pop(("word", w), ROOT) or next(weightless) for w in words}

        self.step = max(float(abs(table.values).max(initial=0)), 1.0) * _HEADROOM / _LARGEST
        size = max(len(table.tokens), 1 + max(self._words.values()))
        self._rows: Rows = np.zeros((size, len(CHANNELS), sharing.shape[1]), np.int16)
        block = max(_BLOCK_CELLS // table.outputs, 1)
        for start in range(1, len(table.tokens), block):
            nodes = np.arange(start, min(start + block, len(table.tokens)))
            by_role = table.spread(nodes).reshape(-1, len(sharing)) @ (sharing / self.step)
            self._rows[nodes] = by_role.round().reshape(len(nodes), len(CHANNELS), -1)
        # Add the weights of a word's features into the word's row, and the second word's row into
        # each pair's row. A turn then needs only one row for each of its words.
        self._add([[row, *self._features_of(word)] for word, row in self._words.items()], block)
        seconds = (self._words.get(pair.partition(" ")[2], ROOT) for pair in self._pairs)
        self._add([*zip(self._pairs.values(), seconds, strict=True)], block)
        self._unknown_rows = Memo(self._unknown_row, most=_UNKNOWN_BYTES // self._rows[0].nbytes)

    def _paths_of(self, feature_set: str) -> list[Feature]:
        return [path for path in self._nodes if path[0] == feature_set]

    def _features_of(self, word: str) -> list[int]:
        return [*filter(None, map(self._nodes.get, self._describe(word)))]

    def _add(self, groups: Sequence[Sequence[int]], block: int) -> None:
        """Replace the first row of each group by the sum of all of its rows."""
        for start in range(0, len(groups), block):
            places = np.array([*zip_longest(*groups[start : start + block], fillvalue=ROOT)])
            sums = np.add.reduce(self._rows.take(places, 0), 0, np.int32)
            self._rows[places[0]] = sums.clip(-_LARGEST, _LARGEST)

    def _unknown_row(self, word: str) -> Rows:
        rows = self._rows.take([self._unknown, *self._features_of(word)], 0)
        row: Rows = np.add.reduce(rows, 0, np.int16)
        return row

    def knows(self, words: Words) -> bool:
        return all(map(self._words.__contains__, words))

    def of(self, words: Words) -> Rows:
        """A row for the start of the sentence, for each word and for the end."""
        padded = (START, *words, END)
        alone = [*map(self._words.get, padded, repeat(ROOT))]
        paired = map(self._pairs.get, map(" ".join, pairwise(padded)), alone[1:])
        rows = self._rows.take([alone[0], *paired], 0)
        if ROOT in alone:  # whose row is all zeros
            for place, word in enumerate(padded):
                if alone[place] == ROOT:
                    rows[place] += self._unknown_rows[word]
        return rows

    def alone(self, word: str) -> Rows:
        """A word's row, without the weights of any pair that it ends."""
        return self._rows[self._words[word]] if word in self._words else self._unknown_rows[word]
