"""A log-linear model of the act for many acts with few examples each, as in sets of intents.

In place of a penalty, each step hides most of an example's features (Wager, Wang and Liang 2013)
and handicaps its true act by a margin (Gimpel and Smith 2010). So the weight spreads over all
that a sentence says, where a sparse model would lean on one keyword.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, field
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from dialact.features import FeatureSettings
from dialact.scorers.base import Floats
from dialact_training.data.dataset import Indices
from dialact_training.fitting.acts import Candidate, Fitter, Labelled
from dialact_training.fitting.matrix import Columns
from dialact_training.learners.base import ActLearner
from dialact_training.solver.compiled import compiled

TEXT_FEATURES = FeatureSettings(
    ("nbest_words", "characters", "stem_pairs", "edges"), order=2, per_length=True
)

# One over the length of the first step. The margin grows with the step.
_INVERSE_STEPS = (2.0, 0.5, 0.125)
_MARGIN_PER_STEP = 1.5
_STEPS = 200_000
_LEAST_PASSES, _MOST_PASSES = 8, 150
_RARITY_POWER = 0.7  # of the inverse document frequency
_BIAS = 0.3  # the value of the constant feature, beside rows whose mean square is 1
_SET_WEIGHTS = {  # the others have 1
    "characters": 1.4,
    "stem_pairs": 1.2,
    "edges": 0.3,
    "timing": 0.3,
    "previous_words": 0.3,
}
_MOST_FEATURES = 50_000  # bounds the served table, which is dense in memory

Singles = NDArray[np.float32]


@compiled
def _descend(
    weights: Singles,
    starts: NDArray[Any],
    columns: NDArray[Any],
    values: Singles,
    labels: Indices,
    order: Indices,
    step: float,
    margin: float,
) -> None:
    """One gradient step on (columns, acts) `weights` for each row, in `order`."""
    acts = weights.shape[1]
    scores = np.empty(acts, np.float32)
    for row in order:
        scores[:] = 0
        for entry in range(starts[row], starts[row + 1]):
            feature, value = weights[columns[entry]], values[entry]
            for act in range(acts):
                scores[act] += value * feature[act]
        scores[labels[row]] -= margin
        top, total = scores.max(), 0.0
        for act in range(acts):
            # The floor keeps clear of subnormal numbers, which are slow.
            scores[act] = np.exp(max(scores[act] - top, -30.0))
            total += scores[act]
        for act in range(acts):
            scores[act] = step * (scores[act] / total - (act == labels[row]))
        for entry in range(starts[row], starts[row + 1]):
            feature, value = weights[columns[entry]], values[entry]
            for act in range(acts):
                feature[act] -= value * scores[act]


def _column_scales(matrix: csr_array, names: NDArray[np.str_]) -> Floats:
    """Rare features count for more, and each set gets its share of a row's mean square."""
    rows, width = matrix.shape
    occurrences = np.bincount(matrix.indices, minlength=width)
    scales: Floats = (1 + np.log((1 + rows) / (1 + occurrences))) ** _RARITY_POWER
    # Most pairs occur once, and those only memorise their sentence.
    scales[occurrences < np.where(names == "stem_pairs", 2, 1)] = 0
    squares = np.bincount(matrix.indices, matrix.data**2, width) * scales**2 / rows
    shares = {name: _SET_WEIGHTS.get(name, 1.0) ** 2 for name in np.unique(names[squares > 0])}
    for name, share in shares.items():
        members = names == name
        scales[members] *= np.sqrt(share / sum(shares.values()) / squares[members].sum())
    return scales


def _strongest(sizes: NDArray[Any], count: int) -> NDArray[np.bool_]:
    """Marks the `count` largest, less any tied with the next."""
    cut = np.partition(sizes, -count - 1, axis=None)[-count - 1] if sizes.size > count else 0
    return np.asarray(sizes > cut)


class Dropout(ActLearner, tag="dropout", kw_only=True):
    features: FeatureSettings = TEXT_FEATURES
    min_count: Annotated[int, Meta(ge=1)] = 1  # of turns in which a feature must occur
    # Tuned if absent. Recipes call it alpha, since it restrains the weights as a penalty would.
    inverse_step: Annotated[float, Meta(gt=0, le=1e6)] | None = field(default=None, name="alpha")
    rate: Annotated[float, Meta(ge=0, le=0.95)] = 0.65  # the share of features hidden in a step
    max_weights: Annotated[int, Meta(ge=1)] = 600_000  # the smallest of any more are dropped

    tuned = "alpha"
    by_log_loss = True

    def feature_settings(self) -> FeatureSettings:
        return self.features

    def least_count(self, turns: int) -> int:
        return self.min_count

    def settings(self) -> Sequence[float]:
        return _INVERSE_STEPS if self.inverse_step is None else (self.inverse_step,)

    def fitter(self, columns: Columns) -> Fitter:
        return partial(self._fits, np.array(columns.feature_sets()))

    def _fits(
        self, names: NDArray[np.str_], rows: Labelled, inverse_steps: Sequence[float]
    ) -> Iterator[Candidate]:
        matrix, labels, acts = rows
        scales = _column_scales(matrix, names)
        used = np.flatnonzero(scales)
        constant = csr_array(np.full((len(labels), 1), _BIAS))
        scaled = hstack([matrix[:, used] * scales[used], constant], "csr", np.float32)
        occurrences = np.bincount(scaled.indices)[:-1]

        def model(inverse_step: float) -> Candidate:
            fitted = self._fit(scaled, labels, 1 / inverse_step)
            influence = np.square(fitted[:-1]).sum(axis=1) * np.sqrt(occurrences)
            kept = np.flatnonzero(_strongest(influence, _MOST_FEATURES))
            bias, fitted = _BIAS * fitted[-1], fitted[kept]
            fitted *= _strongest(np.abs(fitted), self.max_weights)
            # Folding the scales into the weights leaves serving nothing to do but count.
            fitted *= scales[used[kept], None]
            weights: NDArray[Any] = np.zeros((len(scales), len(acts)), np.float32)
            weights[used[kept]] = fitted
            return Candidate(weights, bias)

        return map(model, inverse_steps)

    def _fit(self, matrix: csr_array, labels: Indices, step: float) -> Singles:
        """Stochastic gradient descent, with a step that shrinks to nothing."""
        weights = np.zeros((matrix.shape[1], labels.max() + 1), np.float32)
        passes = min(max(_STEPS // len(labels), _LEAST_PASSES), _MOST_PASSES)
        random, keep = np.random.default_rng(0), 1 - self.rate
        for done in range(passes):
            shown = np.flatnonzero(random.random(matrix.nnz, np.float32) < keep)
            _descend(
                weights,
                shown.searchsorted(matrix.indptr),
                matrix.indices[shown],
                matrix.data[shown] / keep,
                labels,
                random.permutation(len(labels)),
                keep * step * (1 - done / passes),
                _MARGIN_PER_STEP * step,
            )
        return weights
