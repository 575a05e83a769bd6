"""Lets held-out turns decide how much the teacher counts, and where the scope ends."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialact_training.data.dataset import Dataset, Indices
from dialact_training.fitting.calibration import calibrated_loss, fit_scale
from dialact_training.learners.dropout.model import Singles

_ENOUGH_REAL = 12
_MOST_CELLS = 1_500_000  # turns times acts, which bounds the time of each trial
_SHARES = (0.0, 0.2, 0.4, 0.6, 0.75, 0.9)  # The user's own labels always keep a part.
# The share that usually serves best, and the log loss that it takes to move all the way from it.
_USUAL_SHARE, _INERTIA = 0.75, 4.0
# The most of its own held-out turns that a model may take for foreign: 15% with ten examples an
# act. With a handful, a new sentence and a foreign one look alike, and refusing is the safe side.
_OWN_FOREIGN, _OWN_FOREIGN_BOUNDS = 15, (0.005, 0.5)


class Blend(NamedTuple):
    share: float  # the teacher's
    own: float  # the factor on the scores of the model of the user's labels
    taught: float  # the factor on the student's


def judges(real: NDArray[np.bool_], acts: int) -> Indices:
    """The held-out turns that choose and calibrate: the user's own, if there are enough."""
    rows = np.flatnonzero(real) if real.sum() >= _ENOUGH_REAL else np.arange(len(real))
    return np.sort(np.random.default_rng(0).permutation(rows)[: _MOST_CELLS // acts])


def fit_blend(own: Singles, taught: Singles | None, labels: Indices) -> Blend:
    """From the two models' (turns, acts) held-out scores. The factors also calibrate."""
    if taught is None:
        return Blend(0.0, fit_scale(own.astype(float), labels), 0.0)
    # Each model is first brought to the same spread, which a few turns can measure well.
    units = [1 / max(float(scores.std(axis=1).mean()), 1e-6) for scores in (own, taught)]

    def mixed(share: float) -> NDArray[np.float64]:
        return np.asarray((1 - share) * units[0] * own + share * units[1] * taught, float)

    def loss(share: float) -> float:
        return calibrated_loss(mixed(share), labels) + _INERTIA * (share - _USUAL_SHARE) ** 2

    share = min(_SHARES, key=loss)
    scale = fit_scale(mixed(share), labels)
    return Blend(share, scale * (1 - share) * units[0], scale * share * units[1])


def scope_offset(foreign: Singles, data: Dataset) -> float:
    """What to add to the log odds of a foreign request, given those of the data's own turns."""
    if not len(foreign):
        return 0.0
    own = [example for example in data.train if not example.made_up] or data.train
    turns_per_act = len(own) / len({example.act for example in own})
    allowed = float(np.clip(_OWN_FOREIGN / turns_per_act**2, *_OWN_FOREIGN_BOUNDS))
    return -max(float(np.quantile(foreign, 1 - allowed)), 0.0)
