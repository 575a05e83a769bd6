"""FTRL-Proximal (McMahan et al. 2013), for the losses that couple their outputs.

Each weight has a step size of its own, and the L1 term leaves exact zeros.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dialact_training.solver.compiled import inlined

Singles = NDArray[np.float32]

_DAMPING = 0.5  # the paper's beta


class Table(NamedTuple):
    """Weights with their two running sums."""

    weights: Singles
    pull: Singles
    norm: Singles  # the root of the summed squared gradients

    @classmethod
    def zeros(cls, rows: int, columns: int) -> "Table":
        return cls(*(np.zeros((rows, columns), np.float32) for _ in range(3)))

    def start_at(self, row: int, column: int, weight: float, rate: float, l1: float) -> None:
        """Give a weight the value that it keeps until the data says otherwise."""
        self.weights[row, column] = weight
        self.pull[row, column] = -weight * _DAMPING / rate - np.sign(weight) * l1


class Rows(NamedTuple):
    """A compressed sparse row matrix, in a form that Numba can take."""

    starts: NDArray[np.int64]
    columns: NDArray[np.int32]
    values: Singles
    width: int

    @classmethod
    def of(cls, matrix: Any) -> "Rows":
        rows = csr_array(matrix)
        return cls(
            rows.indptr.astype(np.int64),
            rows.indices.astype(np.int32),
            rows.data.astype(np.float32),
            rows.shape[1],
        )


@inlined
def step(table: Table, row: int, column: int, gradient: float, rate: float, l1: float) -> None:
    before = table.norm[row, column]
    after = np.sqrt(before * before + gradient * gradient)
    pull = table.pull[row, column] + gradient - (after - before) / rate * table.weights[row, column]
    table.norm[row, column], table.pull[row, column] = after, pull
    table.weights[row, column] = -np.sign(pull) * max(abs(pull) - l1, 0) * rate / (_DAMPING + after)
