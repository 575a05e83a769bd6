"""The element-wise penalties: none, lasso, ridge and elastic net (equations 4 to 6)."""

from typing import NamedTuple

import numpy as np

from dialact_training.solver.compiled import Floats, Indices, compiled
from dialact_training.solver.design import WorkingSet
from dialact_training.solver.penalties.base import Mask, descend, shuffled_batches
from dialact_training.solver.quadratic import Quadratic


class ElasticNet(NamedTuple):
    """l1 |W|_1 + l2 |W|^2 / 2."""

    l1: float
    l2: float

    def admit(self, gradient: Floats, chosen: Mask) -> None:
        _admit(gradient.ravel(), chosen.ravel(), self.l1)

    def restrict(self, working: WorkingSet) -> "_Restricted":
        return _Restricted(self.l1, self.l2, working.runs, working.n_classes)


class _Restricted(NamedTuple):
    l1: float
    l2: float
    runs: Indices
    n_classes: int

    def value(self, weights: Floats) -> float:
        return _value(weights, self.l1, self.l2)

    def prox(self, point: Floats) -> Floats:
        return (point - np.clip(point, -self.l1, self.l1)) / (1.0 + self.l2)

    def sweep(self, model: Quadratic, seed: int) -> float:
        largest = _sweep(model, self.runs, self.l1, self.l2, seed)
        if self.l2 and not self.l1:
            _centre(model.weights, self.runs, self.n_classes)
        return largest


@compiled
def _admit(gradient: Floats, chosen: Mask, l1: float) -> None:
    for key in range(len(gradient)):
        chosen[key] |= abs(gradient[key]) > l1


@compiled
def _value(weights: Floats, l1: float, l2: float) -> float:
    total = 0.0
    for position in range(len(weights)):
        total += l1 * abs(weights[position]) + 0.5 * l2 * weights[position] ** 2
    return total


@compiled
def _centre(weights: Floats, runs: Indices, n_classes: int) -> None:
    """Shifting all of a feature's weights leaves the loss alone, and ridge wants a mean of zero.

    Coordinate descent would only creep along that direction.
    """
    for run in range(len(runs) - 1):
        if runs[run + 1] - runs[run] == n_classes:
            total = 0.0
            for position in range(runs[run], runs[run + 1]):
                total += weights[position]
            for position in range(runs[run], runs[run + 1]):
                weights[position] -= total / n_classes


@compiled
def _sweep(model: Quadratic, runs: Indices, l1: float, l2: float, seed: int) -> float:
    largest = 0.0
    for first, end in shuffled_batches(model, runs, seed):
        for position in range(runs[first], runs[end]):
            largest = max(largest, descend(model, position, l1, l2))
    return largest
