"""The log-linear models of Chen, Wang and Rudnicky (2013), calibrated by temperature."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, field
from scipy.sparse import csr_array

from dialact.scorers.base import Floats
from dialact_training.data.dataset import Indices
from dialact_training.fitting.calibration import fit_scale
from dialact_training.fitting.matrix import Columns
from dialact_training.fitting.tuning import Linear, Path
from dialact_training.learners.linear import LinearLearner
from dialact_training.solver import PenaltyName, SparseLogLinear

TOLERANCE = 0.1  # Held-out accuracy settles well before the solver's default is reached.


def log_linear_path(
    estimator: SparseLogLinear, matrix: csr_array, labels: Indices, alphas: Sequence[float]
) -> Iterator[Linear]:
    for model in estimator.path(matrix, labels, alphas):
        yield Linear(model.classes_, model.coef_, model.intercept_)


class LogLinear(LinearLearner, tag="log_linear", kw_only=True):
    penalty: PenaltyName = "elastic_net"
    l1_ratio: Annotated[float, Meta(ge=0, le=1)] = 0.5
    # For the group lassos: one feature set for one act, or one feature across all acts.
    groups: Literal["feature_sets", "features"] = "feature_sets"
    # What multiplies alpha for a feature set, under the group lassos and L1,inf.
    group_weights: dict[str, Annotated[float, Meta(ge=0, le=1e6)]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if unknown := self.group_weights.keys() - set(self.features.sets):
            raise ValueError(f"group_weights names {min(unknown)!r}, which is not in features.sets")
        if self.group_weights and self.penalty in ("none", "lasso", "ridge", "elastic_net"):
            raise ValueError(f"the penalty {self.penalty} has no groups to take group_weights")

    def alphas(self) -> Sequence[float]:
        return (0.0,) if self.penalty == "none" else super().alphas()

    def path(self, columns: Columns) -> Path:
        names, sets = np.unique(columns.feature_sets(), return_inverse=True)
        weights = np.array([self.group_weights.get(name, 1.0) for name in names])
        by_set = self.groups == "feature_sets"
        estimator = SparseLogLinear(
            self.penalty,
            l1_ratio=self.l1_ratio,
            groups=sets if by_set else None,
            group_weights=weights if by_set else weights[sets],
            tol=TOLERANCE,
        )
        return partial(log_linear_path, estimator)

    def calibrate(self, scores: Floats, labels: Indices) -> tuple[Floats, Floats]:
        return np.full(scores.shape[1], fit_scale(scores, labels)), np.zeros(scores.shape[1])
