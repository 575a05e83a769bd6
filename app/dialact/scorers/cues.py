"""Cue phrases (Webb, Hepple and Wilks 2005): the most predictive phrase of a turn decides."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dialact.features import extract
from dialact.input.turn import Turn
from dialact.result import Evidence
from dialact.scorers.base import Floats, Scores, evidence_for, softmax
from dialact.scorers.linear import LinearScorer


class CueScorer(LinearScorer, tag="cue_phrases"):
    """A linear model that reads one feature. Its weights are predictivities, on a common scale."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.link != "softmax":
            raise ValueError("cue phrases take the softmax link")

    @cached_property
    def _strengths(self) -> NDArray[np.float32]:
        strengths: NDArray[np.float32] = self.weights.rows(range(len(self.weights.tokens))).max(1)
        return strengths

    def _cue(self, turn: Turn) -> tuple[NDArray[np.intp], Floats]:
        nodes, values = extract(turn, self.features, self.weights.vocabulary)
        # A cue that only some hypotheses have is that much weaker. A tie goes to the first node.
        strongest = np.lexsort((nodes, -values * self._strengths[nodes]))[:1]
        return nodes[strongest], values[strongest]

    def score(self, turn: Turn) -> Scores:
        return Scores(softmax(self.weights.scores(*self._cue(turn))))

    def explain(self, turn: Turn, act: int) -> tuple[Evidence, ...]:
        return (evidence_for(self.acts[act], self.weights.factors(*self._cue(turn), act)),)
