"""Voting, linear combination and a perceptron, each fitted on its members' held-out predictions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, cast

import numpy as np
from msgspec import Meta
from msgspec.structs import replace
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from dialact.scorers import AnyScorer, Scores
from dialact.scorers.base import Floats
from dialact.scorers.combined import (
    Combination,
    MixtureScorer,
    PerceptronScorer,
    VotingScorer,
    floored_log,
    perceptron,
)
from dialact_training.data.dataset import Dataset, Indices
from dialact_training.fitting.acts import one_hot
from dialact_training.fitting.calibration import fit_scale
from dialact_training.fitting.frame import Task, tune
from dialact_training.learners.base import Fitted, Learner
from dialact_training.learners.classic.boostexter import BoosTexter
from dialact_training.learners.classic.cue_phrases import CuePhrases
from dialact_training.learners.classic.maxent import MaxEnt
from dialact_training.learners.classic.mini_lm import MiniLm
from dialact_training.learners.classic.svm import Svm
from dialact_training.learners.log_linear import LogLinear

Members = Annotated[
    tuple[MiniLm | CuePhrases | MaxEnt | BoosTexter | LogLinear | Svm, ...], Meta(min_length=1)
]

_MIXTURE_ROUNDS = 200
_PERCEPTRON_STEPS = 150
_FIRST_SPREAD = 0.1


class Combiner(Learner):
    members: Members = (MiniLm(), MaxEnt(), BoosTexter())

    scorer: ClassVar[type[Combination]]

    def parameters(self, probs: Floats, targets: Floats) -> dict[str, Floats]:
        """The scorer's own fields, from (turns, members, acts) probabilities and one-hot acts."""
        return {}

    def fit(self, data: Dataset) -> Fitted:
        return self.combine(data, [member.fit(data) for member in self.members])

    def combine(self, data: Dataset, fitted: Sequence[Fitted]) -> Fitted:
        """Fit the combination alone, given the fit of each of `members`."""
        kinds = [str(member.__struct_config__.tag) for member in self.members]
        names = [k if kinds.count(k) == 1 else f"{k} {n}" for n, k in enumerate(kinds, 1)]
        members: dict[str, Any] = {n: each.scorer for n, each in zip(names, fitted, strict=True)}
        probs = np.stack([[scores.acts for scores in each.held_out] for each in fitted], axis=1)
        labels = data.labels(data.held_out)
        # The combination's own held-out scores need a further split of the members'.
        task = _Combining(self, data.acts, members, probs, labels)
        tuned = tune(task, [None], Dataset(data.held_out))
        scores = tuned.best.scores
        scale = fit_scale(scores, labels)
        return Fitted(
            cast(AnyScorer, replace(tuned.model, scale=scale)),
            [Scores(row) for row in softmax(scale * scores, axis=1)],
            {name: each.details for name, each in zip(names, fitted, strict=True)},
        )


@dataclass
class _Combining(Task[None, Combination]):
    combiner: Combiner
    acts: tuple[str, ...]
    members: dict[str, Any]
    probs: Floats  # (turns, members, acts)
    labels: Indices

    def fit(self, rows: Indices, settings: Sequence[None]) -> list[Combination]:
        rows = rows[self.labels[rows] >= 0]
        targets = one_hot(self.labels[rows], len(self.acts))
        parameters = self.combiner.parameters(self.probs[rows], targets)
        return [self.combiner.scorer(self.acts, self.members, 1.0, **parameters)]

    def score(self, model: Combination, rows: Indices) -> Floats:
        return model.combine(self.probs[rows])


class Voting(Combiner, tag="voting"):
    members: Members = (MiniLm(), CuePhrases(), MaxEnt(), BoosTexter())

    scorer = VotingScorer


class LinearCombination(Combiner, tag="linear_combination"):
    scorer = MixtureScorer

    def parameters(self, probs: Floats, targets: Floats) -> dict[str, Floats]:
        """The likeliest shares, by expectation maximisation, with one spare turn for each."""
        likelihoods = np.exp(floored_log(np.einsum("tma,ta->tm", probs, targets)))
        shares = np.ones(probs.shape[1])
        for _ in range(_MIXTURE_ROUNDS):
            credit = 1 + shares * (1 / (likelihoods @ shares) @ likelihoods)
            shares = credit / credit.sum()
        return {"shares": shares}


class Perceptron(Combiner, tag="mlp"):
    units: Annotated[int, Meta(ge=1, le=256)] = 16
    # The weight of half the squared distance from plain averaging, against the summed log loss.
    decay: Annotated[float, Meta(gt=0, le=1e6)] = 10.0

    scorer = PerceptronScorer

    def parameters(self, probs: Floats, targets: Floats) -> dict[str, Floats]:
        turns, members, acts = probs.shape
        logs = floored_log(probs)
        inputs = logs.reshape(turns, members * acts)
        shapes = PerceptronScorer.shapes(members, acts, self.units)
        ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
        averaging = (np.arange(ends[-1]) < members) / members  # `direct` comes first

        def unpack(flat: Floats) -> dict[str, Floats]:
            parts = zip(shapes, np.split(flat, ends[:-1]), strict=True)
            return {name: part.reshape(shapes[name]) for name, part in parts}

        def loss(flat: Floats) -> tuple[float, Floats]:
            layers = unpack(flat)
            hidden, scores = perceptron(logs, **layers)
            log_probs = log_softmax(scores, axis=1)
            errors = np.exp(log_probs) - targets
            hidden_errors = errors @ layers["outward"].T * (1 - hidden**2)
            slopes = {
                "direct": np.einsum("tma,ta->m", logs, errors),
                "inward": inputs.T @ hidden_errors,
                "hidden_bias": hidden_errors.sum(axis=0),
                "outward": hidden.T @ errors,
                "bias": errors.sum(axis=0),
            }
            distance = flat - averaging
            return (
                self.decay / 2 * distance @ distance - (log_probs * targets).sum(),
                self.decay * distance + np.concatenate([slopes[name].ravel() for name in shapes]),
            )

        spread = _FIRST_SPREAD / math.sqrt(members * acts)
        start = np.random.default_rng(0).normal(averaging, spread)
        options = {"maxiter": _PERCEPTRON_STEPS}
        return unpack(minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x)
