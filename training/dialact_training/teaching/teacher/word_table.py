"""Word vectors whose sum stands in for a sentence's vector, at a tiny part of the cost."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dialact.features.word_parts import find_stem
from dialact.input.tokens import Words
from dialact.memo import Memo

Vectors = NDArray[np.float32]

SIZE = 256  # dimensions, at most
_HALF_WEIGHT = 100  # The word of this rank counts half, as the commonest words say least.


def unit_rows(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)


def principal_axes(vectors: Vectors, count: int) -> Vectors:
    """(size, count), the one with the most variance first."""
    return np.asarray(np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, :count], np.float32)


def rank_weights(count: int) -> Vectors:
    """A first guess at how much each word of a list says, if the commonest come first."""
    ranks = np.arange(1, count + 1, dtype=np.float32)
    return ranks / (ranks + _HALF_WEIGHT)


@dataclass(frozen=True, eq=False)
class WordTable:
    words: list[str]  # the commonest first
    vectors: Vectors  # (words, size). A word that says much has a length of about 1.
    # The teacher's sentence vectors come into this space by way of these two.
    centre: Vectors  # (the teacher's size,)
    axes: Vectors  # (the teacher's size, size)

    @classmethod
    def of(cls, words: list[str], readings: Vectors) -> Self:
        """From the teacher's vector of each word on its own."""
        centre = readings.mean(axis=0)
        axes = principal_axes(readings - centre, SIZE)
        vectors = unit_rows((readings - centre) @ axes) * rank_weights(len(words))[:, None]
        return cls(words, vectors, centre, axes)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def row_of(self) -> Memo[str, int | None]:
        """A word's row or, as in serving, that of its stem."""
        return Memo(lambda word: find_stem(word, self.numbers))

    def project(self, sentence_vectors: Vectors) -> Vectors:
        return unit_rows((sentence_vectors - self.centre) @ self.axes)

    def counts(self, sentences: Iterable[Words]) -> csr_array:
        """(sentences, words)."""
        starts, columns = [0], []
        for sentence in sentences:
            columns += [row for word in sentence if (row := self.row_of[word]) is not None]
            starts.append(len(columns))
        ones, shape = np.ones(len(columns), np.float32), (len(starts) - 1, len(self.words))
        return csr_array((ones, np.array(columns, np.intp), starts), shape)

    def extended(self, words: Sequence[str], vectors: Vectors) -> "WordTable":
        return WordTable(
            [*self.words, *words], np.r_[self.vectors, vectors], self.centre, self.axes
        )
