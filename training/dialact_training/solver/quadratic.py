"""The loss to second order around the current weights, on a working set.

A row's Hessian in its scores is diag(p) - p p'. Few of its classes are likely, so p is thinned
to a few (row, class) pairs. The gradient stays exact, so thinning changes the route and not the
optimum. See docs/research/solver.md.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialact_training.solver.compiled import Floats, Indices, compiled, inlined
from dialact_training.solver.design import Design, WorkingSet

_GOLDEN_RATIO = 0.6180339887498949


class Pairs(NamedTuple):
    """The (row, class) pairs that keep their curvature, ordered by row."""

    starts: Indices  # (rows + 1,)
    rows: Indices  # (pairs,)
    classes: Indices  # (pairs,)
    probabilities: Floats  # (pairs,), summing to one in each row
    scales: Floats  # (rows,), the root of each row's share of the Hessian


class Quadratic(NamedTuple):
    """The model, and a point in it. Only `move` changes the last three arrays."""

    origin: Floats  # (size,), the weights at which the model was made
    gradient: Floats  # (size,), at the origin
    curvature: Floats  # (size,), the Hessian's diagonal, damping included
    damping: Floats  # (size,)
    starts: Indices  # (size + 1,), each weight's entries
    entry_pairs: Indices  # (entries,)
    entry_values: NDArray[np.float32]  # (entries,)
    pair_rows: Indices  # (pairs,)
    pair_probabilities: Floats  # (pairs,)
    weights: Floats  # (size,)
    shifts: Floats  # (pairs,), how far each pair's score has moved
    mean_shifts: Floats  # (rows,), the mean of a row's shifts under its probabilities


@inlined
def slope(model: Quadratic, position: int) -> float:
    """The model's derivative in one weight."""
    total = model.gradient[position]
    total += model.damping[position] * (model.weights[position] - model.origin[position])
    for entry in range(model.starts[position], model.starts[position + 1]):
        pair = model.entry_pairs[entry]
        relative = model.shifts[pair] - model.mean_shifts[model.pair_rows[pair]]
        total += model.entry_values[entry] * model.pair_probabilities[pair] * relative
    return float(total)


@inlined
def move(model: Quadratic, position: int, weight: float) -> float:
    """Set one weight. Gives the size of the move, in the units of a gradient."""
    change = weight - model.weights[position]
    if change != 0.0:
        model.weights[position] = weight
        for entry in range(model.starts[position], model.starts[position + 1]):
            pair, shift = model.entry_pairs[entry], change * model.entry_values[entry]
            model.shifts[pair] += shift
            model.mean_shifts[model.pair_rows[pair]] += shift * model.pair_probabilities[pair]
    return float(abs(change) * model.curvature[position])


@compiled
def predicted_change(model: Quadratic) -> float:
    """How much the model says that the loss has changed since the origin."""
    total = 0.0
    for position in range(len(model.weights)):
        change = model.weights[position] - model.origin[position]
        total += change * (model.gradient[position] + 0.5 * model.damping[position] * change)
    for pair in range(len(model.shifts)):
        relative = model.shifts[pair] - model.mean_shifts[model.pair_rows[pair]]
        total += 0.5 * model.pair_probabilities[pair] * relative**2
    return total


@compiled
def thin(probabilities: Floats, labels: Indices, shares: Floats, floor: float) -> Pairs:
    """Keep probabilities above `floor`, and a systematic sample of the rest, raised to `floor`."""
    n_rows, n_classes = probabilities.shape
    capacity = n_rows * n_classes
    rows, classes = np.empty(capacity, np.uint32), np.empty(capacity, np.uint32)
    kept, scales = np.empty(capacity), np.zeros(n_rows)
    starts = np.zeros(n_rows + 1, np.uint32)
    owed = floor * (np.arange(n_classes) * _GOLDEN_RATIO % 1.0)  # Classes sample different rows.
    end = 0
    for row in range(n_rows):
        start, total = end, 0.0
        for k in range(n_classes):
            probability = probabilities[row, k]
            if k == labels[row]:  # A badly wrong row is steep and flat, and would be overshot.
                probability = max(probability, floor)
            elif probability <= floor:
                owed[k] += probability
                if owed[k] <= floor:
                    continue
                owed[k] -= floor
                probability = floor
            rows[end], classes[end], kept[end] = row, k, probability
            total += probability
            end += 1
        if end - start < 2 or shares[row] == 0.0:  # One class alone has no curvature.
            end = start
        for pair in range(start, end):
            kept[pair] /= total
        starts[row + 1], scales[row] = end, np.sqrt(shares[row] * total)
    return Pairs(starts, rows[:end], classes[:end], kept[:end], scales)


def approximate(
    design: Design,
    working: WorkingSet,
    pairs: Pairs,
    weights: Floats,
    gradient: Floats,
    damping: Floats,
) -> Quadratic:
    """The model at `weights`. These, `gradient` and `damping` are on the working set."""
    capacity = _count_entries(design, working, pairs)
    entry_pairs, entry_values = np.empty(capacity, np.uint32), np.empty(capacity, np.float32)
    starts, curvature = _gather_entries(design, working, pairs, entry_pairs, entry_values)
    return Quadratic(
        origin=weights,
        gradient=gradient,
        curvature=curvature + damping,
        damping=damping,
        starts=starts,
        entry_pairs=entry_pairs,
        entry_values=entry_values,
        pair_rows=pairs.rows,
        pair_probabilities=pairs.probabilities,
        weights=weights.copy(),
        shifts=np.zeros(len(pairs.rows)),
        mean_shifts=np.zeros(len(pairs.scales)),
    )


@compiled
def _count_entries(design: Design, working: WorkingSet, pairs: Pairs) -> int:
    """An upper bound. Pages of the buffers that are never written cost no memory."""
    total = np.int64(0)
    for run in range(len(working.runs) - 1):
        column = working.columns[working.runs[run]]
        width = np.int64(working.runs[run + 1] - working.runs[run])
        for entry in range(design.starts[column], design.starts[column + 1]):
            row = design.rows[entry]
            total += min(width, np.int64(pairs.starts[row + 1] - pairs.starts[row]))
    return int(total)


@compiled
def _gather_entries(
    design: Design,
    working: WorkingSet,
    pairs: Pairs,
    entry_pairs: Indices,
    entry_values: NDArray[np.float32],
) -> tuple[Indices, Floats]:
    """List the pairs that each weight touches. Gives where each list starts, and the diagonal."""
    n_classes = working.n_classes
    # A column is dealt out to all classes, without a branch, and the wanted hands are kept.
    depth = len(pairs.scales) | 1
    hand_pairs = np.empty((n_classes, depth), np.uint32)
    hand_values = np.empty((n_classes, depth), np.float32)
    hand_sizes = np.zeros(n_classes, np.uint32)
    starts, curvature = np.zeros(len(working.keys) + 1, np.uint64), np.empty(len(working.keys))
    end = 0
    for run in range(len(working.runs) - 1):
        column = working.columns[working.runs[run]]
        hand_sizes[:] = 0
        for entry in range(design.starts[column], design.starts[column + 1]):
            row = design.rows[entry]
            value = design.values[entry] * pairs.scales[row]
            for pair in range(pairs.starts[row], pairs.starts[row + 1]):
                k = pairs.classes[pair]
                size = hand_sizes[k]
                hand_pairs[k, size], hand_values[k, size], hand_sizes[k] = pair, value, size + 1
        for position in range(working.runs[run], working.runs[run + 1]):
            k, total = working.classes[position], 0.0
            for card in range(hand_sizes[k]):
                entry_pairs[end], entry_values[end] = hand_pairs[k, card], hand_values[k, card]
                probability = pairs.probabilities[hand_pairs[k, card]]
                total += probability * (1.0 - probability) * np.float64(hand_values[k, card]) ** 2
                end += 1
            starts[position + 1], curvature[position] = end, total
    return starts, curvature
