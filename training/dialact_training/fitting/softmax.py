"""The one optimiser of sparse softmax models: of acts, of frames, and of values in N-best lists.

It minimises the cross-entropy by FTRL-Proximal, one example at a time, with optional dropout.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array

from dialact_training.data.dataset import Indices
from dialact_training.fitting.ftrl import Rows, Singles, Table, step
from dialact_training.solver.compiled import compiled

# Most weights' gradients are below this in most steps, and skipping them saves most of the time.
_NEGLIGIBLE = 2e-3
_BIAS_RATE = 0.3


class Problem(NamedTuple):
    """What to fit. In the plain case, each row is an example and chooses among the classes."""

    features: csr_array  # (rows, features)
    targets: csr_array  # (rows, classes) probabilities, which sum to 1 in each example
    # (classes, parts). A class scores the sum of its parts, and the weights belong to the parts.
    parts: csr_array | None = None
    offsets: Singles | None = None  # (rows, parts): fixed scores, to which the weights add
    # The first row of each example, and then the end. One softmax spans an example's rows.
    starts: Indices | None = None


class Schedule(NamedTuple):
    passes: int
    rate: float
    l1: float = 0.0  # the summed gradient that a weight needs to leave zero
    dropout: float = 0.0  # the share of an example's features that a step hides
    margin: float = 0.0  # taken from the target's score in training (Gimpel and Smith 2010)
    seed: int = 0


class Solution(NamedTuple):
    weights: Singles  # (features, parts)
    bias: Singles  # (classes,)


def one_hot(labels: Indices, classes: int) -> csr_array:
    """Targets that are certain."""
    ones, starts = np.ones(len(labels), np.float32), np.arange(len(labels) + 1)
    return csr_array((ones, labels, starts), (len(labels), classes))


def fit_softmax(problem: Problem, schedule: Schedule) -> Solution:
    rows, classes = problem.targets.shape
    features, targets = Rows.of(problem.features), Rows.of(problem.targets)
    parts = Rows.of(eye_array(classes) if problem.parts is None else problem.parts)
    offsets = np.zeros((0, 0)) if problem.offsets is None else problem.offsets
    offsets = np.ascontiguousarray(offsets, np.float32)
    starts = np.arange(rows + 1) if problem.starts is None else problem.starts
    weights, bias = Table.zeros(features.width, parts.width), Table.zeros(1, classes)
    settings = np.array([schedule.rate, schedule.l1, schedule.margin], np.float32)
    random, kept = np.random.default_rng(schedule.seed), np.float32(1 - schedule.dropout)
    for _ in range(schedule.passes):
        shown = random.random(len(features.values), np.float32) < kept
        thinned = features._replace(values=features.values * shown / kept)
        order = random.permutation(len(starts) - 1)
        _pass(thinned, targets, parts, offsets, starts, order, weights, bias, settings)
    return Solution(weights.weights, bias.weights[0])


@compiled
def _pass(
    features: Rows, targets: Rows, parts: Rows, offsets: Singles, starts: Indices,
    order: Indices, table: Table, bias: Table, settings: Singles,
) -> None:  # fmt: skip
    """One step for each example in `order`."""
    rate, l1, margin = settings
    classes = targets.width
    sums, wrong = np.empty(parts.width, np.float32), np.empty(parts.width, np.intp)
    for example in order:
        first, end = starts[example], starts[example + 1]
        scores = np.empty((end - first, classes), np.float32)
        for row in range(first, end):
            _sum_weights(features, row, table.weights, offsets, sums)
            for each in range(classes):
                score = bias.weights[0, each]
                for entry in range(parts.starts[each], parts.starts[each + 1]):
                    score += sums[parts.columns[entry]]
                scores[row - first, each] = score
        _subtract_targets(scores, targets, first, margin)
        _normalise(scores)
        _subtract_targets(scores, targets, first, np.float32(1))  # which leaves the gradient

        for row in range(first, end):
            sums[:] = 0
            for each in range(classes):
                error = scores[row - first, each]
                if abs(error) > _NEGLIGIBLE / classes:
                    step(bias, 0, each, error, _BIAS_RATE, 0.0)
                    for entry in range(parts.starts[each], parts.starts[each + 1]):
                        sums[parts.columns[entry]] += error
            count = 0
            for part in range(parts.width):
                wrong[count] = part
                count += abs(sums[part]) > _NEGLIGIBLE
            for entry in range(features.starts[row], features.starts[row + 1]):
                column, value = features.columns[entry], features.values[entry]
                for place in range(count if value else 0):
                    step(table, column, wrong[place], value * sums[wrong[place]], rate, l1)


@compiled
def _sum_weights(
    features: Rows, row: int, weights: Singles, offsets: Singles, sums: Singles
) -> None:
    sums[:] = 0
    if len(offsets):
        for part in range(len(sums)):
            sums[part] = offsets[row, part]
    for entry in range(features.starts[row], features.starts[row + 1]):
        value, of_feature = features.values[entry], weights[features.columns[entry]]
        if value != 0:
            for part in range(len(sums)):
                sums[part] += value * of_feature[part]


@compiled
def _subtract_targets(scores: Singles, targets: Rows, first: int, factor: np.float32) -> None:
    for place in range(len(scores)):
        for entry in range(targets.starts[first + place], targets.starts[first + place + 1]):
            scores[place, targets.columns[entry]] -= factor * targets.values[entry]


@compiled
def _normalise(scores: Singles) -> None:
    """Turn scores into probabilities. The floor keeps clear of slow, subnormal numbers."""
    flat, top = scores.reshape(-1), scores.max()
    total = np.float32(0)
    for place in range(len(flat)):
        flat[place] = np.exp(max(flat[place] - top, np.float32(-30)))
        total += flat[place]
    for place in range(len(flat)):
        flat[place] /= total
