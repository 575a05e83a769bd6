"""The L1,inf penalty: the sum over features of the largest weight over classes (equation 8)."""

from typing import NamedTuple

import numpy as np

from dialact_training.solver.compiled import Floats, Indices, compiled, inlined
from dialact_training.solver.design import WorkingSet
from dialact_training.solver.penalties.base import Mask, shuffled_batches
from dialact_training.solver.quadratic import Quadratic, move, slope


class L1Inf(NamedTuple):
    """The sum over features j of strengths[j] * max_k |W_jk|."""

    strengths: Floats  # (features,)

    def admit(self, gradient: Floats, chosen: Mask) -> None:
        _admit(self.strengths, gradient, chosen)

    def restrict(self, working: WorkingSet) -> "_Restricted":
        return _Restricted(self.strengths[working.columns[working.runs[:-1]]], working.runs)


class _Restricted(NamedTuple):
    strengths: Floats  # (features in the working set,)
    runs: Indices

    def value(self, weights: Floats) -> float:
        return float((self.strengths * np.maximum.reduceat(abs(weights), self.runs[:-1])).sum())

    def prox(self, point: Floats) -> Floats:
        return _prox(self, point)

    def sweep(self, model: Quadratic, seed: int) -> float:
        return _sweep(self, model, seed)


@compiled
def _admit(strengths: Floats, gradient: Floats, chosen: Mask) -> None:
    for j in range(len(gradient)):
        pull, in_use = 0.0, False
        for k in range(gradient.shape[1]):
            pull += abs(gradient[j, k])
            in_use |= chosen[j, k]
        if in_use or pull > strengths[j]:
            chosen[j] = True


@inlined
def _clip(point: Floats, metric: Floats, start: int, end: int, strength: float) -> None:
    """The proximal step of one feature in a diagonal metric, in place.

    It clips at the level where the weighted excess equals the strength. The level is found as in
    Michelot's projection: solve for the weights above it, drop those now below, and repeat.
    """
    level = 0.0
    while True:
        mass = excess = 0.0
        for position in range(start, end):
            if abs(point[position]) > level:
                mass += metric[position]
                excess += metric[position] * abs(point[position])
        if mass == 0.0 or not (excess - strength) / mass > level:
            break
        level = (excess - strength) / mass
    for position in range(start, end):
        point[position] = min(max(point[position], -level), level)


@compiled
def _prox(penalty: _Restricted, point: Floats) -> Floats:
    result, metric = point.copy(), np.ones(len(point))
    for run, strength in enumerate(penalty.strengths):
        _clip(result, metric, penalty.runs[run], penalty.runs[run + 1], strength)
    return result


@compiled
def _sweep(penalty: _Restricted, model: Quadratic, seed: int) -> float:
    # One feature's Hessian is diagonally dominant, so twice its diagonal bounds it.
    metric, point = 2.0 * model.curvature, np.empty(len(model.weights))
    largest = 0.0
    for first, last in shuffled_batches(model, penalty.runs, seed):
        for run in range(first, last):
            start, end = penalty.runs[run], penalty.runs[run + 1]
            for position in range(start, end):
                step = slope(model, position) / metric[position]
                point[position] = model.weights[position] - step
            _clip(point, metric, start, end, penalty.strengths[run])
            for position in range(start, end):
                largest = max(largest, 2.0 * move(model, position, point[position]))
    return largest
