"""A proximal Newton method on working sets (Lee, Sun and Saunders 2014).

See docs/research/solver.md.
"""

from typing import NamedTuple

import numpy as np

from dialact_training.solver.compiled import Floats, compiled
from dialact_training.solver.design import Design, WorkingSet, multiply, multiply_transposed
from dialact_training.solver.loss import SoftmaxLoss
from dialact_training.solver.penalties.base import Penalty, Restricted
from dialact_training.solver.quadratic import (
    Pairs,
    Quadratic,
    approximate,
    move,
    predicted_change,
    slope,
    thin,
)

THINNING = 0.3  # The Hessian samples probabilities below this share of the mean doubt.
DAMPING = 0.1  # A weight without curvature moves a score by about the inverse of this, at most.
FORCING = 0.1  # Sweeps stop once they have cut the violation to this share.
MAX_SWEEPS = 100
# The Hessian samples rows too, if it has several times as many pairs as both of these ask for.
LEAST_PAIRS, PAIRS_PER_WEIGHT = 40_000, 10
GOOD_PROGRESS = 0.7  # the share of the violation that a step may leave
SMALL_PROBLEM = 200_000  # nonzeros times classes, below which the exact Hessian is cheap
SUFFICIENT_DECREASE = 1e-3
MAX_HALVINGS = 30
ROUNDING = 1e-14  # of the objective


class Outcome(NamedTuple):
    objective: float
    violation: float  # the largest move of a unit proximal gradient step; zero at the optimum
    n_steps: int


class Solver:
    """Holds a problem and the current weights, so that each solve starts where the last ended."""

    def __init__(self, design: Design, loss: SoftmaxLoss, start: Floats | None = None) -> None:
        self._design, self._loss = design, loss
        shape = len(design.largest), loss.n_classes
        self._weights = np.zeros(shape)  # The last row holds the centred design's intercepts.
        if start is None:
            self._weights[-1] = loss.best_intercepts()
        else:
            self._weights[:] = start
            self._weights[-1] += design.centres @ start[:-1]
        self._gradient = np.empty(shape)
        self._scores = np.empty((len(loss.labels), loss.n_classes))
        working = WorkingSet.of(self._weights != 0.0)
        multiply(design, working, self._weights.take(working.keys), self._scores)
        self._loss_value, self._probabilities = loss.evaluate(self._scores)
        self._update_gradient()

    def coefficients(self) -> tuple[Floats, Floats]:
        """Copies of the (features, classes) weights and of the intercepts, which sum to zero."""
        centred = np.flatnonzero(self._design.centres)
        intercepts = self._weights[-1] - self._design.centres[centred] @ self._weights[centred]
        return self._weights[:-1].copy(), intercepts - intercepts.mean()

    def solve(self, penalty: Penalty, *, tolerance: float, max_steps: int) -> Outcome:
        """Take Newton steps until the violation is within `tolerance`, or none helps."""
        n_steps, stalled = 0, False
        sample_rows, last_violation = True, np.inf
        while True:
            working = self._working_set(penalty)
            restricted = _WithIntercepts(penalty, working)
            weights, gradient = self._weights.take(working.keys), self._gradient.take(working.keys)
            violations = abs(weights - restricted.prox(weights - gradient))
            violation = float(violations.max())
            if violation <= tolerance or n_steps == max_steps or stalled:
                return Outcome(self._loss_value + restricted.value(weights), violation, n_steps)
            # A sample of rows can miss a rare feature, so slow progress puts an end to sampling.
            sample_rows &= violation < GOOD_PROGRESS * last_violation
            last_violation = violation
            pairs = self._pairs(len(weights), sample_rows)
            damping = DAMPING * self._design.largest[working.columns] * (violations + tolerance)
            model = approximate(self._design, working, pairs, weights, gradient, damping)
            _minimise(model, restricted, max(FORCING * violation, 0.3 * tolerance))
            stalled = not self._search_line(model, working, restricted)
            n_steps += 1

    def _working_set(self, penalty: Penalty) -> WorkingSet:
        chosen = self._weights != 0.0
        penalty.admit(self._gradient[:-1], chosen[:-1])
        chosen[-1] = True
        return WorkingSet.of(chosen)

    def _pairs(self, n_weights: int, sample_rows: bool) -> Pairs:
        labels, shares, probabilities = self._loss.labels, self._loss.shares, self._probabilities
        if len(self._design.values) * self._loss.n_classes < SMALL_PROBLEM:
            return thin(probabilities, labels, shares, 0.0)
        floor = THINNING * float((shares * (1.0 - probabilities.max(axis=1))).sum())
        pairs = thin(probabilities, labels, shares, floor)
        surplus = len(pairs.rows) // max(LEAST_PAIRS, PAIRS_PER_WEIGHT * n_weights)
        if not sample_rows or surplus < 2:
            return pairs
        sampled = np.random.default_rng(0).random(len(labels)) * surplus < 1.0
        return thin(probabilities, labels, shares * sampled * surplus, floor)

    def _search_line(self, model: Quadratic, working: WorkingSet, penalty: Restricted) -> bool:
        """Move towards the model's weights by Armijo's rule, if any step helps."""
        direction = model.weights - model.origin
        shifts = np.empty_like(self._scores)
        multiply(self._design, working, direction, shifts)
        penalty_before = penalty.value(model.origin)
        before = self._loss_value + penalty_before
        promised = (model.gradient * direction).sum() + penalty.value(model.weights)
        promised -= penalty_before
        step, weights = 1.0, model.weights
        for _ in range(MAX_HALVINGS):
            scores = self._scores + shifts
            loss_value, probabilities = self._loss.evaluate(scores)
            change = loss_value + penalty.value(weights) - before
            if change <= SUFFICIENT_DECREASE * step * promised + ROUNDING * before:
                self._weights.put(working.keys, weights)
                self._scores, self._probabilities = scores, probabilities
                self._loss_value = loss_value
                self._update_gradient()
                return True
            step /= 2
            shifts /= 2
            weights = model.origin + step * direction
        return False

    def _update_gradient(self) -> None:
        multiply_transposed(self._design, self._loss.residuals(self._probabilities), self._gradient)


class _WithIntercepts:
    """A penalty on a working set whose last column, the intercepts, goes free."""

    def __init__(self, penalty: Penalty, working: WorkingSet) -> None:
        self._penalty = penalty.restrict(working.without_last_column())
        self._first = int(working.runs[-2])

    def value(self, weights: Floats) -> float:
        return self._penalty.value(weights[: self._first])

    def prox(self, point: Floats) -> Floats:
        return np.concatenate([self._penalty.prox(point[: self._first]), point[self._first :]])

    def sweep(self, model: Quadratic, seed: int) -> float:
        return max(_sweep_free(model, self._first), self._penalty.sweep(model, seed))


@compiled
def _sweep_free(model: Quadratic, first: int) -> float:
    largest = 0.0
    for position in range(first, len(model.weights)):
        weight = model.weights[position] - slope(model, position) / model.curvature[position]
        largest = max(largest, move(model, position, weight))
    return largest


def _minimise(model: Quadratic, penalty: Restricted, tolerance: float) -> None:
    """Coordinate descent with Nesterov's momentum between sweeps, restarted when it overshoots."""
    point = (model.weights, model.shifts, model.mean_shifts)
    previous = [part.copy() for part in point]
    last_value, streak = np.inf, 0
    for seed in range(MAX_SWEEPS):
        if penalty.sweep(model, seed) <= tolerance or seed == MAX_SWEEPS - 1:
            break
        value = predicted_change(model) + penalty.value(model.weights)
        streak = streak + 1 if value < last_value else 1
        last_value = value
        for part, before in zip(point, previous, strict=True):
            _extrapolate(part, before, (streak - 1) / (streak + 2))


@compiled
def _extrapolate(current: Floats, previous: Floats, momentum: float) -> None:
    for index in range(len(current)):
        value = current[index]
        current[index] += momentum * (value - previous[index])
        previous[index] = value
