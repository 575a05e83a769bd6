"""The log-linear models of Chen, Wang and Rudnicky (2013), calibrated by temperature."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, field

from dialact.features import FeatureSettings
from dialact_training import solver
from dialact_training.data.dataset import Indices
from dialact_training.fitting.acts import Candidate, Fitter, Labelled
from dialact_training.fitting.matrix import Columns
from dialact_training.learners.base import ActLearner
from dialact_training.solver import PenaltyName

_SETS = ("nbest_words", "nbest_phones", "network_words", "system_act", "length", "first_word")
# Half a decade apart. Even the first leaves a few dozen examples enough weights to be learned.
_ALPHAS = (1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6)
TOLERANCE = 0.1  # Held-out accuracy settles well before the solver's default is reached.


def log_linear_fits(
    estimator: "solver.SparseLogLinear",
    rows: Labelled,
    alphas: Sequence[float],
    repeats: Indices | None = None,
) -> Iterator[Candidate]:
    for model in estimator.path(rows.matrix, rows.labels, alphas, repeats):
        yield Candidate(model.coef_.T, model.intercept_)


class Penalised(ActLearner, kw_only=True):
    """A linear model with a penalty on its weights, whose strength is `alpha`."""

    features: FeatureSettings = FeatureSettings(_SETS)
    min_count: Annotated[int, Meta(ge=1)] = 1  # of turns in which a feature must occur
    alpha: Annotated[float, Meta(gt=0, le=1e6)] | None = None  # tuned if absent

    tuned = "alpha"
    by_log_loss = True

    def feature_settings(self) -> FeatureSettings:
        return self.features

    def least_count(self, turns: int) -> int:
        return self.min_count

    def settings(self) -> Sequence[float]:
        return _ALPHAS if self.alpha is None else (self.alpha,)


class LogLinear(Penalised, tag="log_linear", kw_only=True):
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

    def settings(self) -> Sequence[float]:
        return (0.0,) if self.penalty == "none" else super().settings()

    def fitter(self, columns: Columns) -> Fitter:
        names, sets = np.unique(columns.feature_sets(), return_inverse=True)
        weights = np.array([self.group_weights.get(name, 1.0) for name in names])
        by_set = self.groups == "feature_sets"
        estimator = solver.SparseLogLinear(
            self.penalty,
            l1_ratio=self.l1_ratio,
            groups=sets if by_set else None,
            group_weights=weights if by_set else weights[sets],
            tol=TOLERANCE,
        )
        return partial(log_linear_fits, estimator)
