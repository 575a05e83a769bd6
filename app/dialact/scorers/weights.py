"""A table of weights, features by outputs, of which only the nonzero ones are stored."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from dialact.features import Vocabulary
from dialact.scorers.base import Floats

# The table is dense in memory, where one gather and one product score a turn.
MAX_CELLS = 2**28
MAX_WEIGHT = 1e9
_PIECE = 8192


def check_array(name: str, array: NDArray[Any], shape: tuple[int, ...], below: int = 0) -> None:
    """Raise `ValueError` unless `array` has indices under `below` or, without it, weights."""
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
        if not 0 < nodes * self.outputs <= MAX_CELLS:
            raise ValueError(f"a weight table must have between 1 and {MAX_CELLS} cells")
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
    def dense(self) -> NDArray[np.float32]:
        table = np.zeros((len(self.tokens), self.outputs), np.float32)
        rows = np.repeat(np.arange(len(table)), self.row_sizes.astype(np.intp))
        # In pieces, as each holds the GIL while a service is answering with its old model.
        for start in range(0, len(rows), _PIECE):
            piece = slice(start, start + _PIECE)
            table[rows[piece], self.columns[piece]] = self.values[piece]
        return table

    @cached_property
    def _bias(self) -> Floats:
        return np.array(self.dense[0], np.float64)

    def scores(self, nodes: NDArray[np.intp], values: Floats) -> Floats:
        scores: Floats = values.dot(self.dense.take(nodes, axis=0))
        scores += self._bias
        return scores

    def factors(
        self, nodes: NDArray[np.intp], values: Floats, output: int
    ) -> Iterator[tuple[str, float, float]]:
        """The (feature, value, weight) factors of one output's score."""
        yield "bias", 1.0, float(self.dense[0, output])
        weights = self.dense[nodes, output].tolist()
        for node, value, weight in zip(nodes.tolist(), values.tolist(), weights, strict=True):
            if weight:
                yield self.vocabulary.name(node), value, weight
