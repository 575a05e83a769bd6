"""What the teacher makes of a sentence's vector: which act it has, and whether it has any."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, softmax

from dialact_training.data.dataset import Indices
from dialact_training.teaching.teacher.encoder import Vectors, unit_rows

_RIDGE = 0.01  # with few examples an act
_PLENTY = 30  # examples an act, beyond which the ridge grows with them
_STEPS = (15, 60)  # of L-BFGS, between which the budget decides
_BUDGET = 60e6  # steps times sentences times acts
_MOST_ANCHORS = 3000
_NEIGHBOURS = 10
_GUESSED = 0.88  # the share of each act's unlabelled turns whose guess is trusted
# The scope ends this much of the way from a typical stranger to a typical example.
_EDGE, _SOFTNESS = 0.43, 0.07
# Examples from templates are nearer to each other than new turns will be, so that way is bounded.
_GAPS = (0.05, 0.58)
_PIECE = 1024


class Head(NamedTuple):
    """A logistic regression on the teacher's vectors."""

    weights: Vectors  # (size, acts)
    bias: Vectors

    def probabilities(self, vectors: Vectors) -> Vectors:
        return np.asarray(softmax(vectors @ self.weights + self.bias, axis=1))


def fit_head(vectors: Vectors, labels: Indices, acts: int, counts: Vectors | None = None) -> Head:
    """`counts` weigh the rows."""
    weighing = np.ones(len(labels), np.float32) if counts is None else counts
    mean, rows = vectors.mean(axis=0), np.arange(len(labels))
    # Centred vectors and a small constant make the loss round, so that few steps are needed.
    inputs = np.c_[vectors - mean, np.full(len(labels), 0.3, np.float32)]
    ridge = _RIDGE * max(1.0, float(weighing.sum()) / acts / _PLENTY)

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        errors = inputs @ flat.reshape(-1, acts).astype(np.float32)
        errors -= errors.max(axis=1, keepdims=True)
        true = errors[rows, labels]
        totals = np.exp(np.maximum(errors, -30, out=errors), out=errors).sum(axis=1)
        errors *= (weighing / totals)[:, None]
        errors[rows, labels] -= weighing
        value = float((np.log(totals) - true).astype(float) @ weighing + ridge / 2 * flat @ flat)
        return value, (inputs.T @ errors).ravel() + ridge * flat

    options = {"maxiter": int(np.clip(_BUDGET / len(labels) / acts, *_STEPS)), "ftol": 1e-4}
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


class Scope:
    """How near a sentence is to the examples: to the nearest, and to the nearest act's centre."""

    def __init__(self, vectors: Vectors, labels: Indices) -> None:
        sums = np.zeros((labels.max() + 1, vectors.shape[1]), np.float32)
        np.add.at(sums, labels, vectors)
        self._centres = unit_rows(sums)
        chosen = np.random.default_rng(0).permutation(len(labels))[:_MOST_ANCHORS]
        self._anchors = vectors[chosen]
        # How near each anchor would be if it were no example.
        alike = self._anchors @ self._anchors.T
        np.fill_diagonal(alike, 0)
        others = unit_rows(sums[labels[chosen]] - self._anchors)
        self._own = (alike.max(axis=1) + (others * self._anchors).sum(axis=1)) / 2

    def nearness(self, vectors: Vectors) -> Vectors:
        pieces = np.array_split(vectors, 1 + len(vectors) // _PIECE)
        groups = (self._anchors, self._centres)
        return np.concatenate([sum((p @ g.T).max(axis=1) for g in groups) / 2 for p in pieces])

    def foreign(self, vectors: Vectors, strangers: Vectors) -> Vectors:
        """The chance that each is foreign. `strangers`, which mostly are, set the scale."""
        far = float(np.median(self.nearness(strangers)))
        gap = np.clip(np.median(self._own) - far, _GAPS[0], max(_GAPS[1] * (1 - far), _GAPS[0]))
        edge = far + _EDGE * gap
        return np.asarray(expit((edge - self.nearness(vectors)) / (_SOFTNESS * gap)), np.float32)
