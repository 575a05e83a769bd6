"""Chooses one setting of a learner that fits a table of weights, and calibrates the result."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array
from scipy.special import softmax

from dialact.errors import DataError
from dialact.features import FeatureSettings
from dialact.scorers import AnyScorer, Scores
from dialact.scorers.base import Floats
from dialact.scorers.linear import LinearScorer
from dialact_training.data.dataset import Dataset, Indices, folds
from dialact_training.fitting.calibration import fit_scale
from dialact_training.fitting.matrix import Columns, apply_matrix, fit_matrix
from dialact_training.learners.base import Fitted, Learner

_TURNS_PER_OCCURRENCE = 20_000


class Candidate(Struct, frozen=True):
    """A fitted linear model. A subclass reads the same table in another way."""

    setting: dict[str, Any]
    weights: Floats  # (columns, outputs)
    bias: Floats  # (outputs,)

    def scores(self, matrix: csr_array) -> Floats:
        scores: Floats = matrix @ self.weights + self.bias
        return scores

    def export(
        self, acts: tuple[str, ...], features: FeatureSettings, columns: Columns, scale: float
    ) -> AnyScorer:
        """The scorer whose scores are `scale` times these."""
        table = columns.table(scale * self.weights.T, scale * self.bias)
        return LinearScorer(acts, features, table)


def one_hot(labels: Indices, acts: int) -> Floats:
    return np.asarray(labels[:, None] == np.arange(acts), np.float64)


class Sweep(Learner):
    """A learner that offers a few candidates, of which the best on held-out turns is kept."""

    def feature_settings(self) -> FeatureSettings:
        raise NotImplementedError

    def candidates(
        self, columns: Columns, matrix: csr_array, targets: Floats
    ) -> Iterator[Candidate]:
        """Fits to one-hot (turns, acts) targets, the closest last: it wins a tie."""
        raise NotImplementedError

    def least_count(self, turns: int) -> int:
        """In how many turns a feature must occur. A large corpus can spare its rarest."""
        return 1 + turns // _TURNS_PER_OCCURRENCE

    def fit(self, data: Dataset) -> Fitted:
        features = self.feature_settings()
        turns = [example.turn for example in data.train]
        columns, matrix = fit_matrix(turns, features, self.least_count(len(turns)))
        if not matrix.shape[1]:
            raise DataError(f"the turns have no features of {', '.join(features.sets)}")
        targets = one_hot(data.labels(data.train), len(data.acts))
        fits = self.candidates(columns, matrix, targets)
        if data.dev:
            dev = apply_matrix([example.turn for example in data.dev], features, columns)
            fits = iter(made := list(fits))
            scores = np.array([candidate.scores(dev) for candidate in made])
        else:
            scores = self._cross_validate(data, columns, matrix, targets)

        labels = data.labels(data.held_out)
        right = (scores.argmax(axis=2) == labels).sum(axis=1)
        best = int(np.flatnonzero(right == right.max())[-1])
        chosen = next(islice(fits, best, None))
        scale = fit_scale(scores[best], labels)
        return Fitted(
            chosen.export(data.acts, features, columns, scale),
            [Scores(probs) for probs in softmax(scale * scores[best], axis=1)],
            chosen.setting | {"scale": round(scale, 4)},
        )

    def _cross_validate(
        self, data: Dataset, columns: Columns, matrix: csr_array, targets: Floats
    ) -> Floats:
        """Held-out scores, (candidates, turns, acts)."""
        splits = folds(data.train)
        parts = [
            [
                candidate.scores(matrix[held])
                for candidate in self.candidates(columns, matrix[rest], targets[rest])
            ]
            for rest, held in splits
        ]
        order = np.concatenate([held for _, held in splits]).argsort()
        scores: Floats = np.concatenate(parts, axis=1)[:, order]
        return scores
