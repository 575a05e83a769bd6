"""A linear model of the act."""

from typing import Literal

import numpy as np

from dialact.features import FeatureSettings, check_sets, extract
from dialact.input.turn import Turn
from dialact.result import Evidence
from dialact.scorers.base import Scorer, Scores, evidence_for, softmax
from dialact.scorers.weights import WeightTable


class LinearScorer(Scorer, tag="linear"):
    """One weighted sum for each act. Calibration is already multiplied into the weights."""

    features: FeatureSettings
    weights: WeightTable
    # "sigmoid" is for one-against-the-rest models: each act's sigmoid, scaled to sum to 1.
    link: Literal["softmax", "sigmoid"] = "softmax"

    def __post_init__(self) -> None:
        check_sets(self.features)
        if self.weights.outputs != len(self.acts):
            raise ValueError("the weights do not have one column for each act")

    def score(self, turn: Turn) -> Scores:
        scores = self.weights.scores(*extract(turn, self.features, self.weights.vocabulary))
        return Scores(softmax(-np.logaddexp(0, -scores) if self.link == "sigmoid" else scores))

    def explain(self, turn: Turn, act: int) -> tuple[Evidence, ...]:
        nodes, values = extract(turn, self.features, self.weights.vocabulary)
        return (evidence_for(self.acts[act], self.weights.factors(nodes, values, act)),)

    def feature_sets(self) -> tuple[str, ...]:
        return self.features.sets

    def nonzero_weights(self) -> int:
        return len(self.weights.values)
