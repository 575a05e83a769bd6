"""Scorers that combine the probabilities of other scorers, their members."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from dialact.input.turn import Turn
from dialact.result import Evidence
from dialact.scorers.base import Floats, Scorer, Scores, evidence_for, softmax
from dialact.scorers.cues import CueScorer
from dialact.scorers.linear import LinearScorer
from dialact.scorers.weights import MAX_WEIGHT, check_array

Member = LinearScorer | CueScorer
Factors = Iterator[tuple[str, float, float]]

_LEAST_PROB = 1e-6


def floored_log(probs: Floats) -> Floats:
    logs: Floats = np.log(probs + _LEAST_PROB)
    return logs


class Combination(Scorer):
    """The probabilities are the softmax of `scale` times what `combine` gives."""

    members: Annotated[dict[str, Member], Meta(min_length=1)]
    scale: Annotated[float, Meta(gt=0, le=MAX_WEIGHT)]

    def __post_init__(self) -> None:
        if any(member.acts != self.acts for member in self.members.values()):
            raise ValueError("a member has other acts than its combination")

    def combine(self, probs: Floats) -> Floats:
        """Scores, (..., acts), from the members' probabilities, (..., members, acts)."""
        raise NotImplementedError

    def factors(self, probs: Floats, act: int) -> Factors:
        """What one turn's score for an act is made of."""
        raise NotImplementedError

    def _ask(self, turn: Turn) -> Floats:
        return np.array([member.score(turn).acts for member in self.members.values()])

    def score(self, turn: Turn) -> Scores:
        return Scores(softmax(self.scale * self.combine(self._ask(turn))))

    def explain(self, turn: Turn, act: int) -> tuple[Evidence, ...]:
        """How the members add up, then each member's own evidence."""
        evidence = [evidence_for(self.acts[act], self.factors(self._ask(turn), act))]
        for name, member in self.members.items():
            (own,) = member.explain(turn, act)
            evidence.append(Evidence(f"{own.target}, by {name}", own.score, own.terms))
        return tuple(evidence)

    def feature_sets(self) -> tuple[str, ...]:
        sets = (name for member in self.members.values() for name in member.feature_sets())
        return tuple(dict.fromkeys(sets))

    def nonzero_weights(self) -> int:
        return sum(member.nonzero_weights() for member in self.members.values())


class VotingScorer(Combination, tag="voting"):
    """One vote for each member. Their mean probability, worth less than a vote, breaks ties."""

    def combine(self, probs: Floats) -> Floats:
        votes = probs.argmax(axis=-1)[..., None] == np.arange(len(self.acts))
        scores: Floats = (votes + probs / len(self.members)).sum(axis=-2)
        return scores

    def factors(self, probs: Floats, act: int) -> Factors:
        for name, own in zip(self.members, probs, strict=True):
            if own.argmax() == act:
                yield f"vote: {name}", 1.0, self.scale
        yield "mean probability", float(probs[:, act].mean()), self.scale


class MixtureScorer(Combination, tag="linear_combination"):
    """A weighted mean of the members' probabilities. Its evidence adds up to that mean."""

    shares: NDArray[Any]  # (members,)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_array("shares", self.shares, (len(self.members),))
        if (self.shares < 0).any():
            raise ValueError("a member has a negative share")

    def combine(self, probs: Floats) -> Floats:
        return floored_log(self.shares @ probs)

    def factors(self, probs: Floats, act: int) -> Factors:
        names = [f"probability: {name}" for name in self.members]
        return zip(names, probs[:, act].tolist(), self.shares.tolist(), strict=True)


def perceptron(
    logs: Floats, direct: Floats, inward: Floats, hidden_bias: Floats, outward: Floats, bias: Floats
) -> tuple[Floats, Floats]:
    """The hidden units and the scores, for log probabilities of shape (..., members, acts)."""
    hidden = np.tanh(logs.reshape(*logs.shape[:-2], len(inward)) @ inward + hidden_bias)
    return hidden, direct @ logs + hidden @ outward + bias


class PerceptronScorer(Combination, tag="mlp"):
    """One hidden layer over the members' log probabilities, which also reach the output."""

    direct: NDArray[Any]  # (members,)
    inward: NDArray[Any]  # (members * acts, units)
    hidden_bias: NDArray[Any]  # (units,)
    outward: NDArray[Any]  # (units, acts)
    bias: NDArray[Any]  # (acts,)

    def __post_init__(self) -> None:
        super().__post_init__()
        shapes = self.shapes(len(self.members), len(self.acts), self.hidden_bias.size)
        for name, shape in shapes.items():
            check_array(name, getattr(self, name), shape)

    @staticmethod
    def shapes(members: int, acts: int, units: int) -> dict[str, tuple[int, ...]]:
        return {
            "direct": (members,),
            "inward": (members * acts, units),
            "hidden_bias": (units,),
            "outward": (units, acts),
            "bias": (acts,),
        }

    def _run(self, logs: Floats) -> tuple[Floats, Floats]:
        return perceptron(logs, self.direct, self.inward, self.hidden_bias, self.outward, self.bias)

    def combine(self, probs: Floats) -> Floats:
        return self._run(floored_log(probs))[1]

    def factors(self, probs: Floats, act: int) -> Factors:
        logs = floored_log(probs)
        hidden, _ = self._run(logs)
        names = [f"log probability: {name}" for name in self.members]
        names += [f"hidden unit: {unit}" for unit in range(len(hidden))]
        values = np.r_[logs[:, act], hidden, 1.0]
        weights = self.scale * np.r_[self.direct, self.outward[:, act], self.bias[act]]
        return zip([*names, "bias"], values.tolist(), weights.tolist(), strict=True)
