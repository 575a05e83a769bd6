"""A linear model with one small hidden layer beside it, fitted by stochastic gradient descent.

The layer learns what depends on several features at once, such as what "right" means after a
pause and from a new speaker, without a feature for each combination.
"""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta
from scipy.sparse import csr_array, hstack

from dialact.features import FeatureSettings
from dialact.scorers.base import Floats
from dialact.scorers.hidden_layer import HiddenLayerScorer, act_scores
from dialact_training.data.dataset import Indices
from dialact_training.fitting.acts import Candidate, Fitter, Labelled
from dialact_training.fitting.calibration import Calibration
from dialact_training.fitting.matrix import Columns
from dialact_training.learners.base import ActLearner
from dialact_training.solver.compiled import compiled

_SETS = (
    *("bounded_words", "edges", "least_length", "margins", "word_classes", "fluency"),
    *("timing", "previous_words", "system_act"),
)
_FIRST_STEP = 0.01
_OUTWARD_PACE = 0.1  # Every turn moves the second layer, so it takes shorter steps.
_KEPT_FEATURES, _KEPT_UNITS = 0.8, 0.85  # in each step; the rest drop out
_LEAST_STEPS = 20_000
_INWARD_SPREAD, _OUTWARD_SPREAD = 0.05, 0.3  # of the first weights
_COMMON = 1000  # A feature in fewer turns starts nearer zero, as it has less time to unlearn.
_GRAIN = 1 / 64  # Weights are rounded to this, which makes the file several times smaller.


@compiled
def _descend(
    inward: Floats,
    outward: Floats,
    rows: tuple[Indices, Indices, Floats],
    targets: Floats,
    order: Indices,
    steps: Floats,
    masks: Floats,
) -> None:
    """A step down the log loss of each turn in `order`, with its own length and mask of units."""
    starts, columns, values = rows
    units, acts = outward.shape
    sums, change = np.empty(units + acts), np.empty(units + acts)
    scores, errors = sums[units:], change[units:]
    for number, turn in enumerate(order):
        sums[:] = 0
        for entry in range(starts[turn], starts[turn + 1]):
            column, value = columns[entry], values[entry]
            for output in range(units + acts):
                sums[output] += value * inward[column, output]
        for unit in range(units):
            sums[unit] = max(sums[unit], 0) * masks[number, unit]
            for act in range(acts):
                scores[act] += sums[unit] * outward[unit, act]
        odds = np.exp(scores - scores.max())
        errors[:] = steps[number] * (odds / odds.sum() - targets[turn])
        for unit in range(units):
            slope = masks[number, unit] * (sums[unit] > 0)
            change[unit] = 0
            for act in range(acts):
                change[unit] += slope * errors[act] * outward[unit, act]
                outward[unit, act] -= _OUTWARD_PACE * errors[act] * sums[unit]
        for entry in range(starts[turn], starts[turn + 1]):
            column, value = columns[entry], values[entry]
            for output in range(units + acts):
                inward[column, output] -= value * change[output]


class _Network(Candidate, frozen=True):
    outward: Floats

    def scores(self, matrix: csr_array) -> Floats:
        return act_scores(super().scores(matrix), self.outward)

    def export(
        self, acts: tuple[str, ...], features: FeatureSettings, columns: Columns, by: Calibration
    ) -> HiddenLayerScorer:
        factors = np.r_[np.ones(len(self.outward)), np.full(len(acts), by.scale)]
        table = columns.table((factors * self.weights).T, factors * self.bias, np.float16)
        return HiddenLayerScorer(acts, features, table, by.scale * self.outward)


class HiddenLayer(ActLearner, tag="neural"):
    features: FeatureSettings = FeatureSettings(_SETS, scaling="presence")
    units: Annotated[int, Meta(ge=1, le=256)] = 24
    passes: Annotated[int, Meta(ge=1)] = 6  # a small corpus gets more

    tuned = "passes"

    def feature_settings(self) -> FeatureSettings:
        return self.features

    def settings(self) -> Sequence[float]:
        return (self.passes,)

    def fitter(self, columns: Columns) -> Fitter:
        return lambda rows, settings: (self._fit(rows, int(passes)) for passes in settings)

    def _fit(self, labelled: Labelled, passes: int) -> Candidate:
        targets = labelled.targets()
        turns, acts = targets.shape
        matrix = hstack([labelled.matrix, csr_array(np.ones((turns, 1)))], "csr")  # the bias
        random = np.random.default_rng(0)
        occurrences = np.bincount(matrix.indices, minlength=matrix.shape[1])
        spreads = _INWARD_SPREAD * np.sqrt(np.minimum(occurrences / _COMMON, 1))
        inward = np.zeros((len(spreads), self.units + acts))
        inward[:, : self.units] = random.normal(0, spreads[:, None], (len(spreads), self.units))
        outward = random.normal(0, _OUTWARD_SPREAD, (self.units, acts))

        passes = max(passes, _LEAST_STEPS // turns)
        for steps in np.linspace(_FIRST_STEP, 0, passes * turns).reshape(passes, turns):
            kept = np.flatnonzero(random.random(matrix.nnz, np.float32) < _KEPT_FEATURES)
            rows = (kept.searchsorted(matrix.indptr), matrix.indices[kept], matrix.data[kept])
            masks = (random.random((turns, self.units)) < _KEPT_UNITS) / _KEPT_UNITS
            _descend(inward, outward, rows, targets, random.permutation(turns), steps, masks)

        inward = np.round(inward * _KEPT_FEATURES / _GRAIN) * _GRAIN
        return _Network(inward[:-1], inward[-1], outward)
