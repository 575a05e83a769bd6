"""Tunes each model on each feature set once, and keeps its predictions for the test turns."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import ttest_rel
from sklearn.base import clone

from dialact.features import FeatureSettings
from dialact.scorers.base import Floats
from dialact_training.data.dataset import Dataset, Example, Indices, folds
from dialact_training.fitting.acts import ActModel, ActTask, Candidate, Fitter, Labelled
from dialact_training.fitting.frame import Trial, try_settings
from dialact_training.fitting.matrix import apply_matrix, fit_matrix
from dialact_training.learners.classic.svm import Svm, svm_fits
from dialact_training.learners.log_linear import log_linear_fits
from dialact_training.solver import SparseLogLinear

Hits = NDArray[np.bool_]  # for each test turn, whether its act was predicted
Trials = list[Trial[float, ActModel]]

# Each is a group of the group lasso, as in the paper, which counts context with the network.
SOURCES = {
    "W1": ("best_words",),
    "WN": ("nbest_words",),
    "P1": ("best_phones",),
    "PN": ("nbest_phones",),
    "CNet": ("network_words", "system_act"),
    "length": ("length",),
    "first word": ("first_word",),
}
COMBINED = "WN + PN + CNet"
MIN_COUNT = 2
ALPHAS = (1.0, 0.3, 0.1, 3e-2, 1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5)
_TOLERANCE = 0.3
_PLOTTED_POINTS = 6


class Model(NamedTuple):
    largest_alpha: float
    settings: dict[str, Any]  # of SparseLogLinear
    by_source: bool = False  # whether a group is one source for one class


MODELS = {
    "MLR": Model(0.0, {"penalty": "none", "tol": 0.1}),
    "Lasso": Model(3e-2, {"penalty": "lasso"}),
    "Ridge": Model(0.3, {"penalty": "ridge"}),
    # The paper's equal strengths: l1 |w| + l2 w^2 with l1 = l2.
    "Elastic net": Model(0.1, {"penalty": "elastic_net", "l1_ratio": 1 / 3}),
    "Group lasso": Model(0.1, {"penalty": "group_lasso"}, by_source=True),
    "Group lasso by feature": Model(3e-2, {"penalty": "group_lasso"}),
    "L1,∞": Model(3e-2, {"penalty": "l1_inf"}),
    "Sparse group lasso": Model(3e-2, {"penalty": "sparse_group_lasso"}, by_source=True),
    "SVM": Model(1.0, {}),
}
PLOTTED = ("Lasso", "Ridge", "Elastic net")


class Point(NamedTuple):
    """A strength's result in cross-validation."""

    alpha: float
    accuracy: float
    nonzeros: float


class Outcome(NamedTuple):
    curve: list[Point]
    chosen: Point
    hits: Hits
    nonzeros: int
    features_used: int


def p_value(ours: Hits, theirs: Hits) -> float:
    """The two-sided paired t-test."""
    differences = ours.astype(float) - theirs
    if np.ptp(differences) == 0:
        return float(not differences.any())
    return float(ttest_rel(ours.astype(float), theirs.astype(float)).pvalue)


def _weighted_fits(
    estimator: SparseLogLinear, group_weights: Floats, rows: Labelled, alphas: Sequence[float]
) -> Iterator[Candidate]:
    """A fold may lack a rare class, and then must not be given its weights."""
    weighted = clone(estimator).set_params(group_weights=group_weights[:, rows.acts])
    return log_linear_fits(weighted, rows, alphas)


class Experiment:
    """Feature sets are named as in the report, such as "WN + PN"."""

    def __init__(self, train: Sequence[Example], test: Sequence[Example]) -> None:
        data = Dataset(train)
        self.test, self.acts = test, data.acts
        self.labels, self.test_labels = data.labels(train), data.labels(test)
        self._splits = folds(train)
        source_of = {name: source for source, names in SOURCES.items() for name in names}
        settings = FeatureSettings(tuple(source_of), weighting="equal", scaling="count")
        columns, self._matrix = fit_matrix([e.turn for e in train], settings, MIN_COUNT)
        self._test_matrix = apply_matrix([e.turn for e in test], settings, columns)
        self._sources = np.array([source_of[name] for name in columns.feature_sets()])
        self._outcomes: dict[tuple[str, str], Outcome] = {}

    def dimension(self, features: str) -> int:
        return len(self._columns(features))

    def outcome(self, model: str, features: str = COMBINED) -> Outcome:
        if (model, features) not in self._outcomes:
            largest = MODELS[model].largest_alpha
            alphas = [alpha for alpha in ALPHAS if alpha <= largest] or [0.0]
            plotted = features == COMBINED and model in PLOTTED
            first = alphas[:_PLOTTED_POINTS] if plotted else alphas
            trials = self.cross_validate(model, features, first, stop_early=not plotted)
            # Folds stop when their loss levels off, which can be short of the peak in accuracy.
            while len(trials) < len(alphas) and max(trials, key=self.accuracy) is trials[-1]:
                trials += self.cross_validate(model, features, [alphas[len(trials)]])
            self._outcomes[model, features] = self.fit_best(model, features, trials)
        return self._outcomes[model, features]

    def cross_validate(
        self,
        model: str,
        features: str,
        alphas: Sequence[float],
        group_weights: Floats | None = None,
        *,
        stop_early: bool = True,
    ) -> Trials:
        task = self._task(model, features, group_weights)
        return try_settings(task, alphas, self._splits, stop_early=stop_early)

    def accuracy(self, trial: Trial[float, ActModel]) -> float:
        return float((trial.scores.argmax(axis=1) == self.labels).mean())

    def fit_best(
        self, model: str, features: str, trials: Trials, group_weights: Floats | None = None
    ) -> Outcome:
        """Fit all training turns at the most accurate trial's strength, and score the test."""
        best = max(trials, key=self.accuracy)
        task = self._task(model, features, group_weights)
        (fitted,) = task.fit(np.arange(len(self.labels)), [best.setting])
        scores = fitted.scores(self._test_matrix[:, self._columns(features)], len(self.acts))
        if model == "SVM":
            scores = Svm().calibrate(best.scores, self.labels).apply(scores)
        return Outcome(
            curve=[Point(trial.setting, self.accuracy(trial), trial.size) for trial in trials],
            chosen=Point(best.setting, self.accuracy(best), best.size),
            hits=scores.argmax(axis=1) == self.test_labels,
            nonzeros=task.size(fitted),
            features_used=int(fitted.candidate.weights.any(axis=1).sum()),
        )

    def _columns(self, features: str) -> Indices:
        return np.flatnonzero(np.isin(self._sources, features.split(" + ")))

    def _task(self, model: str, features: str, group_weights: Floats | None) -> ActTask:
        matrix = self._matrix[:, self._columns(features)]
        if model == "SVM":
            return ActTask(svm_fits, matrix, self.labels, workers=Svm.workers)
        return ActTask(self._fitter(model, features, group_weights), matrix, self.labels)

    def _fitter(self, model: str, features: str, group_weights: Floats | None) -> Fitter:
        estimator = SparseLogLinear(tol=_TOLERANCE).set_params(**MODELS[model].settings)
        if MODELS[model].by_source:
            names = features.split(" + ")
            groups = [names.index(source) for source in self._sources[self._columns(features)]]
            estimator.set_params(groups=np.array(groups))
        if group_weights is not None:
            return partial(_weighted_fits, estimator, group_weights)
        return partial(log_linear_fits, estimator)
