"""Fits the weights of whole readings by FTRL-Proximal (McMahan et al. 2013).

The loss couples parts through their shapes, and values through their parts, so it is not the
plain softmax of `SparseLogLinear`. A few stochastic passes with dropout also regularise,
and the L1 term leaves exact zeros.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialact_training.data.dataset import Indices
from dialact_training.learners.readings.problem import Problem
from dialact_training.solver.compiled import compiled, inlined

Singles = NDArray[np.float32]

_DAMPING = 0.5  # FTRL's beta
_NEGLIGIBLE_GRADIENT = 2e-3  # most parts of most turns are below this, and are not updated
_DROPOUT = 0.15
# Shapes and shared value features are few and frequent, so they can take longer steps.
_DENSE_RATE = 0.3
_DENSE_L1 = 0.1


class Table(NamedTuple):
    """Weights with FTRL's two running sums."""

    weights: Singles
    pull: Singles
    norm: Singles  # the root of the summed squared gradients

    @classmethod
    def zeros(cls, rows: int, columns: int) -> "Table":
        return cls(*np.zeros((3, rows, columns), np.float32))


class Model(NamedTuple):
    parts: Table  # (1 + features, parts)
    values: Table  # (value features, open parts + 1); the last column counts for every part
    shapes: Table  # (1, shapes)


@inlined
def _step(table: Table, row: int, column: int, gradient: float, rate: float, l1: float) -> None:
    before = table.norm[row, column]
    after = np.sqrt(before * before + gradient * gradient)
    pull = table.pull[row, column] + gradient - (after - before) / rate * table.weights[row, column]
    table.norm[row, column], table.pull[row, column] = after, pull
    table.weights[row, column] = -np.sign(pull) * max(abs(pull) - l1, 0) * rate / (_DAMPING + after)


@compiled
def _infer(problem: Problem, model: Model, turn: int, scale: float) -> tuple[Singles, Singles]:
    """The probability of each shape, and each filler's share of its part."""
    turns, mentions, shapes = problem.turns, problem.mentions, problem.shapes
    scores = np.zeros(shapes.width, np.float32)
    for entry in range(turns.starts[turn], turns.starts[turn + 1]):
        value, weights = turns.values[entry], model.parts.weights[turns.columns[entry]]
        for part in range(len(scores)):
            scores[part] += value * weights[part]
    scores *= scale

    first, last = problem.filler_starts[turn], problem.filler_starts[turn + 1]
    odds, totals = np.zeros(last - first), np.ones(problem.open_parts)
    for filler in range(first, last):
        mention, part = problem.filler_mention[filler], problem.filler_part[filler]
        score = 0.0
        for entry in range(mentions.starts[mention], mentions.starts[mention + 1]):
            weights = model.values.weights[mentions.columns[entry]]
            score += mentions.values[entry] * (weights[part] + weights[-1])
        odds[filler - first] = np.exp(min(score * scale, 500.0))
        totals[part] += odds[filler - first]
    scores[: problem.open_parts] += np.log(totals)

    probs = model.shapes.weights[0] * np.float32(scale)
    for shape in range(len(probs)):
        for entry in range(shapes.starts[shape], shapes.starts[shape + 1]):
            probs[shape] += scores[shapes.columns[entry]]
    probs = np.exp(probs - probs.max())
    shares = odds / totals[problem.filler_part[first:last]]
    return probs / probs.sum(), shares.astype(np.float32)


@compiled
def _epoch(problem: Problem, model: Model, order: Indices, rate: float, l1: float) -> None:
    turns, mentions, shapes = problem.turns, problem.mentions, problem.shapes
    for turn in order:
        probs, shares = _infer(problem, model, turn, 1.0)
        expected, gradient = np.zeros(shapes.width), np.zeros(shapes.width)
        for shape in range(len(probs)):
            error = probs[shape] - (shape == problem.true_shape[turn])
            if abs(error) > _NEGLIGIBLE_GRADIENT / len(probs):
                _step(model.shapes, 0, shape, error, _DENSE_RATE, 0.0)
                for entry in range(shapes.starts[shape], shapes.starts[shape + 1]):
                    expected[shapes.columns[entry]] += probs[shape]
                    gradient[shapes.columns[entry]] += error

        first = problem.filler_starts[turn]
        for filler in range(first, problem.filler_starts[turn + 1]):
            mention, part = problem.filler_mention[filler], problem.filler_part[filler]
            error = expected[part] * shares[filler - first] - problem.filler_true[filler]
            for entry in range(mentions.starts[mention], mentions.starts[mention + 1]):
                row, slope = mentions.columns[entry], error * mentions.values[entry]
                if problem.shared[row]:
                    _step(model.values, row, part, slope, _DENSE_RATE, _DENSE_L1)
                    _step(model.values, row, problem.open_parts, slope, _DENSE_RATE, _DENSE_L1)
                else:
                    _step(model.values, row, part, slope, 2 * rate, l1)

        wrong = np.flatnonzero(np.abs(gradient) > _NEGLIGIBLE_GRADIENT)
        for entry in range(turns.starts[turn], turns.starts[turn + 1]):
            for part in wrong:
                slope = gradient[part] * turns.values[entry]
                _step(model.parts, turns.columns[entry], int(part), slope, rate, l1)


@compiled
def label_probabilities(problem: Problem, model: Model, rows: Indices, scale: float) -> Singles:
    """The probability of each row's true shape and true fillers, all scores times `scale`."""
    found = np.zeros(len(rows), np.float32)
    for position, turn in enumerate(rows):
        if problem.true_shape[turn] >= 0:
            probs, shares = _infer(problem, model, turn, scale)
            fillers = slice(problem.filler_starts[turn], problem.filler_starts[turn + 1])
            true = problem.filler_true[fillers] > 0
            found[position] = probs[problem.true_shape[turn]] * shares[true].prod()
    return found


def _run(problem: Problem, rows: Indices, epochs: int, rate: float, l1: float, seed: int) -> Model:
    model = Model(
        Table.zeros(problem.turns.width, problem.shapes.width),
        Table.zeros(problem.mentions.width, problem.open_parts + 1),
        Table.zeros(1, len(problem.shapes.starts) - 1),
    )
    random, turns = np.random.default_rng(seed), problem.turns
    for _ in range(epochs):
        draws = random.random(len(turns.values), np.float32)
        kept = (draws >= _DROPOUT).astype(np.float32) / np.float32(1 - _DROPOUT)
        kept[turns.columns == 0] = 1
        thinned = problem._replace(turns=turns._replace(values=turns.values * kept))
        _epoch(thinned, model, random.permutation(rows), rate, l1)
    return model


def fit_model(
    problem: Problem, rows: Indices, *, epochs: int, rate: float, l1: float, runs: int
) -> Model:
    """The mean of several runs' weights, which depends less on the order of the turns."""
    mean = _run(problem, rows, epochs, rate, l1, seed=0)
    for seed in range(1, runs):
        for table, other in zip(mean, _run(problem, rows, epochs, rate, l1, seed), strict=True):
            table.weights[:] += (other.weights - table.weights) / (seed + 1)
    return mean
