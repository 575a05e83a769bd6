"""The group lasso and the sparse group lasso (equations 7 and 9)."""

from typing import NamedTuple

import numpy as np

from dialact_training.solver.compiled import Floats, Indices, compiled
from dialact_training.solver.design import WorkingSet
from dialact_training.solver.penalties.base import Mask, shrink, shuffled
from dialact_training.solver.quadratic import Quadratic, move, slope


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
        sizes = np.bincount(groups, minlength=len(self.strengths))
        starts = np.concatenate([[0], np.cumsum(sizes[sizes > 0])])
        return _Restricted(self.l1, self.strengths[sizes > 0], starts, _by_group(groups, sizes))


class _Restricted(NamedTuple):
    l1: float
    strengths: Floats  # (groups in the working set,)
    starts: Indices  # (groups in the working set + 1,)
    members: Indices  # positions in the working set, group by group

    def value(self, weights: Floats) -> float:
        return _value(self, weights)

    def prox(self, point: Floats) -> Floats:
        return _prox(self, point)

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
def _by_group(groups: Indices, sizes: Indices) -> Indices:
    """A counting sort."""
    members, ends = np.empty(len(groups), np.uint32), np.cumsum(sizes) - sizes
    for position, group in enumerate(groups):
        members[ends[group]] = position
        ends[group] += 1
    return members


@compiled
def _norms(weights: Floats, members: Indices) -> tuple[float, float]:
    """A group's L1 and L2 norms."""
    absolute = squared = 0.0
    for position in members:
        absolute += abs(weights[position])
        squared += weights[position] ** 2
    return absolute, np.sqrt(squared)


@compiled
def _value(penalty: _Restricted, weights: Floats) -> float:
    total = 0.0
    for group, strength in enumerate(penalty.strengths):
        members = penalty.members[penalty.starts[group] : penalty.starts[group + 1]]
        absolute, length = _norms(weights, members)
        total += penalty.l1 * absolute + strength * length
    return total


@compiled
def _prox(penalty: _Restricted, point: Floats) -> Floats:
    result = np.empty_like(point)
    for group, strength in enumerate(penalty.strengths):
        members = penalty.members[penalty.starts[group] : penalty.starts[group + 1]]
        for position in members:
            result[position] = shrink(point[position], penalty.l1)
        length = _norms(result, members)[1]
        for position in members:
            result[position] *= 1.0 - strength / length if length > strength else 0.0
    return result


@compiled
def _sweep(penalty: _Restricted, model: Quadratic, seed: int) -> float:
    largest = 0.0
    ray = np.empty(len(model.weights))
    for group in shuffled(len(penalty.strengths), seed):
        members = penalty.members[penalty.starts[group] : penalty.starts[group + 1]]
        l1, strength = penalty.l1, penalty.strengths[group]
        length = _norms(model.weights, members)[1]
        if length > 0.0:
            # Away from zero, the norm lies under a ridge penalty that touches it here.
            for member in shuffled(len(members), seed + group):
                position = members[member]
                curvature = model.curvature[position]
                pull = curvature * model.weights[position] - slope(model, position)
                weight = shrink(pull, l1) / (curvature + strength / length)
                largest = max(largest, move(model, position, weight))
            for position in members:
                ray[position] = model.weights[position]
        else:
            for position in members:
                ray[position] = -shrink(slope(model, position), l1)
            if _norms(ray, members)[1] <= strength:
                continue
        largest = max(largest, _search_ray(model, members, ray, l1, strength))
    return largest


@compiled
def _search_ray(
    model: Quadratic, members: Indices, ray: Floats, l1: float, strength: float
) -> float:
    """Set a group, now at zero or at `ray`, to the best multiple of `ray`, which may be zero.

    Along a ray the penalty is linear, and the model's slope at two points gives its curvature.
    """
    at_zero = _slope_along(model, members, ray, 0.0)
    at_one = _slope_along(model, members, ray, 1.0)
    absolute, length = _norms(ray, members)
    descent = -(at_zero + l1 * absolute + strength * length)
    multiple = descent / (at_one - at_zero) if descent > 0.0 and at_one > at_zero else 0.0
    largest = 0.0
    for position in members:
        largest = max(largest, move(model, position, multiple * ray[position]))
    return largest


@compiled
def _slope_along(model: Quadratic, members: Indices, ray: Floats, multiple: float) -> float:
    for position in members:
        move(model, position, multiple * ray[position])
    total = 0.0
    for position in members:
        total += ray[position] * slope(model, position)
    return total
