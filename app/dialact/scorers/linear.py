"""A linear model of the act."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Literal

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from dialact.features import FeatureSettings, check_sets, extract, length_factor
from dialact.features.hypotheses import weighted_hypotheses, word_counts
from dialact.input.turn import Turn
from dialact.result import Evidence
from dialact.scorers import word_rows
from dialact.scorers.base import Floats, Scorer, Scores, evidence_for, softmax
from dialact.scorers.vectors import WordVectors
from dialact.scorers.weights import WeightTable


class LinearScorer(Scorer, tag="linear", omit_defaults=True):
    """One weighted sum for each act. Calibration is already multiplied into the weights."""

    features: FeatureSettings
    weights: WeightTable
    # "sigmoid" is for one-against-the-rest models: each act's sigmoid, scaled to sum to 1.
    link: Literal["softmax", "sigmoid"] = "softmax"
    vectors: WordVectors | None = None
    # Whether the weights have an extra last column, for the log odds that the turn is out of scope.
    # Models of format 2 have that column in place of prototypes.
    scoped: bool = False

    def __post_init__(self) -> None:
        check_sets(self.features)
        if self.weights.outputs != len(self.acts) + self.scoped:
            raise ValueError("the weights do not have one column for each act")
        if self.vectors and self.vectors.basis.shape[1] != self.weights.outputs:
            raise ValueError("the word vectors do not have one column for each act")

    @cached_property
    def _word_rows(self) -> word_rows.WordRows | None:
        if not word_rows.adds_up(self.features):
            return None
        return word_rows.WordRows(self.weights, self.features.sets, self.vectors)

    @cached_property
    def _other_features(self) -> FeatureSettings:
        others = [name for name in self.features.sets if name not in word_rows.SETS]
        return replace(self.features, sets=tuple(others))

    def score(self, turn: Turn) -> Scores:
        (scores, position), out_of_scope = self._sums(turn), None
        if self.vectors and self.vectors.prototypes:
            out_of_scope = self.vectors.prototypes.out_of_scope(position, int(scores.argmax()))
        if self.scoped:
            scores, out_of_scope = scores[:-1], scores.item(-1)
        if self.link == "sigmoid":
            scores = -np.logaddexp(0, -scores)
        return Scores(softmax(scores), out_of_scope=out_of_scope)

    def _sums(self, turn: Turn) -> tuple[Floats, NDArray[Any]]:
        """Each output's weighted sum, and the summed word vectors that `Prototypes` needs."""
        table, rows, hypotheses = self.weights, self._word_rows, turn.hypotheses
        size = len(hypotheses[0].words)
        if len(hypotheses) > 1:
            hypotheses = hypotheses[: self.features.depth]
            size = sum([len(hypothesis.words) for hypothesis in hypotheses])
        if rows is None or size > word_rows.MOST_WORDS:
            sums = table.scores(*extract(turn, self.features, table.vocabulary))
            for _, count, row in self._meanings(turn):
                sums += count * row
            return sums, self._position(turn)
        both = rows.sums(hypotheses)
        sums = both[: table.outputs].astype(np.float64)
        if self.features.per_length:
            sums *= length_factor(hypotheses[0].words)
        sums += table.bias
        if self._other_features.sets:
            sums += table.sums(*extract(turn, self._other_features, table.vocabulary))
        return sums, both[table.outputs :]

    def _position(self, turn: Turn) -> NDArray[Any]:
        if not (vectors := self.vectors):
            return np.zeros(0)
        counts = word_counts(weighted_hypotheses(turn, self.features)).items()
        return sum((count * vectors.position(word) for word, count in counts), vectors.position(""))

    def _meanings(self, turn: Turn) -> Iterator[tuple[str, float, NDArray[Any]]]:
        """Each word that has a vector, with its value and its weights."""
        if self.vectors:
            factor = length_factor(turn.words) if self.features.per_length else 1.0
            for word, count in word_counts(weighted_hypotheses(turn, self.features)).items():
                if (row := self.vectors.row(word)) is not None:
                    yield word, factor * count, row

    def explain(self, turn: Turn, act: int) -> tuple[Evidence, ...]:
        nodes, values = extract(turn, self.features, self.weights.vocabulary)
        factors = [*self.weights.factors(nodes, values, act)]
        for word, value, row in self._meanings(turn):
            factors.append((f"meaning: {word}", value, row.item(act)))
        return (evidence_for(self.acts[act], factors),)

    def feature_sets(self) -> tuple[str, ...]:
        return (*self.features.sets, "meaning") if self.vectors else self.features.sets

    def nonzero_weights(self) -> int:
        stored = (self.vectors.codes, self.vectors.basis) if self.vectors else ()
        return len(self.weights.values) + sum(int(np.count_nonzero(array)) for array in stored)

    def words(self) -> Iterable[str]:
        return self.vectors.words if self.vectors else ()
