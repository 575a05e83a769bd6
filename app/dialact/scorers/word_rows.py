"""The fast way to score plain counts of words, word pairs and characters.

Such counts add up word by word, so all that a word contributes is summed once and remembered.
A turn then costs two look-ups a word, and one product.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dialact.features import ROOT, FeatureSettings
from dialact.features.edges import END, START
from dialact.features.vocabulary import Children, Tally
from dialact.features.word_parts import add_characters
from dialact.input.tokens import Words
from dialact.input.turn import Hypothesis
from dialact.memo import Memo
from dialact.scorers.vectors import WordVectors
from dialact.scorers.weights import WeightTable

SETS = ("bounded_words", "characters")
MOST_WORDS = 400  # in all of a turn's hypotheses, which bounds the rows that are held at once

_MEMO_BYTES = 12 * 2**20  # for words, and as much again for pairs
_MOST_REMEMBERED = 20_000
_ONES = np.ones(2 * MOST_WORDS + 3, np.float32)
_SINGLE = np.dtype(np.float32)
_NO_PAIRS: dict[str, int] = {}


def adds_up(features: FeatureSettings) -> bool:
    """Whether `WordRows` gives what `extract` would, for `SETS`."""
    return (features.scaling, features.order, features.weighting) == ("count", 2, "posterior")


class WordRows:
    """Rows are kept as bytes, since joining those is several times faster than stacking arrays.

    A row has the word's weight for each output, followed by its `WordVectors.position`. One matrix
    product then sums both over the turn.
    """

    def __init__(self, table: WeightTable, sets: Sequence[str], vectors: WordVectors | None):
        self._table, self._vectors = table, vectors
        self._nowhere = vectors.position("").tobytes() if vectors else b""
        self._width = table.outputs + len(self._nowhere) // _SINGLE.itemsize
        self._children = table.vocabulary.children
        self._first, self._characters = (
            self._children[ROOT].get(name) if name in sets else None for name in SETS
        )
        most = min(_MEMO_BYTES // (_SINGLE.itemsize * self._width), _MOST_REMEMBERED)
        self._words = Memo(self._sum_word, most=most)
        self._pairs = Memo[int, bytes](
            lambda node: table.row(node).tobytes() + self._nowhere, most=most
        )

    def _sum_word(self, word: str) -> tuple[bytes, Children]:
        """A word's row, and the nodes of the pairs that it starts."""
        counts: dict[int, float] = {}
        node = None if self._first is None else self._children[self._first].get(word)
        if node is not None:
            counts[node] = 1.0
        is_word = word not in (START, END)
        if is_word and self._characters is not None:
            add_characters(word, 1.0, Tally(self._children, self._characters, counts))
        row = self._table.sums(np.fromiter(counts, np.intp), np.fromiter(counts.values(), float))
        if is_word and self._vectors and (meaning := self._vectors.row(word)) is not None:
            row += meaning
        position = self._vectors.position(word).tobytes() if self._vectors else b""
        return row.astype(
            np.float32
        ).tobytes() + position, _NO_PAIRS if node is None else self._children[node]

    def _rows(self, words: Words) -> list[bytes]:
        known, pairs = self._words, self._pairs
        rows = []
        following: Children = _NO_PAIRS
        for word in (START, *words, END):
            if (pair := following.get(word)) is not None:
                rows.append(pairs[pair])
            row, following = known[word]
            rows.append(row)
        return rows

    def sums(self, hypotheses: Sequence[Hypothesis]) -> NDArray[np.float32]:
        """Each column's sum over the hypotheses, each counted by its probability."""
        if len(hypotheses) == 1 and hypotheses[0].prob == 1:
            rows = self._rows(hypotheses[0].words)
            counts = _ONES[: len(rows)]
        else:
            merged: dict[bytes, float] = {}
            for hypothesis in hypotheses:
                prob = hypothesis.prob
                for row in self._rows(hypothesis.words):
                    merged[row] = merged.get(row, 0.0) + prob
            rows, counts = list(merged), np.fromiter(merged.values(), np.float32)
        block: NDArray[np.float32]
        block = np.ndarray((len(rows), self._width), _SINGLE, b"".join(rows))
        sums: NDArray[np.float32] = counts.dot(block)
        return sums
