"""MaxEnt (Ang, Liu and Shriberg 2005): a log-linear model of an utterance's edges and length."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from dialact.features import FeatureSettings
from dialact.scorers.base import Floats
from dialact_training.data.dataset import Indices
from dialact_training.fitting.matrix import Columns
from dialact_training.learners.sweep import Candidate, Sweep
from dialact_training.solver import SparseLogLinear

EDGES = FeatureSettings(("edges",), scaling="presence")

_PENALTIES = (10.0, 3.0, 1.0)  # against the summed log loss
_LEAST_ALPHA = 1e-5  # Below this, fitting is slow.
_LEAST_TURNS = 300  # A smaller set is penalised less, or a lone example would get no weight.
_TOLERANCE = 0.5  # A closer fit takes longer, and makes as many errors.
_UNSEEN = -20.0  # the score of an act that a fold lacks


def _distinct(matrix: csr_array, labels: Indices) -> tuple[Indices, Indices]:
    """The first row of each kind, and how many there are like it. In speech, many rows repeat."""
    first: dict[tuple[bytes, bytes, int], int] = {}
    kinds = [
        first.setdefault((matrix.indices[a:b].tobytes(), matrix.data[a:b].tobytes(), label), row)
        for row, ((a, b), label) in enumerate(zip(pairwise(matrix.indptr), labels, strict=True))
    ]
    return np.unique(kinds, return_counts=True)


class MaxEnt(Sweep, tag="maxent"):
    features: FeatureSettings = EDGES

    def feature_settings(self) -> FeatureSettings:
        return self.features

    def candidates(
        self, columns: Columns, matrix: csr_array, targets: Floats
    ) -> Iterator[Candidate]:
        labels = targets.argmax(axis=1)
        seen = targets.sum(axis=0) > 0
        rows, repeats = _distinct(matrix, labels)
        turns = max(len(labels), _LEAST_TURNS)
        alphas = [max(penalty / turns, _LEAST_ALPHA) for penalty in _PENALTIES]
        estimator = SparseLogLinear(tol=_TOLERANCE)
        models = estimator.path(matrix[rows], labels[rows], alphas, repeats)
        for penalty in _PENALTIES:
            weights, bias = np.zeros((matrix.shape[1], len(seen))), np.where(seen, 0, _UNSEEN)
            if seen.sum() > 1:
                model = next(models)
                weights[:, seen], bias[seen] = model.coef_.T, model.intercept_
            yield Candidate({"penalty": penalty}, weights, bias)
