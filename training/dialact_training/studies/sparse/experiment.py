"""Tunes each model on each feature set once, and keeps its predictions for the test turns."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.stats import ttest_rel
from sklearn.base import clone

from dialact.features import FeatureSettings
from dialact.scorers.base import Floats
from dialact_training.data.dataset import Dataset, Example, Indices, folds
from dialact_training.fitting.matrix import apply_matrix, fit_matrix
from dialact_training.fitting.tuning import Linear, Path, Trial, cross_validate
from dialact_training.learners.classic.svm import Svm, svm_path
from dialact_training.learners.log_linear import log_linear_path
from dialact_training.solver import SparseLogLinear

Hits = NDArray[np.bool_]  # for each test turn, whether its act was predicted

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


def _most_accurate(trials: Sequence[Trial]) -> Trial:
    return max(trials, key=lambda trial: trial.accuracy)


def _weighted_path(
    estimator: SparseLogLinear,
    group_weights: Floats,
    matrix: csr_array,
    labels: Indices,
    alphas: Sequence[float],
) -> Iterator[Linear]:
    """A fold may lack a rare class, and then must not be given its weights."""
    weighted = clone(estimator).set_params(group_weights=group_weights[:, np.unique(labels)])
    return log_linear_path(weighted, matrix, labels, alphas)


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
            while len(trials) < len(alphas) and _most_accurate(trials) is trials[-1]:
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
    ) -> list[Trial]:
        return cross_validate(
            self._path(model, features, group_weights),
            self._training(features),
            self.labels,
            self._splits,
            alphas,
            stop_early=stop_early,
            prefer=Svm.prefer if model == "SVM" else "threads",
        )

    def fit_best(
        self, model: str, features: str, trials: list[Trial], group_weights: Floats | None = None
    ) -> Outcome:
        """Fit all training turns at the most accurate trial's strength, and score the test."""
        best = _most_accurate(trials)
        path = self._path(model, features, group_weights)
        (fitted,) = path(self._training(features), self.labels, [best.alpha])
        scores = fitted.scores(self._test_matrix[:, self._columns(features)], len(self.acts))
        if model == "SVM":
            factors, offsets = Svm().calibrate(best.scores, self.labels)
            scores = factors * scores + offsets
        return Outcome(
            curve=[Point(trial.alpha, trial.accuracy, trial.nonzeros) for trial in trials],
            chosen=Point(best.alpha, best.accuracy, best.nonzeros),
            hits=scores.argmax(axis=1) == self.test_labels,
            nonzeros=int(np.count_nonzero(fitted.weights)),
            features_used=int(fitted.weights.any(axis=0).sum()),
        )

    def _columns(self, features: str) -> Indices:
        return np.flatnonzero(np.isin(self._sources, features.split(" + ")))

    def _training(self, features: str) -> csr_array:
        return self._matrix[:, self._columns(features)]

    def _path(self, model: str, features: str, group_weights: Floats | None) -> Path:
        if model == "SVM":
            return svm_path
        estimator = SparseLogLinear(tol=_TOLERANCE).set_params(**MODELS[model].settings)
        if MODELS[model].by_source:
            names = features.split(" + ")
            groups = [names.index(source) for source in self._sources[self._columns(features)]]
            estimator.set_params(groups=np.array(groups))
        if group_weights is not None:
            return partial(_weighted_path, estimator, group_weights)
        return partial(log_linear_path, estimator)
