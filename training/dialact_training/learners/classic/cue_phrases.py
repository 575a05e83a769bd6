"""Cue phrases (Webb, Hepple and Wilks 2005): how well each n-gram predicts each act."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta
from scipy.sparse import csr_array

from dialact.features import FeatureSettings
from dialact.scorers.base import Floats
from dialact.scorers.cues import CueScorer
from dialact_training.fitting.acts import Candidate, Fitter, Labelled
from dialact_training.fitting.calibration import Calibration
from dialact_training.fitting.matrix import Columns
from dialact_training.learners.base import ActLearner

# Imaginary turns of no act that are added to each phrase's, so that a rare phrase is trusted less.
_DOUBTS = (8.0, 4.0, 2.0, 1.0, 0.5, 0.25)


class _Cues(Candidate, frozen=True):
    def scores(self, matrix: csr_array) -> Floats:
        cues = (matrix * self.weights.max(axis=1)).argmax(axis=1)
        scores: Floats = matrix[np.arange(len(cues)), cues][:, None] * self.weights[cues]
        return scores

    def export(
        self, acts: tuple[str, ...], features: FeatureSettings, columns: Columns, by: Calibration
    ) -> CueScorer:
        return CueScorer(acts, features, columns.table((by.scale * self.weights).T, self.bias))


class CuePhrases(ActLearner, tag="cue_phrases"):
    order: Annotated[int, Meta(ge=1, le=6)] = 4

    tuned = "doubt"

    def feature_settings(self) -> FeatureSettings:
        return FeatureSettings(("words_by_length",), self.order, scaling="presence")

    def settings(self) -> Sequence[float]:
        return _DOUBTS

    def fitter(self, columns: Columns) -> Fitter:
        return self._fits

    def _fits(self, rows: Labelled, doubts: Sequence[float]) -> Iterator[Candidate]:
        counts = rows.matrix.T @ rows.targets()
        for doubt in doubts:
            predictivity = counts / (counts.sum(axis=1, keepdims=True) + doubt)
            yield _Cues(predictivity, np.zeros(len(rows.acts)))
