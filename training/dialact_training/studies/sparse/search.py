"""The search over the group lasso's strengths that the paper left undone.

There is a strength for each source and class: too many to tune one by one. They are written as
alpha * factor[source] * (class size / mean class size) ** exponent, and those few numbers are
searched one at a time, by cross-validated accuracy.
"""

from typing import NamedTuple

import numpy as np

from dialact.scorers.base import Floats
from dialact_training.studies.sparse.experiment import COMBINED, Experiment, Outcome

_MODEL = "Group lasso"
_FACTOR_STEP, _EXPONENT_STEP = 3.0, 0.25
_MOST_STEPS = 2


class Setting(NamedTuple):
    factors: tuple[float, ...]  # one for each source
    exponent: float

    def moved(self, axis: int, direction: int) -> "Setting":
        """One step along a factor or, on the last axis, along the exponent."""
        if axis == len(self.factors):
            return self._replace(exponent=self.exponent + direction * _EXPONENT_STEP)
        factors = list(self.factors)
        factors[axis] *= _FACTOR_STEP**direction
        return self._replace(factors=tuple(factors))

    def group_weights(self, class_sizes: Floats) -> Floats:
        return np.outer(self.factors, (class_sizes / class_sizes.mean()) ** self.exponent)


def search_strengths(experiment: Experiment) -> tuple[dict[Setting, float], Outcome]:
    """Each setting tried with its cross-validated accuracy, and the best one's outcome."""
    equal = experiment.outcome(_MODEL)
    sizes = np.bincount(experiment.labels).astype(float)
    best, best_trials = Setting((1.0,) * len(COMBINED.split(" + ")), 0.0), None
    tried = {best: equal.chosen.accuracy}
    for axis in range(len(best.factors) + 1):
        for direction in (1, -1):
            for _ in range(_MOST_STEPS):
                if (setting := best.moved(axis, direction)) in tried:
                    break
                weights = setting.group_weights(sizes)
                trials = experiment.cross_validate(_MODEL, COMBINED, [equal.chosen.alpha], weights)
                tried[setting] = experiment.accuracy(trials[0])
                if tried[setting] > tried[best]:
                    best, best_trials = setting, trials
    if best_trials is None:
        return tried, equal
    return tried, experiment.fit_best(_MODEL, COMBINED, best_trials, best.group_weights(sizes))
