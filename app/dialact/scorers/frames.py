"""A log-linear model of frames: readings without their values, such as `affirm()|request(phone)`.

A frame's score is the sum of the scores of its parts: its act, its items and the roles that it
holds. Frames that share a part therefore share its weights.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from dialact.features import FeatureSettings, check_sets, extract
from dialact.input.turn import InputKind, Turn
from dialact.result import Evidence
from dialact.scorers.base import Floats, Scorer, Scores, evidence_for, softmax
from dialact.scorers.weights import WeightTable, check_array


class FrameScorer(Scorer, tag="frames"):
    """Its `acts` are the names of the frames."""

    features: FeatureSettings
    weights: WeightTable  # a column for each part
    part_names: tuple[str, ...]
    parts: tuple[Annotated[tuple[int, ...], Meta(min_length=1)], ...]  # of each frame
    bias: NDArray[Any]  # (frames,)
    # Calibration: all scores are multiplied by the factor for the kind of input, or by 1.
    scales: dict[InputKind, Annotated[float, Meta(gt=0, le=100)]]

    def __post_init__(self) -> None:
        check_sets(self.features)
        check_array("bias", self.bias, (len(self.acts),))
        size = len(self.part_names)
        known = all(0 <= part < size for parts in self.parts for part in parts)
        if not known or (len(self.parts), self.weights.outputs) != (len(self.acts), size):
            raise ValueError("the weights do not have one column for each part")

    @cached_property
    def _members(self) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
        """Each (frame, part) pair, as two arrays. A dense matrix would flush the CPU's cache."""
        pairs = [(frame, part) for frame, parts in enumerate(self.parts) for part in parts]
        frames, parts = np.array(pairs).T.copy()
        return frames, parts, self.bias.astype(float)

    def score(self, turn: Turn) -> Scores:
        """Score the frames from the words alone. `MentionScorer` adds the evidence of values."""
        frames, parts, bias = self._members
        of_parts = self.weights.scores(*extract(turn, self.features, self.weights.vocabulary))
        scores = bias + np.bincount(frames, of_parts.take(parts))
        scores *= self.scales.get(turn.kind, 1.0)
        return Scores(softmax(scores))

    def explain(
        self, turn: Turn, act: int, of_values: Mapping[str, float] | None = None
    ) -> tuple[Evidence, ...]:
        """The evidence for the frame's act, then for each of its other parts."""
        found = extract(turn, self.features, self.weights.vocabulary)
        scale = self.scales.get(turn.kind, 1.0)
        evidence = []
        for position, part in enumerate(self.parts[act]):
            factors = [*self.weights.factors(*found, part)]
            factors.append(
                ("the values found", 1.0, (of_values or {}).get(self.part_names[part], 0.0))
            )
            if position == 0:
                factors.append(("these items together", 1.0, float(self.bias[act])))
            scaled = ((name, value, scale * weight) for name, value, weight in factors)
            evidence.append(evidence_for(self.part_names[part], scaled))
        return tuple(evidence)

    def feature_sets(self) -> tuple[str, ...]:
        return self.features.sets

    def nonzero_weights(self) -> int:
        return len(self.weights.values)
