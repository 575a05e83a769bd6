"""The group lasso and the sparse group lasso (equations 7 and 9)."""

from typing import NamedTuple

import numpy as np

from dialact_training.solver.compiled import Floats, Indices, compiled
from dialact_training.solver.design import WorkingSet
from dialact_training.solver.penalties.base import Mask, descend, shrink, shuffled_batches
from dialact_training.solver.quadratic import Quadratic, move, slope

_FADING = 0.95  # A group that one sweep shrinks to this share may belong at zero.
_RAY_PERIOD = 16  # Sweeps between ray searches of every group.


class GroupLasso(NamedTuple):
    """l1 |W|_1 + the sum over groups of strength * |W_group|_2."""

    l1: float
    strengths: Floats  # (groups,)
    # Weight (j, k) is in group `of_feature[j] + of_class[k]`.
    of_feature: Indices
    of_class: Indices

    def admit(self, gradient: Floats, chosen: Mask) -> None:
        _admit(self, gradient, chosen)

    def restrict(self, working: WorkingSet) -> "_Restricted":
        groups = self.of_feature[working.columns] + self.of_class[working.classes]
        present = np.bincount(groups, minlength=len(self.strengths)) > 0
        renumbered = (np.cumsum(present) - 1).astype(np.uint32)[groups]
        strengths = self.strengths[present]
        return _Restricted(self.l1, strengths, working.runs, renumbered, *_members(renumbered))


class _Restricted(NamedTuple):
    l1: float
    strengths: Floats  # (groups in the working set,)
    runs: Indices
    groups: Indices  # (size,), each weight's group
    members: Indices  # (size,), positions in the working set, group by group
    starts: Indices  # (groups in the working set + 1,), into `members`

    def value(self, weights: Floats) -> float:
        lengths = _lengths(self, weights)
        return float(self.l1 * abs(weights).sum() + (self.strengths * lengths).sum())

    def prox(self, point: Floats) -> Floats:
        shrunk = point - np.clip(point, -self.l1, self.l1)
        lengths = _lengths(self, shrunk)
        factors = np.maximum(lengths - self.strengths, 0.0) / np.where(lengths > 0, lengths, 1.0)
        return np.asarray(shrunk * factors[self.groups])

    def sweep(self, model: Quadratic, seed: int) -> float:
        return _sweep(self, model, seed)


@compiled
def _admit(penalty: GroupLasso, gradient: Floats, chosen: Mask) -> None:
    pull = np.zeros(len(penalty.strengths))  # Squared, and infinite for a group that is in use.
    for j in range(gradient.shape[0]):
        for k in range(gradient.shape[1]):
            excess = np.inf if chosen[j, k] else shrink(gradient[j, k], penalty.l1)
            pull[penalty.of_feature[j] + penalty.of_class[k]] += excess**2
    is_open = pull > penalty.strengths**2
    for j in range(gradient.shape[0]):
        for k in range(gradient.shape[1]):
            if is_open[penalty.of_feature[j] + penalty.of_class[k]]:
                chosen[j, k] |= abs(gradient[j, k]) > penalty.l1


@compiled
def _members(groups: Indices) -> tuple[Indices, Indices]:
    """A counting sort."""
    sizes = np.bincount(groups)
    starts = np.zeros(len(sizes) + 1, np.int64)
    starts[1:] = np.cumsum(sizes)
    members, ends = np.empty(len(groups), np.uint32), starts.copy()
    for position, group in enumerate(groups):
        members[ends[group]] = position
        ends[group] += 1
    return members, starts


@compiled
def _lengths(penalty: _Restricted, weights: Floats) -> Floats:
    squares = np.zeros(len(penalty.strengths))
    for position, group in enumerate(penalty.groups):
        squares[group] += weights[position] ** 2
    return np.sqrt(squares)


@compiled
def _sweep(penalty: _Restricted, model: Quadratic, seed: int) -> float:
    # Away from zero, a group's norm lies under a ridge penalty that touches it.
    before = _lengths(penalty, model.weights)
    ridge = penalty.strengths / before
    largest = 0.0
    for first, end in shuffled_batches(model, penalty.runs, seed):
        for position in range(penalty.runs[first], penalty.runs[end]):
            group = penalty.groups[position]
            if before[group] > 0.0:
                largest = max(largest, descend(model, position, penalty.l1, ridge[group]))

    # That never reaches zero or leaves it, so groups at zero or on their way get a ray search.
    after = _lengths(penalty, model.weights)
    ray = np.empty(len(model.weights))
    for group, strength in enumerate(penalty.strengths):
        if after[group] <= _FADING * before[group] or seed % _RAY_PERIOD == 0:
            members = penalty.members[penalty.starts[group] : penalty.starts[group + 1]]
            moved = _search_ray(model, members, ray, penalty.l1, strength, after[group] == 0.0)
            largest = max(largest, moved)
    return largest


@compiled
def _search_ray(
    model: Quadratic, members: Indices, ray: Floats, l1: float, strength: float, is_zero: bool
) -> float:
    """Set a group to the best multiple, perhaps zero, of its weights or of its steepest descent.

    Along a ray the penalty is linear, and the model's slope at both ends gives its curvature.
    """
    at_start = absolute = squared = 0.0
    for position in members:
        derivative = slope(model, position)
        ray[position] = -shrink(derivative, l1) if is_zero else model.weights[position]
        at_start += ray[position] * derivative
        absolute += abs(ray[position])
        squared += ray[position] ** 2
    if is_zero and squared <= strength**2:
        return 0.0
    at_end = 0.0
    for position in members:
        move(model, position, ray[position] if is_zero else 0.0)
    for position in members:
        at_end += ray[position] * slope(model, position)

    at_zero, at_one = (at_start, at_end) if is_zero else (at_end, at_start)
    descent = -(at_zero + l1 * absolute + strength * np.sqrt(squared))
    multiple = descent / (at_one - at_zero) if descent > 0.0 and at_one > at_zero else 0.0
    largest = 0.0
    for position in members:
        move(model, position, multiple * ray[position])
        largest = max(largest, abs(ray[position]) * model.curvature[position])
    return largest * (multiple if is_zero else abs(multiple - 1.0))
