"""From a sentence's vector to its act."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import softmax

from dialact_training.data.dataset import Indices
from dialact_training.teaching.teacher.word_table import Vectors

_RIDGE = 0.01  # with few examples an act
_PLENTY = 30  # examples an act, beyond which the ridge grows with them
_STEPS = (15, 60)  # of L-BFGS, between which the budget decides
_BUDGET = 60e6  # steps times sentences times acts
_NEIGHBOURS = 10
_GUESSED = 0.88  # the share of each act's unlabelled turns whose guess is trusted
_PIECE = 1024


class Head(NamedTuple):
    """A logistic regression on sentence vectors."""

    weights: Vectors  # (size, acts)
    bias: Vectors

    def probabilities(self, vectors: Vectors) -> Vectors:
        return np.asarray(softmax(vectors @ self.weights + self.bias, axis=1))


def fit_head(vectors: Vectors, targets: Vectors, ridge: float = _RIDGE) -> Head:
    """`targets` are (rows, acts) probabilities, each row multiplied by its weight."""
    (rows, acts), weighing = targets.shape, targets.sum(axis=1)
    mean = weighing @ vectors / weighing.sum()
    # Centred vectors and a small constant make the loss round, so that few steps are needed.
    inputs = np.c_[vectors - mean, np.full(rows, 0.3, np.float32)]
    ridge *= max(1.0, float(weighing.sum()) / acts / _PLENTY)
    observed = (inputs.T @ targets).ravel().astype(float)

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds = inputs @ flat.reshape(-1, acts).astype(np.float32)
        tops = odds.max(axis=1)
        odds -= tops[:, None]
        totals = np.exp(np.maximum(odds, -30, out=odds), out=odds).sum(axis=1)
        odds *= (weighing / totals)[:, None]
        value = (np.log(totals) + tops).astype(float) @ weighing + flat @ (
            ridge / 2 * flat - observed
        )
        return float(value), (inputs.T @ odds).ravel() - observed + ridge * flat

    options = {"maxiter": int(np.clip(_BUDGET / rows / acts, *_STEPS)), "ftol": 1e-4}
    start = np.zeros(inputs.shape[1] * acts)
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options=options | {"maxcor": 5}).x
    weights = found.reshape(-1, acts).astype(np.float32)
    return Head(weights[:-1], 0.3 * weights[-1] - mean @ weights[:-1])


def nearest_others(vectors: Vectors) -> Indices:
    """For each row, the few rows nearest to it, itself among them."""
    size = min(_NEIGHBOURS, len(vectors))
    pieces = (vectors[at : at + _PIECE] @ vectors.T for at in range(0, len(vectors), _PIECE))
    return np.concatenate([np.argpartition(p, -size, axis=1)[:, -size:].copy() for p in pieces])


def surest_guesses(probabilities: Vectors, neighbours: Indices) -> tuple[Indices, Indices]:
    """Some unlabelled rows and their acts. Neighbours vote, as turns of one act lie together."""
    # An act that takes many turns is partly just an easy guess.
    evened = probabilities / np.sqrt(probabilities.mean(axis=0) + 1e-12)
    evened /= evened.sum(axis=1, keepdims=True)
    votes = 2.5 * evened
    for column in neighbours.T:
        votes += evened[column]
    guesses, order = votes.argmax(axis=1), np.argsort(-votes.max(axis=1), kind="stable")
    ranked = (order[guesses[order] == act] for act in np.unique(guesses))
    rows = np.concatenate([each[: int(_GUESSED * len(each))] for each in ranked])
    return rows, guesses[rows]
