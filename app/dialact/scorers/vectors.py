"""Weights for thousands of words that training never had, stored as a product of low rank."""

from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from dialact.features.word_parts import find_stem
from dialact.scorers.weights import check_array


class WordVectors(Struct, dict=True, eq=False, forbid_unknown_fields=True):
    """A word's weights are its row of `codes` times `basis`."""

    words: list[str]
    codes: NDArray[Any]  # (words, rank), as signed bytes
    basis: NDArray[Any]  # (rank, outputs)

    def __post_init__(self) -> None:
        if self.basis.ndim != 2:
            raise ValueError("`basis` has the wrong shape or type")
        check_array("basis", self.basis, self.basis.shape)
        if self.codes.shape != (len(self.words), len(self.basis)) or self.codes.dtype != np.int8:
            raise ValueError("`codes` has the wrong shape or type")

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def _basis(self) -> NDArray[np.float32]:
        return self.basis.astype(np.float32)

    def row(self, word: str) -> NDArray[np.float32] | None:
        number = find_stem(word, self._numbers)
        return None if number is None else self.codes[number].astype(np.float32).dot(self._basis)
