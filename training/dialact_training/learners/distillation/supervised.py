"""Fits the user's own labels, for many acts with few examples each.

In place of a penalty, each step hides most of an example's features (Wager, Wang and Liang 2013)
and handicaps its true act by a margin (Gimpel and Smith 2010). So the weight spreads over all
that a sentence says, where a sparse model would lean on one keyword.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dialact.scorers.base import Floats
from dialact_training.data.dataset import Indices
from dialact_training.fitting.calibration import calibrated_loss
from dialact_training.fitting.frame import Task
from dialact_training.fitting.ftrl import Singles
from dialact_training.fitting.softmax import Problem, Schedule, fit_softmax, one_hot
from dialact_training.learners.distillation.blend import judges
from dialact_training.learners.distillation.model import Model, commonest

_RATE_PER_STEP, _MARGIN_PER_STEP = 0.5, 1.5
_STEPS = 200_000
_LEAST_PASSES, _MOST_PASSES = 8, 60
_RARITY_POWER = 0.7  # of the inverse document frequency
_SET_WEIGHTS = {  # the others have 1
    "bounded_words": 1.15,
    "characters": 1.4,
    "stem_pairs": 1.2,
    "edges": 0.3,
    "timing": 0.3,
    "previous_words": 0.3,
}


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
class Supervised(Task[float, Model]):
    """Its setting is one over the length of a step. The margin grows with the step."""

    matrix: csr_array  # (the data's turns and then the acts' names, nodes)
    sets: NDArray[np.str_]  # of each node
    labels: Indices
    real: NDArray[np.bool_]  # the user's own turns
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
        problem = Problem(matrix * scales, one_hot(self.labels[rows], self.acts))
        passes = min(max(_STEPS // len(rows), _LEAST_PASSES), _MOST_PASSES)
        for inverse_step in settings:
            rate, margin = _RATE_PER_STEP / inverse_step, _MARGIN_PER_STEP / inverse_step
            schedule = Schedule(passes, rate, dropout=self.rate, margin=margin)
            weights, bias = fit_softmax(problem, schedule)
            # Folding the scales into the weights leaves serving nothing to do but count.
            weights *= scales[:, None]
            yield Model.of(weights, bias, nodes, self.matrix[rows], self.max_weights)

    def score(self, model: Model, rows: Indices) -> Singles:
        return model.scores(self.matrix[rows])

    def loss(self, scores: Singles, rows: Indices) -> float:
        judged = judges(self.real[rows], self.acts)
        loss = calibrated_loss(scores[judged].astype(float), self.labels[rows[judged]])
        return loss * len(rows) / max(len(judged), 1)
