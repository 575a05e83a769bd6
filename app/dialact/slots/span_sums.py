"""Adds up the rows of a sentence's words into a score for each of its spans.

Two convolutions along the sentence do it, in time that grows with its length. They are linear,
so for a short sentence their whole effect is tabulated as one matrix, which is several times
quicker to apply.
"""

from functools import cache
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from dialact.features.span_words import (
    ALONE,
    CHANNELS,
    CLOSING,
    OPENING,
    REACH,
    WITHIN,
    channel_kernel,
)
from dialact.scorers.weights import MOST_MULTIPLICATIONS

Singles = NDArray[np.float32]

_SHORT = 18  # words; a matrix grows with the cube of the length
_PARTS = 4


@cache
def span_kernel(longest: int) -> Singles:
    """1 where a part counts towards the span that starts at offset 0: (lengths, offsets, parts)."""
    kernel = np.zeros((longest, longest, _PARTS), np.float32)
    kernel[:, 0, OPENING] = kernel[0, 0, ALONE] = 1
    kernel[:, :, CLOSING] = np.eye(longest)
    kernel[:, :, WITHIN] = np.tri(longest)
    return kernel


class Spans(Struct, gc=False):
    """All spans of a sentence, ordered by their starts and then by their ends."""

    edges: NDArray[np.intp]  # (2, spans): their starts and their ends
    firsts: list[int]  # for each word, the first span that starts with it
    matrix: Singles | None = None  # (spans, the words' rows and then the lengths)


def _windows(rows: Singles, count: int, width: int) -> Singles:
    """`count` overlapping views of `width` rows each, where a row is (depth, roles)."""
    _, depth, roles = rows.shape
    return np.ndarray((count, width * depth, roles), np.float32, rows.data, 0, rows.strides)


class SpanSums:
    def __init__(self, longest: int, step: float) -> None:
        """`step` is the score that one unit of a word's row stands for."""
        self._longest = longest
        self._channel_kernel = channel_kernel().reshape(_PARTS, -1) * np.float32(step)
        self._short = [self._tabulated(size) for size in range(1, _SHORT + 1)]

    def _spans(self, size: int) -> Spans:
        counts = np.minimum(np.arange(size, 0, -1), self._longest)
        firsts, starts = counts.cumsum() - counts, np.arange(size).repeat(counts)
        ends = starts + 1 + np.arange(len(starts)) - firsts[starts]
        return Spans(np.array([starts, ends]), firsts.tolist())

    def _tabulated(self, size: int) -> Spans:
        spans, inputs = self._spans(size), (size + 2) * len(CHANNELS)
        identity = np.eye(inputs + min(size, self._longest), dtype=np.float32)
        rows = identity[:inputs].reshape(size + 2, len(CHANNELS), -1)
        spans.matrix = self._convolved(spans, rows, identity[inputs:])
        return spans

    def _convolved(self, spans: Spans, rows: NDArray[Any], of_lengths: Singles) -> Singles:
        size, roles = len(rows) - 2, rows.shape[2]
        longest = min(size, self._longest)
        padded = np.zeros((size + 2 * REACH, len(CHANNELS), roles), np.float32)
        padded[REACH - 1 : 1 - REACH] = rows
        parts = np.zeros((size + longest, _PARTS, roles), np.float32)
        np.matmul(self._channel_kernel, _windows(padded, size, 2 * REACH + 1), parts[:size])
        scores: Singles = span_kernel(longest).reshape(longest, -1) @ _windows(parts, size, longest)
        scores += of_lengths[:longest]
        starts, ends = spans.edges
        of_spans: Singles = scores[starts, ends - starts - 1]
        return of_spans

    def scores(self, rows: NDArray[Any], of_lengths: Singles) -> tuple[Spans, Singles]:
        """The spans, and their scores as (spans, roles).

        `rows` is (words + 2, channels, roles), as the two ends of the sentence have rows too.
        `of_lengths` is (lengths, roles).
        """
        size, _, roles = rows.shape
        size -= 2
        spans = self._short[size - 1] if size <= _SHORT else self._spans(size)
        if spans.matrix is None or spans.matrix.size * roles > MOST_MULTIPLICATIONS:
            return spans, self._convolved(spans, rows, of_lengths)
        inputs = np.concatenate((rows.reshape(-1, roles), of_lengths[:size]), dtype=np.float32)
        return spans, spans.matrix.dot(inputs)
