"""Weights for thousands of words that no example has, stored as a low-rank matrix product."""

import math
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from dialact.features.word_parts import find_stem
from dialact.scorers.weights import check_array

_Size = Annotated[float, Meta(ge=0, le=1e6)]


class Prototypes(Struct, eq=False, forbid_unknown_fields=True):
    """Each act's mean sentence vector. A turn that is far from that of its act is out of scope.

    A turn's vector is the sum of its words' vectors. `codes` keeps only the dimensions that matter
    to this model. The cosine needs a vector's full length, so `remainders` has each word's length
    in the dimensions that were dropped.
    """

    centres: NDArray[Any]  # (rank, acts), of unit length, or zeros for `null`
    remainders: NDArray[Any]  # (words,)
    unknown: _Size  # the remainder of a word that has no vector
    boundary: _Size  # the cosine at which a turn is as likely out of scope as in it
    slope: _Size  # of the log odds against the cosine

    def out_of_scope(self, sums: NDArray[Any], act: int) -> float:
        """The log odds, from the sum of the words' codes and then of their squared remainders."""
        codes = sums[:-1]
        length = math.sqrt(float(codes.dot(codes)) + sums.item(-1)) or 1.0
        return self.slope * (self.boundary - float(codes.dot(self.centres[:, act])) / length)


class WordVectors(Struct, dict=True, eq=False, forbid_unknown_fields=True, omit_defaults=True):
    """A word's weights are its row of `codes` times `basis`."""

    words: list[str]
    codes: NDArray[Any]  # (words, rank), as signed bytes
    basis: NDArray[Any]  # (rank, outputs)
    prototypes: Prototypes | None = None

    def __post_init__(self) -> None:
        if self.basis.ndim != 2:
            raise ValueError("`basis` has the wrong shape or type")
        check_array("basis", self.basis, self.basis.shape)
        if self.codes.shape != (len(self.words), len(self.basis)) or self.codes.dtype != np.int8:
            raise ValueError("`codes` has the wrong shape or type")
        if self.prototypes:
            check_array("centres", self.prototypes.centres, self.basis.shape)
            check_array("remainders", self.prototypes.remainders, (len(self.words),), below=256)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def _basis(self) -> NDArray[np.float32]:
        return self.basis.astype(np.float32)

    def row(self, word: str) -> NDArray[np.float32] | None:
        number = find_stem(word, self._numbers)
        return None if number is None else self.codes[number].astype(np.float32).dot(self._basis)

    def position(self, word: str) -> NDArray[np.float32]:
        """What a word adds to the sums for `Prototypes.out_of_scope`. Empty without prototypes."""
        if not self.prototypes:
            return np.zeros(0, np.float32)
        position = np.zeros(len(self.basis) + 1, np.float32)
        if (number := find_stem(word, self._numbers)) is not None:
            position[:-1] = self.codes[number]
            position[-1] = self.prototypes.remainders.item(number) ** 2
        elif word.isalpha():  # A number says nothing about the topic.
            position[-1] = self.prototypes.unknown**2
        return position
