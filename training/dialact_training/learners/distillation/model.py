"""A fitted linear model over the nodes of a vocabulary, with only its weightiest weights."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import coo_array, csr_array

from dialact_training.data.dataset import Indices
from dialact_training.fitting.ftrl import Singles

_MOST_CELLS = 2**25  # features times acts, while they are fitted as three dense tables
_MOST_FEATURES = 50_000  # that are kept: each costs the service a node of its vocabulary
_PIECE = 2**22  # cells


def commonest(matrix: csr_array, min_count: int, outputs: int) -> Indices:
    """The columns that are in `min_count` rows or more, less the rarest if there are too many."""
    occurrences = np.bincount(matrix.indices, minlength=matrix.shape[1])
    order = np.argsort(-occurrences, kind="stable")[: _MOST_CELLS // outputs]
    return np.sort(order[occurrences[order] >= min_count])


def usage(matrix: csr_array) -> Singles:
    """What a weight of each column is worth. Common features matter more, but not in proportion."""
    squares = np.bincount(matrix.indices, matrix.data**2, matrix.shape[1]) / matrix.shape[0]
    return np.asarray(squares**0.2, np.float32)


def _largest(sizes: Singles, count: int) -> Indices:
    """The places of the `count` largest, less any that are zero or tied with the next."""
    cut = np.partition(sizes, -count - 1)[-count - 1] if len(sizes) > count else 0
    return np.flatnonzero(sizes > cut)


def pruned(weights: coo_array, worth: Singles, most: int) -> csr_array:
    """At most `most` of (nodes, outputs) weights, for a bounded number of nodes."""
    sizes = np.abs(weights.data) * worth[weights.row]
    totals = np.bincount(weights.row, sizes**2, len(worth)).astype(np.float32)
    kept = _largest(sizes * np.isin(weights.row, _largest(totals, _MOST_FEATURES)), most)
    return csr_array((weights.data[kept], (weights.row[kept], weights.col[kept])), weights.shape)


class Model(NamedTuple):
    weights: csr_array  # (nodes, outputs)
    bias: Singles
    worth: Singles  # of each node, as `usage` gives it

    @classmethod
    def of(
        cls, dense: Singles, bias: Singles, nodes: Indices, matrix: csr_array, most: int | None
    ) -> Self:
        """From the weights of `nodes`, which were fitted to the rows of `matrix`."""
        worth, outputs, most = usage(matrix), len(bias), most or dense.size
        step, found = max(_PIECE // outputs, 1), [np.empty(0, np.intp)]
        for start in range(0, len(nodes), step):  # in pieces, as a copy of all may be too large
            sizes = np.abs(dense[start : start + step]) * worth[nodes[start : start + step], None]
            found.append(start * outputs + _largest(sizes.ravel(), most))
        rows, columns = np.divmod(np.concatenate(found), outputs)
        weights = coo_array((dense[rows, columns], (nodes[rows], columns)), (len(worth), outputs))
        return cls(pruned(weights, worth, most), bias.copy(), worth)

    def scores(self, matrix: csr_array) -> Singles:
        """(rows, outputs)."""
        scores = np.empty((matrix.shape[0], len(self.bias)), np.float32)
        step = max(_PIECE // len(self.bias), 1)
        for start in range(0, len(scores), step):
            scores[start : start + step] = (matrix[start : start + step] @ self.weights).toarray()
        scores += self.bias
        return scores
