"""The mean negative log-likelihood of a softmax model (equations 1 to 3 of the paper)."""

import numpy as np

from dialact_training.solver.compiled import Floats, Indices, compiled


class SoftmaxLoss:
    """The loss as a function of the scores, which are (rows, classes)."""

    def __init__(self, labels: Indices, sample_weight: Floats, n_classes: int) -> None:
        self.labels = labels
        self.shares = sample_weight / sample_weight.sum()
        self.n_classes = n_classes
        self._rows = np.arange(len(labels))

    def best_intercepts(self) -> Floats:
        """The intercepts that are optimal while all other weights are zero."""
        priors = np.bincount(self.labels, self.shares, self.n_classes)
        intercepts: Floats = np.log(np.maximum(priors, np.finfo(float).eps))
        return intercepts

    def evaluate(self, scores: Floats) -> tuple[float, Floats]:
        """The loss, and each row's class probabilities."""
        odds = _below_maximum(scores)
        true_scores = odds[self._rows, self.labels]
        np.exp(odds, out=odds)  # NumPy's exponential is vectorised and Numba's is not.
        totals = _normalise(odds)
        return float((self.shares * (np.log(totals) - true_scores)).sum()), odds

    def residuals(self, probabilities: Floats) -> Floats:
        """The gradient of the loss with respect to the scores."""
        residuals: Floats = probabilities * self.shares[:, None]
        residuals[self._rows, self.labels] -= self.shares
        return residuals


@compiled
def _below_maximum(scores: Floats) -> Floats:
    shifted = np.empty_like(scores)
    for row in range(len(scores)):
        top = scores[row, 0]
        for k in range(scores.shape[1]):
            top = max(top, scores[row, k])
        for k in range(scores.shape[1]):
            shifted[row, k] = scores[row, k] - top
    return shifted


@compiled
def _normalise(odds: Floats) -> Floats:
    totals = np.zeros(len(odds))
    for row in range(len(odds)):
        total = 0.0
        for k in range(odds.shape[1]):
            total += odds[row, k]
        totals[row], scale = total, 1.0 / total
        for k in range(odds.shape[1]):
            odds[row, k] *= scale
    return totals
