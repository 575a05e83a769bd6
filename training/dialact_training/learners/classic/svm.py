"""A linear SVM for each act against the rest, with a sigmoid on each score (Platt 1999)."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from dialact.scorers.base import Floats
from dialact_training.data.dataset import Indices
from dialact_training.fitting.acts import Candidate, Fitter, Labelled
from dialact_training.fitting.calibration import Calibration
from dialact_training.fitting.matrix import Columns
from dialact_training.learners.log_linear import Penalised

_TOLERANCE = 0.1  # LIBLINEAR's own default for its dual solver
_LEAST_SLOPE = 0.1  # With few examples, a free slope can turn an act's SVM upside down.


class _OneAgainstRest(Candidate, frozen=True):
    link = "sigmoid"


def svm_fits(rows: Labelled, alphas: Sequence[float]) -> Iterator[Candidate]:
    """Each minimises the mean squared hinge loss plus alpha |w|^2 / 2."""
    from sklearn.svm import LinearSVC  # slow to import

    for alpha in alphas:
        cost = 1 / (alpha * len(rows.labels))
        svm = LinearSVC(C=cost, dual=True, tol=_TOLERANCE, max_iter=100_000, random_state=0)
        svm.fit(rows.matrix, rows.labels)
        weights, bias = svm.coef_, svm.intercept_
        if len(svm.classes_) == 2:  # One SVM then serves both.
            weights, bias = np.vstack([-weights, weights]), np.hstack([-bias, bias])
        yield _OneAgainstRest(weights.T, bias)


def fit_sigmoid(scores: Floats, is_act: Floats) -> tuple[float, float]:
    """The slope and offset that make expit(slope * score + offset) the chance of the act."""
    positives, negatives = is_act.sum(), len(is_act) - is_act.sum()
    if not positives or not negatives:
        return 1.0, float(np.log((positives + 1) / (negatives + 1)))
    # Platt's targets stop short of 0 and 1, so that separable scores have a finite answer.
    targets = np.where(is_act, (positives + 1) / (positives + 2), 1 / (negatives + 2))

    def loss(line: Floats) -> tuple[float, list[float]]:
        logits = line[0] * scores + line[1]
        errors = expit(logits) - targets
        total = (np.logaddexp(0, logits) - targets * logits).sum()
        return total, [(errors * scores).sum(), errors.sum()]

    slope, offset = minimize(loss, [1, 0], jac=True, bounds=[(_LEAST_SLOPE, None), (None, None)]).x
    return slope, offset


class Svm(Penalised, tag="svm", kw_only=True):
    # LIBLINEAR has one random generator for a process, so threads would not be repeatable.
    workers = "processes"

    def fitter(self, columns: Columns) -> Fitter:
        return svm_fits

    def calibrate(self, scores: Floats, labels: Indices) -> Calibration:
        lines = [
            fit_sigmoid(scores[known, act], (labels[known] == act).astype(float))
            for act, known in enumerate(np.isfinite(scores).T)
        ]
        return Calibration(*np.array(lines).T)
