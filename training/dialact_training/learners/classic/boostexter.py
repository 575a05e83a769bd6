"""BoosTexter (Schapire and Singer 2000): real AdaBoost.MH over stumps that test one feature.

A stump gives each act one score if its feature is absent and another if it is present, so a sum
of stumps is a linear model.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Annotated

import numpy as np
from msgspec import Meta
from msgspec.structs import replace
from scipy.sparse import csr_array

from dialact.features import FeatureSettings
from dialact.scorers.base import Floats
from dialact_training.data.dataset import Indices
from dialact_training.fitting.acts import Candidate, Fitter, Labelled
from dialact_training.fitting.matrix import Columns
from dialact_training.learners.base import ActLearner
from dialact_training.solver.compiled import compiled

_CHECKPOINTS = 8
_SMOOTHING = 10  # added to both sides of a stump, in starting weights of a (turn, act) pair
# Each round tries every feature for every act, so with many acts only the commonest are tried.
_MOST_PAIRS = 500_000
# Updated sums keep the rounding errors of larger, earlier ones, so they are made afresh
# whenever the loss has fallen to this share.
_RECOUNT_BELOW = 1e-4


@compiled
def _best_stump(present: Floats, total: Floats) -> int:
    """The feature whose stump leaves the least loss: Z, in the paper."""
    best, least = 0, np.inf
    for feature in range(len(present)):
        loss = 0.0
        for act in range(total.shape[1]):
            right, wrong = present[feature, 0, act], present[feature, 1, act]
            absent = (total[0, act] - right) * (total[1, act] - wrong)
            loss += np.sqrt(abs(right * wrong)) + np.sqrt(abs(absent))
        if loss < least:
            best, least = feature, loss
    return best


@compiled
def _reweigh(
    turns: Indices, factors: Floats, mass: Floats, present: Floats, starts: Indices, held: Indices
) -> None:
    """Multiply the mass of `turns` by `factors`, and pass the change on to their features."""
    change = np.empty_like(factors)
    for turn in turns:
        for cell in range(len(factors)):
            change[cell] = mass[turn, cell] * (factors[cell] - 1)
            mass[turn, cell] *= factors[cell]
        for feature in held[starts[turn] : starts[turn + 1]]:
            for cell in range(len(factors)):
                present[feature, cell] += change[cell]


def stumps(matrix: csr_array, targets: Floats) -> Iterator[tuple[int, Floats, Floats]]:
    """Each round's feature of a 0-1 matrix, with the acts' scores if it is absent and present."""
    turns_of = matrix.tocsc()
    smoothing = _SMOOTHING / targets.size
    sides = (2, targets.shape[1])  # a turn's own act, then the acts that it does not have
    mass = np.hstack([targets, 1 - targets])

    def scores(sums: Floats) -> Floats:
        right, wrong = np.maximum(sums, 0).reshape(sides) + smoothing
        half_log_odds: Floats = np.log(right / wrong) / 2
        return half_log_odds

    while True:
        mass /= mass.sum()
        total, present = mass.sum(axis=0), np.ascontiguousarray(matrix.T @ mass)
        # The true mass is `mass * common / loss`. What a stump does to every turn goes into
        # `common`, which cancels in Z, so a round visits only the turns that have its feature.
        common, loss = np.ones_like(total), 1.0
        while loss > _RECOUNT_BELOW and common.min() > _RECOUNT_BELOW:
            feature = _best_stump(present.reshape(-1, *sides), total.reshape(sides))
            if_absent = scores((total - present[feature]) * common / loss)
            if_present = scores(present[feature] * common / loss)
            yield feature, if_absent, if_present

            common *= np.exp(np.r_[-if_absent, if_absent])
            factors = np.exp(np.r_[if_absent - if_present, if_present - if_absent])
            total += present[feature] * (factors - 1)
            turns = turns_of.indices[turns_of.indptr[feature] : turns_of.indptr[feature + 1]]
            _reweigh(turns, factors, mass, present, matrix.indptr, matrix.indices)
            loss = total @ common
        mass *= common


class BoosTexter(ActLearner, tag="boostexter"):
    features: FeatureSettings = FeatureSettings(("bounded_words", "least_length"))
    rounds: Annotated[int, Meta(ge=1)] = 4000  # at most: held-out turns choose when to stop

    tuned = "rounds"

    def feature_settings(self) -> FeatureSettings:
        return replace(self.features, scaling="presence")

    def settings(self) -> Sequence[float]:
        return sorted({max(self.rounds * n // _CHECKPOINTS, 1) for n in range(1, _CHECKPOINTS + 1)})

    def fitter(self, columns: Columns) -> Fitter:
        return self._fits

    def _fits(self, rows: Labelled, checkpoints: Sequence[float]) -> Iterator[Candidate]:
        matrix, targets = rows.matrix, rows.targets()
        weights = np.zeros((matrix.shape[1], targets.shape[1]))
        bias = np.zeros(targets.shape[1])
        # A stump needs a yes or a no. In scoring, a doubtful feature counts by its posterior.
        likely = (matrix >= 0.5).astype(np.float64)
        commonest = np.argsort(-likely.sum(axis=0), kind="stable")[: _MOST_PAIRS // len(bias)]
        rounds = islice(stumps(likely[:, commonest], targets), int(checkpoints[-1]))
        for number, (feature, if_absent, if_present) in enumerate(rounds, 1):
            weights[commonest[feature]] += if_present - if_absent
            bias += if_absent
            if number in checkpoints:
                yield Candidate(weights.copy(), bias.copy())
