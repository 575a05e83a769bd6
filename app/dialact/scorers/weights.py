"""A table of weights, features by outputs, of which only the nonzero ones are stored."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray

from dialact.features import ROOT, Vocabulary
from dialact.scorers.base import Floats

MAX_WEIGHT = 1e9
# OpenBLAS spreads a larger product over threads, which takes milliseconds if another core is busy.
MOST_MULTIPLICATIONS = 2**19
_MOST_OUTPUTS = 2**20
_SMALL = 2**23  # cells
_CELLS_PER_WEIGHT = 8

_Indices = NDArray[np.intp]


class _Dense(NamedTuple):
    """A dense copy, for speed: the whole of a small table, or a large one's fullest rows."""

    rows: NDArray[np.float32]
    places: _Indices | None  # of each node among `rows`, or 0; None if all are there, in order
    left: _Indices  # how many of each node's weights are not there


def check_array(name: str, array: NDArray[Any], shape: tuple[int, ...], below: int = 0) -> None:
    """Raise `ValueError` unless `array` holds weights or, if `below` is given, indices under it."""
    if array.shape != shape or array.dtype.kind not in ("iu" if below else "f"):
        raise ValueError(f"`{name}` has the wrong shape or type")
    low, high = (0, below - 1) if below else (-MAX_WEIGHT, MAX_WEIGHT)
    if array.size and not low <= array.min().item() <= array.max().item() <= high:
        raise ValueError(f"`{name}` has a value out of range")


class WeightTable(Struct, dict=True, eq=False, forbid_unknown_fields=True):
    """Rows are the nodes of a vocabulary. The root's row, which every turn has, is the bias."""

    tokens: list[str]
    parents: NDArray[Any]
    outputs: int
    row_sizes: NDArray[Any]
    columns: NDArray[Any]
    values: NDArray[Any]

    def __post_init__(self) -> None:
        nodes = len(self.tokens)
        if not nodes or not 0 < self.outputs <= _MOST_OUTPUTS:
            raise ValueError(f"a weight table must have a row, and 1 to {_MOST_OUTPUTS} outputs")
        check_array("parents", self.parents, (nodes,), below=nodes)
        if (self.parents[1:] >= np.arange(1, nodes)).any():
            raise ValueError("a feature comes before its prefix")
        check_array("row_sizes", self.row_sizes, (nodes,), below=self.outputs + 1)
        check_array("columns", self.columns, (int(self.row_sizes.sum()),), below=self.outputs)
        check_array("values", self.values, self.columns.shape)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.parents.tolist(), self.tokens)

    @cached_property
    def _starts(self) -> NDArray[np.intp]:
        """Where each row's weights start, and where the last row's end."""
        return np.concatenate([[0], self.row_sizes.astype(np.intp).cumsum()])

    @cached_property
    def _dense(self) -> _Dense:
        sizes = self.row_sizes.astype(np.intp)
        if len(sizes) * self.outputs <= _SMALL:
            return _Dense(self.spread(np.arange(len(sizes))), None, 0 * sizes)
        full = _CELLS_PER_WEIGHT * sizes >= self.outputs
        rows = np.r_[np.zeros((1, self.outputs), np.float32), self.spread(np.flatnonzero(full))]
        return _Dense(rows, full.cumsum() * full, sizes * ~full)

    @cached_property
    def bias(self) -> Floats:
        return self.row(ROOT).astype(np.float64)

    def _entries(self, nodes: _Indices, sizes: _Indices | None = None) -> tuple[_Indices, _Indices]:
        """For each stored weight of `nodes`: which of them has it, and where it is stored."""
        sizes = self.row_sizes[nodes].astype(np.intp) if sizes is None else sizes
        owners = np.arange(len(nodes)).repeat(sizes)
        firsts = self._starts[nodes] + sizes - sizes.cumsum()
        return owners, np.arange(len(owners)) + firsts[owners]

    def spread(self, nodes: _Indices) -> NDArray[np.float32]:
        """Like `rows`, but builds no dense copy of the table, so it suits a single use."""
        owners, places = self._entries(nodes)
        rows = np.zeros((len(nodes), self.outputs), np.float32)
        rows[owners, self.columns[places]] = self.values[places]
        return rows

    def rows(self, nodes: ArrayLike) -> NDArray[np.float32]:
        """The weights of some nodes, as (nodes, outputs)."""
        nodes, dense = np.asarray(nodes, np.intp), self._dense
        return dense.rows.take(nodes, axis=0) if dense.places is None else self.spread(nodes)

    def row(self, node: int) -> NDArray[np.float32]:
        if self._dense.places is None:
            return np.array(self._dense.rows[node])
        stored = slice(self._starts.item(node), self._starts.item(node + 1))
        row = np.zeros(self.outputs, np.float32)
        row.put(self.columns[stored], self.values[stored])
        return row

    def sums(self, nodes: _Indices, values: Floats) -> Floats:
        """Each output's weighted sum of the nodes' values, without the bias."""
        rows, places, left = self._dense
        if places is None:
            whole: Floats = values.dot(rows.take(nodes, axis=0))
            return whole
        places = places[nodes]
        (full,) = places.nonzero()
        sums: Floats = values[full].dot(rows.take(places[full], axis=0))
        owners, stored = self._entries(nodes, left[nodes])
        products = values[owners] * self.values[stored]
        sums += np.bincount(self.columns[stored].astype(np.intp), products, self.outputs)
        return sums

    def scores(self, nodes: NDArray[np.intp], values: Floats) -> Floats:
        scores = self.sums(nodes, values)
        scores += self.bias
        return scores

    def factors(
        self, nodes: NDArray[np.intp], values: Floats, output: int
    ) -> Iterator[tuple[str, float, float]]:
        """The (feature, value, weight) factors of one output's score."""
        yield "bias", 1.0, self.bias.item(output)
        owners, places = self._entries(nodes)
        found = self.columns[places] == output
        for owner, weight in zip(owners[found], self.values[places[found]].tolist(), strict=True):
            if weight:
                yield self.vocabulary.name(nodes.item(owner)), values.item(owner), weight
