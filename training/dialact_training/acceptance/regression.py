"""Logistic regression with a Gaussian prior, for the few dense features of certainty."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit

from dialact.acceptance import Term
from dialact.scorers.base import Floats

_MOST_STEPS, _TOLERANCE = 50, 1e-9


def design_matrix(terms: Sequence[Term], rows: Sequence[Mapping[str, float]]) -> Floats:
    """(rows, terms): the values that serving multiplies the weights by."""
    return np.array([[term.value(row) for term in terms] for row in rows]).reshape(-1, len(terms))


def fit_logistic(
    inputs: Floats, targets: Floats, counts: Floats, centre: Floats, precision: Floats
) -> Floats:
    """The weights that minimise the log loss plus `precision / 2 * (weights - centre) ** 2`.

    `targets` may be probabilities, and `counts` weigh the rows. It uses damped Newton steps.
    """

    def loss(weights: Floats) -> float:
        sums = inputs @ weights
        penalty = precision @ np.square(weights - centre) / 2
        return float(counts @ (np.logaddexp(0, sums) - targets * sums) + penalty)

    weights = centre.astype(float)
    for _ in range(_MOST_STEPS):
        probs = expit(inputs @ weights)
        gradient = inputs.T @ (counts * (probs - targets)) + precision * (weights - centre)
        hessian = (inputs.T * (counts * probs * (1 - probs))) @ inputs + np.diag(precision)
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < _TOLERANCE:
            break
        before = loss(weights)
        while loss(weights - step) > before:
            step /= 2
        weights = weights - step
    return weights
