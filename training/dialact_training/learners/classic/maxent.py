"""MaxEnt (Ang, Liu and Shriberg 2005): a log-linear model of an utterance's edges and length."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from dialact.features import FeatureSettings
from dialact_training import solver
from dialact_training.data.dataset import Indices
from dialact_training.fitting.acts import Candidate, Fitter, Labelled
from dialact_training.fitting.matrix import Columns
from dialact_training.learners.base import ActLearner
from dialact_training.learners.log_linear import log_linear_fits

EDGES = FeatureSettings(("edges",), scaling="presence")

_PENALTIES = (10.0, 3.0, 1.0)  # against the summed log loss
_LEAST_ALPHA = 1e-5  # Below this, fitting is slow.
_LEAST_TURNS = 300  # A smaller set is penalised less, or a lone example would get no weight.
_TOLERANCE = 0.5  # A closer fit takes longer, and makes as many errors.


def _distinct(matrix: csr_array, labels: Indices) -> tuple[Indices, Indices]:
    """The first row of each kind, and how many there are like it. In speech, many rows repeat."""
    first: dict[tuple[bytes, bytes, int], int] = {}
    kinds = [
        first.setdefault((matrix.indices[a:b].tobytes(), matrix.data[a:b].tobytes(), label), row)
        for row, ((a, b), label) in enumerate(zip(pairwise(matrix.indptr), labels, strict=True))
    ]
    return np.unique(kinds, return_counts=True)


class MaxEnt(ActLearner, tag="maxent"):
    features: FeatureSettings = EDGES

    tuned = "penalty"

    def feature_settings(self) -> FeatureSettings:
        return self.features

    def settings(self) -> Sequence[float]:
        return _PENALTIES

    def fitter(self, columns: Columns) -> Fitter:
        return self._fits

    def _fits(self, rows: Labelled, penalties: Sequence[float]) -> Iterator[Candidate]:
        first, repeats = _distinct(rows.matrix, rows.labels)
        distinct = Labelled(rows.matrix[first], rows.labels[first], rows.acts)
        turns = max(len(rows.labels), _LEAST_TURNS)
        alphas = [max(penalty / turns, _LEAST_ALPHA) for penalty in penalties]
        return log_linear_fits(solver.SparseLogLinear(tol=_TOLERANCE), distinct, alphas, repeats)
