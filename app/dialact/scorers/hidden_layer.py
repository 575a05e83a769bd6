"""A linear model of the act, with one hidden layer beside it for features that interact."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dialact.features import FeatureSettings, check_sets, extract
from dialact.input.turn import Turn
from dialact.result import Evidence
from dialact.scorers.base import Floats, Scorer, Scores, evidence_for, softmax
from dialact.scorers.weights import WeightTable, check_array


def act_scores(sums: Floats, outward: Floats) -> Floats:
    """From weighted sums, (..., units + acts): the rectified units add to the acts' own sums."""
    units = len(outward)
    scores: Floats = np.maximum(sums[..., :units], 0) @ outward + sums[..., units:]
    return scores


class HiddenLayerScorer(Scorer, tag="neural"):
    features: FeatureSettings
    weights: WeightTable  # a column for each hidden unit, then one for each act
    outward: NDArray[Any]  # (units, acts)

    def __post_init__(self) -> None:
        check_sets(self.features)
        acts = len(self.acts)
        check_array("outward", self.outward, (self.weights.outputs - acts, acts))

    def score(self, turn: Turn) -> Scores:
        sums = self.weights.scores(*extract(turn, self.features, self.weights.vocabulary))
        return Scores(softmax(act_scores(sums, self.outward)))

    def explain(self, turn: Turn, act: int) -> tuple[Evidence, ...]:
        """Given which units are active the model is linear, so the terms are exact."""
        vocabulary = self.weights.vocabulary
        nodes, values = extract(turn, self.features, vocabulary)
        active = self.weights.scores(nodes, values)[: len(self.outward)] > 0
        slopes = np.r_[active * self.outward[:, act], np.arange(len(self.acts)) == act]
        weights = self.weights.rows(np.r_[0, nodes]) @ slopes
        names = ["bias", *map(vocabulary.name, nodes.tolist())]
        factors = zip(names, [1.0, *values.tolist()], weights.tolist(), strict=True)
        return (evidence_for(self.acts[act], factors),)

    def feature_sets(self) -> tuple[str, ...]:
        return self.features.sets

    def nonzero_weights(self) -> int:
        return len(self.weights.values) + int(np.count_nonzero(self.outward))
