"""Fits the user's own labels, for many acts with few examples each.

In place of a penalty, each step hides most of an example's features (Wager, Wang and Liang 2013)
and handicaps its true act by a margin (Gimpel and Smith 2010). So the weight spreads over all
that a sentence says, where a sparse model would lean on one keyword.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from dialact.scorers.base import Floats
from dialact_training.data.dataset import Indices
from dialact_training.fitting.calibration import calibrated_loss
from dialact_training.fitting.frame import Task
from dialact_training.learners.dropout.blend import judges
from dialact_training.learners.dropout.model import Model, Singles, commonest
from dialact_training.solver.compiled import compiled

_MARGIN_PER_STEP = 1.5
_STEPS = 200_000
_LEAST_PASSES, _MOST_PASSES = 8, 150
_RARITY_POWER = 0.7  # of the inverse document frequency
_BIAS = 0.3  # the value of the constant feature, beside rows whose mean square is 1
_SET_WEIGHTS = {  # the others have 1
    "bounded_words": 1.15,
    "characters": 1.4,
    "stem_pairs": 1.2,
    "edges": 0.3,
    "timing": 0.3,
    "previous_words": 0.3,
}


@compiled
def _descend(
    weights: Singles,
    starts: NDArray[Any],
    columns: NDArray[Any],
    values: Singles,
    labels: Indices,
    order: Indices,
    step: float,
    margin: float,
) -> None:
    """One gradient step on (columns, acts) `weights` for each row, in `order`."""
    acts = weights.shape[1]
    scores = np.empty(acts, np.float32)
    for row in order:
        scores[:] = 0
        for entry in range(starts[row], starts[row + 1]):
            feature, value = weights[columns[entry]], values[entry]
            for act in range(acts):
                scores[act] += value * feature[act]
        scores[labels[row]] -= margin
        top, total = scores.max(), 0.0
        for act in range(acts):
            # The floor keeps clear of subnormal numbers, which are slow.
            scores[act] = np.exp(max(scores[act] - top, -30.0))
            total += scores[act]
        for act in range(acts):
            scores[act] = step * (scores[act] / total - (act == labels[row]))
        for entry in range(starts[row], starts[row + 1]):
            feature, value = weights[columns[entry]], values[entry]
            for act in range(acts):
                feature[act] -= value * scores[act]


def _column_scales(matrix: csr_array, names: NDArray[np.str_]) -> Floats:
    """Rare features count for more, and each set gets its share of a row's mean square."""
    rows, width = matrix.shape
    occurrences = np.bincount(matrix.indices, minlength=width)
    scales: Floats = (1 + np.log((1 + rows) / (1 + occurrences))) ** _RARITY_POWER
    # Most pairs occur once, and those only memorise their sentence.
    scales[occurrences < np.where(names == "stem_pairs", 2, 1)] = 0
    squares = np.bincount(matrix.indices, matrix.data**2, width) * scales**2 / rows
    shares = {name: _SET_WEIGHTS.get(name, 1.0) ** 2 for name in np.unique(names[squares > 0])}
    for name, share in shares.items():
        members = names == name
        scales[members] *= np.sqrt(share / sum(shares.values()) / squares[members].sum())
    return scales


@dataclass
class Descent(Task[float, Model]):
    """Its setting is one over the length of the first step. The margin grows with the step."""

    matrix: csr_array  # (the data's turns and then the acts' names, nodes)
    sets: NDArray[np.str_]  # of each node
    labels: Indices
    real: NDArray[np.bool_]  # the turns that are not made up
    acts: int
    rate: float  # the share of features that a step hides
    min_count: int = 1
    max_weights: int | None = None

    def fit(self, rows: Indices, settings: Sequence[float]) -> Iterator[Model]:
        rows = np.r_[rows, len(self.real) : len(self.labels)]
        matrix = self.matrix[rows]
        nodes = commonest(matrix, self.min_count, self.acts)
        matrix = matrix[:, nodes]
        scales = _column_scales(matrix, self.sets[nodes])
        constant = csr_array(np.full((len(rows), 1), _BIAS))
        scaled = hstack([matrix * scales, constant], "csr", np.float32)
        for inverse_step in settings:
            weights = self._fit(scaled, self.labels[rows], 1 / inverse_step)
            # Folding the scales into the weights leaves serving nothing to do but count.
            weights[:-1] *= scales[:, None]
            yield Model.of(
                weights[:-1], _BIAS * weights[-1], nodes, self.matrix[rows], self.max_weights
            )

    def _fit(self, matrix: csr_array, labels: Indices, step: float) -> Singles:
        """Stochastic gradient descent, with a step that shrinks to nothing."""
        weights = np.zeros((matrix.shape[1], self.acts), np.float32)
        passes = min(max(_STEPS // len(labels), _LEAST_PASSES), _MOST_PASSES)
        random, keep = np.random.default_rng(0), 1 - self.rate
        for done in range(passes):
            shown = np.flatnonzero(random.random(matrix.nnz, np.float32) < keep)
            _descend(
                weights,
                shown.searchsorted(matrix.indptr),
                matrix.indices[shown],
                matrix.data[shown] / keep,
                labels,
                random.permutation(len(labels)),
                keep * step * (1 - done / passes),
                _MARGIN_PER_STEP * step,
            )
        return weights

    def score(self, model: Model, rows: Indices) -> Singles:
        return model.scores(self.matrix[rows])

    def loss(self, scores: Singles, rows: Indices) -> float:
        judged = judges(self.real[rows], self.acts)
        loss = calibrated_loss(scores[judged].astype(float), self.labels[rows[judged]])
        return loss * len(rows) / max(len(judged), 1)
