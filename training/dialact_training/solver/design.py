"""The design matrix, stored by column, and its two products."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from dialact_training.solver.compiled import Floats, Indices, compiled


class Design(NamedTuple):
    """Features by column. The last column is all ones, and its weights are the intercepts."""

    starts: Indices  # (columns + 1,)
    rows: Indices  # (nonzeros,), unsigned, which spares Numba a test for negative indices
    values: Floats  # (nonzeros,)
    largest: Floats  # (columns,), the largest magnitude in each, or 1 if it is empty
    centres: Floats  # (columns - 1,), what was subtracted from each feature

    @classmethod
    def of(cls, features: Any) -> "Design":
        ones = sparse.csc_array(np.ones((features.shape[0], 1)))
        matrix = sparse.hstack([sparse.csc_array(features), ones], format="csc", dtype=np.float64)
        matrix.sum_duplicates()
        # A column far from zero mimics the intercept, which stalls coordinate descent. Centring
        # cures that, and is free for a column that has no zeros.
        sizes = np.diff(matrix.indptr)[:-1]
        centres = np.zeros(len(sizes))
        for column in np.flatnonzero(sizes == matrix.shape[0]):
            values = matrix.data[matrix.indptr[column] : matrix.indptr[column + 1]]
            centres[column] = np.median(values)
            values -= centres[column]
        largest = abs(matrix).max(axis=0).toarray().ravel()
        largest[largest == 0.0] = 1.0
        starts, rows = matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32)
        return cls(starts, rows, matrix.data, largest, centres)


class WorkingSet(NamedTuple):
    """The weights that one Newton step may move, ordered by column and then by class."""

    keys: Indices  # (size,), positions in the flattened (columns, classes) matrix
    columns: Indices  # (size,)
    classes: Indices  # (size,)
    runs: Indices  # (distinct columns + 1,), where each column's weights start
    n_classes: int

    @classmethod
    def of(cls, chosen: Any) -> "WorkingSet":
        """From a boolean (columns, classes) matrix."""
        keys = np.flatnonzero(chosen)
        return cls(keys, *_locate(keys, chosen.shape[1]), chosen.shape[1])

    def without_last_column(self) -> "WorkingSet":
        end = int(self.runs[-2])
        keys, columns, classes = self.keys[:end], self.columns[:end], self.classes[:end]
        return WorkingSet(keys, columns, classes, self.runs[:-1], self.n_classes)


@compiled
def _locate(keys: Indices, n_classes: int) -> tuple[Indices, Indices, Indices]:
    columns, classes = np.empty(len(keys), np.uint32), np.empty(len(keys), np.uint32)
    runs = np.empty(len(keys) + 1, np.uint32)
    column, n_runs = -1, 0
    for position, key in enumerate(keys):
        if key >= (column + 1) * n_classes:
            column = key // n_classes
            runs[n_runs] = position
            n_runs += 1
        columns[position], classes[position] = column, key - column * n_classes
    runs[n_runs] = len(keys)
    return columns, classes, runs[: n_runs + 1]


@compiled
def multiply(design: Design, working: WorkingSet, weights: Floats, out: Floats) -> None:
    """Set `out`, (rows, classes), to X W, where W is `weights` on the working set."""
    n_classes = out.shape[1]
    dense, used = np.zeros(n_classes), np.empty(n_classes, np.uint32)
    out[:] = 0.0
    for run in range(len(working.runs) - 1):
        n_used = 0
        for position in range(working.runs[run], working.runs[run + 1]):
            if weights[position] != 0.0:
                used[n_used] = working.classes[position]
                dense[used[n_used]] = weights[position]
                n_used += 1
        if n_used == 0:
            continue
        column = working.columns[working.runs[run]]
        for entry in range(design.starts[column], design.starts[column + 1]):
            row, value = design.rows[entry], design.values[entry]
            if 4 * n_used > n_classes:  # Vector instructions then beat skipping the zeros.
                for k in range(n_classes):
                    out[row, k] += value * dense[k]
            else:
                for slot in range(n_used):
                    out[row, used[slot]] += value * dense[used[slot]]
        dense[:] = 0.0


@compiled
def multiply_transposed(design: Design, residuals: Floats, out: Floats) -> None:
    """Set `out`, (columns, classes), to X' R."""
    rows, values = design.rows, design.values
    n_classes = out.shape[1]
    for column in range(len(out)):
        entry, end = np.int64(design.starts[column]), np.int64(design.starts[column + 1])
        for k in range(n_classes):
            out[column, k] = 0.0
        while entry + 4 <= end:  # Four rows at a time, to load and store the sums less often.
            i0, i1, i2, i3 = rows[entry], rows[entry + 1], rows[entry + 2], rows[entry + 3]
            x0, x1, x2, x3 = values[entry], values[entry + 1], values[entry + 2], values[entry + 3]
            for k in range(n_classes):
                out[column, k] += (x0 * residuals[i0, k] + x1 * residuals[i1, k]) + (
                    x2 * residuals[i2, k] + x3 * residuals[i3, k]
                )
            entry += 4
        for rest in range(entry, end):
            row, value = rows[rest], values[rest]
            for k in range(n_classes):
                out[column, k] += value * residuals[row, k]
