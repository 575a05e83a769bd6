"""Turns as a sparse matrix, and fitted weights as a table that the runtime can serve."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from msgspec import Struct
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import csr_array

from dialact.errors import DataError
from dialact.features import FeatureSettings, Vocabulary, check_sets, extract
from dialact.features.vocabulary import ROOT
from dialact.input.turn import Turn
from dialact.scorers.weights import WeightTable
from dialact_training.data.dataset import Indices
from dialact_training.progress import progress


class _Branch(dict[str, int]):
    """A node's children, where asking for a missing one adds it."""

    __slots__ = ("node", "vocabulary")
    node: int
    vocabulary: "GrowingVocabulary"

    def __missing__(self, token: str) -> int:
        child = self[token] = self.vocabulary.grow(self.node, token)
        return child

    get = dict.__getitem__  # type: ignore[assignment]


class GrowingVocabulary(Vocabulary):
    """A vocabulary that holds every feature it is asked about."""

    def __init__(self) -> None:
        super().__init__([], [])
        self.grow(ROOT, "")

    def grow(self, parent: int, token: str) -> int:
        branch = _Branch()
        branch.node, branch.vocabulary = len(self), self
        self.parents.append(parent)
        self.tokens.append(token)
        self.children.append(branch)
        return branch.node


def stack_rows(rows: Sequence[tuple[Indices, NDArray[Any]]], width: int) -> csr_array:
    """Stack rows of (columns, values)."""
    starts = np.cumsum([0, *(len(columns) for columns, _ in rows)], dtype=np.int32)
    columns = np.concatenate([np.empty(0, np.int32), *(c for c, _ in rows)], dtype=np.int32)
    values = np.concatenate([np.empty(0), *(v for _, v in rows)])
    return csr_array((values, columns, starts), shape=(len(rows), width))


def _prune(vocabulary: Vocabulary, nodes: Indices) -> tuple[Vocabulary, Indices]:
    """A vocabulary of just `nodes` and their prefixes, and the nodes' numbers in it."""
    parents = np.array(vocabulary.parents)
    kept = np.zeros(len(parents), bool)
    kept[ROOT] = True
    prefixes = nodes
    while len(prefixes):
        kept[prefixes] = True
        prefixes = np.unique(parents[prefixes])
        prefixes = prefixes[~kept[prefixes]]
    number = np.cumsum(kept) - 1
    tokens = [vocabulary.tokens[node] for node in np.flatnonzero(kept)]
    return Vocabulary(number[parents[kept]].tolist(), tokens), number[nodes]


def _compact(integers: Any) -> NDArray[Any]:
    array = np.asarray(integers)
    return array.astype(np.min_scalar_type(array.max(initial=0)))


class Columns(Struct, frozen=True):
    """Which feature each column of a matrix is: column `j` is the vocabulary's `nodes[j]`."""

    vocabulary: Vocabulary
    nodes: Indices

    @classmethod
    def select(
        cls, counted: csr_array, vocabulary: Vocabulary, min_count: int
    ) -> tuple[Self, csr_array]:
        """Keep the nodes that occur in at least `min_count` rows of a rows-by-nodes matrix."""
        occurrences = np.bincount(counted.indices, minlength=len(vocabulary))
        frequent = np.flatnonzero(occurrences >= min_count)
        return cls(*_prune(vocabulary, frequent)), counted[:, frequent].sorted_indices()

    def feature_sets(self) -> list[str]:
        """The name of each column's feature set."""
        return [self.vocabulary.path(node)[0] for node in self.nodes.tolist()]

    def table(
        self, weights: NDArray[Any], bias: NDArray[Any], dtype: DTypeLike = np.float32
    ) -> WeightTable:
        """Export (outputs, columns) weights, leaving out every feature that has none."""
        weights = weights.astype(dtype)
        used = np.flatnonzero(weights.any(axis=0))
        vocabulary, rows = _prune(self.vocabulary, self.nodes[used])
        dense = np.zeros((len(vocabulary), len(weights)), dtype)
        dense[rows] = weights[:, used].T
        dense[ROOT] = bias
        nonzero = dense != 0
        return WeightTable(
            tokens=vocabulary.tokens,
            parents=_compact(vocabulary.parents),
            outputs=len(weights),
            row_sizes=_compact(nonzero.sum(axis=1)),
            columns=_compact(np.nonzero(nonzero)[1]),
            values=dense[nonzero],
        )


def _count(turns: Sequence[Turn], settings: FeatureSettings, vocabulary: Vocabulary) -> csr_array:
    rows = [extract(turn, settings, vocabulary) for turn in progress(turns, "Counting features")]
    return stack_rows(rows, len(vocabulary))


def fit_matrix(
    turns: Sequence[Turn], settings: FeatureSettings, min_count: int = 1
) -> tuple[Columns, csr_array]:
    """The features that occur in at least `min_count` turns, and the turns' values of them."""
    try:
        check_sets(settings)
    except ValueError as error:
        raise DataError(str(error)) from None
    vocabulary = GrowingVocabulary()
    return Columns.select(_count(turns, settings, vocabulary), vocabulary, min_count)


def apply_matrix(turns: Sequence[Turn], settings: FeatureSettings, columns: Columns) -> csr_array:
    """Other turns' values of the same features."""
    return _count(turns, settings, columns.vocabulary)[:, columns.nodes].sorted_indices()
