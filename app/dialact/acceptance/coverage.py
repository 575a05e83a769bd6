"""Coverage: how closely a turn's words resemble the words of one act's examples."""

from collections.abc import Iterable
from functools import cached_property
from math import sqrt
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from dialact.features.word_parts import find_stem
from dialact.memo import Memo
from dialact.scorers.weights import check_array

STEPS = 50  # Weights and affinities run from 0 to 1, and are stored as whole steps.
_UNKNOWN: tuple[float, dict[str, float]] = (1.0, {})
_MOST_REMEMBERED = 5_000  # words


class CoverageTable(Struct, dict=True, eq=False, forbid_unknown_fields=True):
    """A sparse table of words by acts.

    A word's affinity to an act is its best similarity to a word of that act's examples, less the
    mean of that over all acts. So a word that suits every act, or none, has no entry.
    """

    acts: tuple[str, ...]
    words: list[str]
    weights: NDArray[Any]  # (words,), low for common words
    row_sizes: NDArray[Any]  # (words,), each word's number of entries
    columns: NDArray[Any]  # (entries,), positions in `acts`
    affinities: NDArray[Any]  # (entries,)

    def __post_init__(self) -> None:
        check_array("weights", self.weights, (len(self.words),), below=STEPS + 1)
        check_array("row_sizes", self.row_sizes, (len(self.words),), below=len(self.acts) + 1)
        entries = (int(self.row_sizes.sum()),)
        check_array("columns", self.columns, entries, below=len(self.acts))
        check_array("affinities", self.affinities, entries, below=STEPS + 1)

    @cached_property
    def _rows(self) -> Memo[str, tuple[float, dict[str, float]]]:
        """Each word's weight, and its weighted affinity to each act that it has an entry for."""
        numbers = {word: number for number, word in enumerate(self.words)}
        ends = np.cumsum(self.row_sizes, dtype=np.intp)

        def row(word: str) -> tuple[float, dict[str, float]]:
            if (number := find_stem(word, numbers)) is None:
                return _UNKNOWN
            weight, end = self.weights.item(number) / STEPS, ends.item(number)
            own = slice(end - self.row_sizes.item(number), end)
            pairs = zip(self.columns[own].tolist(), self.affinities[own].tolist(), strict=True)
            return weight, {self.acts[act]: weight * steps / STEPS for act, steps in pairs}

        return Memo(row, most=_MOST_REMEMBERED)

    def measure(self, words: Iterable[str], act: str) -> tuple[float, float, float]:
        """Return the coverage, the words' total weight, and the largest uncovered word's weight.

        A word is uncovered if it has no affinity to `act`. Coverage is divided by the square root
        of the total weight, and not by the total, so it grows with the number of matching words.
        """
        rows, for_act, total, uncovered = self._rows, 0.0, 0.0, 0.0
        for word in words:
            weight, affinities = rows[word]
            total += weight
            if act in affinities:
                for_act += affinities[act]
            elif weight > uncovered:
                uncovered = weight
        return for_act / sqrt(total) if total else 0.0, total, uncovered
