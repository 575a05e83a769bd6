"""Stored weight tables as plain dictionaries, which a migration can rearrange."""

from collections.abc import Iterator, Mapping

import numpy as np

from dialact.features.span_words import Feature
from dialact.features.vocabulary import ROOT
from dialact.migration.manifest import ArrayReader, Manifest
from dialact.scorers.base import Floats
from dialact.scorers.weights import WeightTable

_ARRAYS = ("parents", "row_sizes", "columns", "values")


def read_table(stored: Manifest, read_array: ArrayReader) -> WeightTable:
    arrays = {name: read_array(stored[name]) for name in _ARRAYS}
    return WeightTable(tokens=stored["tokens"], outputs=stored["outputs"], **arrays)


def weighted_features(table: WeightTable) -> Iterator[tuple[Feature, Floats]]:
    """Each feature that has any weight, with its weight for each output."""
    for node in table.row_sizes.nonzero()[0].tolist():
        if node != ROOT:
            yield table.vocabulary.path(node), table.row(node).astype(np.float64)


def stored_table(rows: Mapping[Feature, Floats], outputs: int) -> Manifest:
    nodes: dict[Feature, int] = {(): ROOT}
    for path in rows:
        for length in range(1, len(path) + 1):
            nodes.setdefault(path[:length], len(nodes))
    weights = [rows.get(path, np.zeros(0)) for path in nodes]
    columns = [row.nonzero()[0] for row in weights]
    return {
        "tokens": [path[-1] if path else "" for path in nodes],
        "parents": np.array([nodes[path[:-1]] for path in nodes]),
        "outputs": outputs,
        "row_sizes": np.array([len(each) for each in columns]),
        "columns": np.concatenate(columns),
        "values": np.concatenate([row[row != 0] for row in weights]),
    }
