"""Temperature scaling (Guo et al. 2017): one factor on all scores, fitted on held-out turns."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from dialact.scorers.base import Floats
from dialact_training.data.dataset import Indices

_LOG_SCALE_BOUNDS = (-5.0, 5.0)
# A turn whose act its model never saw is wrong at any scale, and must not flatten the rest.
_LEAST_LOG_PROB = np.log(1e-6)


class Calibration(NamedTuple):
    """A factor and an offset on scores: one of each, or one for each act."""

    scale: float | Floats
    offset: float | Floats = 0.0

    def apply(self, scores: Floats) -> Floats:
        return self.scale * scores + self.offset

    def summary(self) -> float:
        return round(float(np.mean(self.scale)), 4)


def fit_scale(scores: Floats, labels: Indices) -> float:
    """The factor on (turns, acts) scores that makes the labels likeliest. -1 is no label."""
    scores, labels = scores[labels >= 0], labels[labels >= 0]
    if not len(labels):
        return 1.0

    def loss(log_scale: float) -> float:
        log_probs = log_softmax(scores * np.exp(log_scale), axis=1)
        true = np.logaddexp(log_probs[np.arange(len(labels)), labels], _LEAST_LOG_PROB)
        # One imaginary turn of no known act keeps a small, separable set from certainty.
        return -float(true.sum() + np.maximum(log_probs, 2 * _LEAST_LOG_PROB).mean())

    # The floor makes the loss non-convex, so a coarse scan picks the basin.
    start = min(np.arange(*_LOG_SCALE_BOUNDS), key=loss)
    return float(np.exp(minimize_scalar(loss, bounds=(start - 1, start + 1)).x))


def calibrated_loss(scores: Floats, labels: Indices) -> float:
    """The summed log loss at the best temperature, which calibration will find anyway."""
    scores, labels = scores[labels >= 0], labels[labels >= 0]
    log_probs = log_softmax(fit_scale(scores, labels) * scores, axis=1)
    return -float(np.maximum(log_probs[np.arange(len(labels)), labels], _LEAST_LOG_PROB).sum())
