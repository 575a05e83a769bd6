"""Fits a softmax to given probabilities, from sparse features and a sum of word vectors.

The sparse weights take AdaGrad's steps, with one rate for each feature (Duchi, Hazan and Singer
2011), and the dense ones take Adam's (Kingma and Ba 2015).
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dialact_training.data.dataset import Indices
from dialact_training.learners.dropout.model import Singles
from dialact_training.solver.compiled import compiled

_BATCH = 128
_SPARSE_RATE = 0.5
_DENSE_RATE = 0.025
_MOMENTUM, _MEMORY = 0.9, 0.99
_BIAS = 0.5  # the value of the constant feature


class Imitation(NamedTuple):
    sparse: Singles  # (features, outputs)
    dense: Singles  # (the size of a word's vector, outputs)
    bias: Singles


@compiled
def _gather(
    table: Singles,
    starts: NDArray[Any],
    columns: NDArray[Any],
    values: Singles,
    rows: Indices,
    sums: Singles,
) -> None:
    """Add `matrix[rows] @ table` to the first columns of `sums`."""
    for place, row in enumerate(rows):
        total = sums[place]
        for entry in range(starts[row], starts[row + 1]):
            weights, value = table[columns[entry]], values[entry]
            for output in range(len(weights)):
                total[output] += value * weights[output]


@compiled
def _step(
    table: Singles,
    starts: NDArray[Any],
    columns: NDArray[Any],
    values: Singles,
    rows: Indices,
    errors: Singles,
    sizes: Singles,
    history: Singles,
    rate: float,
) -> None:
    """`sizes` are the rows' squared errors, and `history` the features' squared gradients."""
    for place, row in enumerate(rows):
        error = errors[place]
        for entry in range(starts[row], starts[row + 1]):
            column, value = columns[entry], values[entry]
            history[column] += sizes[place] * value * value
            weights, step = table[column], np.float32(rate * value / np.sqrt(history[column]))
            for output in range(len(weights)):
                weights[output] -= step * error[output]


def _arrays(matrix: csr_array) -> tuple[NDArray[np.int32], NDArray[np.int32], Singles]:
    """Always of the same types, so that each loop is compiled once."""
    starts, columns = matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32)
    return starts, columns, matrix.data.astype(np.float32)


def imitate(
    features: csr_array,
    words: csr_array,
    vectors: Singles,
    targets: Callable[[Indices], Singles],
    outputs: int,
    passes: int,
) -> Imitation:
    """`words` counts the rows of `vectors`. `targets` gives some rows' probabilities."""
    sparse = np.zeros((features.shape[1], outputs), np.float32)
    history = np.ones(len(sparse), np.float32)
    dense, mean, variance = np.zeros((3, vectors.shape[1] + 1, outputs), np.float32)
    counted, said, random = _arrays(features), _arrays(words), np.random.default_rng(0)
    order = np.concatenate([random.permutation(features.shape[0]) for _ in range(passes)])
    for done, start in enumerate(range(0, len(order), _BATCH), 1):
        rows, left = order[start : start + _BATCH], 1 - start / len(order)
        meanings = np.zeros((len(rows), len(dense)), np.float32)
        meanings[:, -1] = _BIAS
        _gather(vectors, *said, rows, meanings)
        errors = meanings @ dense
        _gather(sparse, *counted, rows, errors)
        errors -= errors.max(axis=1, keepdims=True)
        np.exp(np.maximum(errors, -20), out=errors)  # subnormal numbers are slow
        errors /= errors.sum(axis=1, keepdims=True)
        errors -= targets(rows)

        sizes = np.square(errors).sum(axis=1)
        _step(sparse, *counted, rows, errors, sizes, history, _SPARSE_RATE * left)
        gradient = meanings.T @ errors
        mean += (1 - _MOMENTUM) * (gradient - mean)
        variance += (1 - _MEMORY) * (gradient * gradient - variance)
        dense -= _DENSE_RATE * left * (1 - _MEMORY**done) ** 0.5 * mean / (np.sqrt(variance) + 1e-6)
    return Imitation(sparse, dense[:-1], _BIAS * dense[-1])
