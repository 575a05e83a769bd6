"""Lets held-out turns decide how much the teacher counts, and where the scope ends."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialact.acts import NULL
from dialact.scorers import Scores
from dialact.scorers.base import softmax
from dialact_training.data.dataset import Dataset, Indices
from dialact_training.fitting.calibration import calibrated_loss, fit_scale
from dialact_training.fitting.ftrl import Singles

_ENOUGH_REAL = 12
_MOST_CELLS = 1_500_000  # turns times acts, which bounds the time of each trial
_SHARES = (0.0, 0.2, 0.4, 0.6, 0.75, 0.9)  # The user's own labels always keep a part.
# The share that usually serves best, and the log loss that it takes to move all the way from it.
_USUAL_SHARE, _INERTIA = 0.75, 4.0
# A turn is out of scope if its nearness is less than this share of a typical held-out example's.
_BOUNDARY = 0.45
_SLOPE = 12.0  # the log odds between that typical example and a turn with no nearness at all
_LEAST_TYPICAL = 0.2
# `null` starts this many logits behind, and loses that handicap as its examples outnumber an act's.
_NULL_HANDICAP = 2.0


class Judged(NamedTuple):
    own: Singles  # (turns, acts) scores by the model of the user's labels
    taught: Singles  # the same by the student, with no columns if it had no teacher
    labels: Indices


class Blend(NamedTuple):
    share: float  # the teacher's
    own: float  # the factor on the scores of the model of the user's labels
    taught: float  # the factor on the student's
    offsets: Singles | float = 0.0  # added to the acts' scores


class Scope(NamedTuple):
    boundary: float
    slope: float


def judges(real: NDArray[np.bool_], acts: int) -> Indices:
    """The held-out turns that choose and calibrate: the user's own, if there are enough."""
    rows = np.flatnonzero(real) if real.sum() >= _ENOUGH_REAL else np.arange(len(real))
    return np.sort(np.random.default_rng(0).permutation(rows)[: _MOST_CELLS // acts])


def _learnable(data: Dataset) -> NDArray[np.bool_]:
    """The held-out turns that have words, and an act that some other group could teach."""
    groups = Counter(act for act, _ in {(example.act, example.group) for example in data.train})
    return np.array([groups[e.act] > (not data.dev) and any(e.turn.words) for e in data.held_out])


def _fit_blend(held: Judged, seen: Judged) -> Blend:
    """The factors also calibrate. `seen` are a few turns that the models were fitted on.

    Those keep a model of very few examples, whose held-out scores are chance, sure of its own.
    """
    both = Judged(*(np.r_[first, second] for first, second in zip(held, seen, strict=True)))
    if not both.taught.size:
        return Blend(0.0, fit_scale(both.own.astype(float), both.labels), 0.0)
    # Each model is first brought to the same spread, which a few turns can measure well.
    own, taught = (1 / max(float(scores.std(axis=1).mean()), 1e-6) for scores in both[:2])

    def mixed(turns: Judged, share: float) -> NDArray[np.float64]:
        return np.asarray((1 - share) * own * turns.own + share * taught * turns.taught, float)

    def loss(share: float) -> float:
        inertia = _INERTIA * (share - _USUAL_SHARE) ** 2
        return calibrated_loss(mixed(held, share), held.labels) + inertia

    share = min(_SHARES, key=loss)
    scale = fit_scale(mixed(both, share), both.labels)
    return Blend(share, scale * (1 - share) * own, scale * share * taught)


def _fit_scope(nearness: Singles) -> Scope:
    typical = max(float(np.median(nearness)) if len(nearness) else 0, _LEAST_TYPICAL)
    return Scope(round(_BOUNDARY * typical, 4), round(_SLOPE / typical, 2))


def _null_offsets(data: Dataset) -> Singles:
    """A few examples of `null` show what to refuse, and must not attract every unusual request."""
    nulls = sum(example.act == NULL for example in data.train)
    per_act = (len(data.train) - nulls) / max(len(data.acts) - 1, 1)
    handicap = _NULL_HANDICAP * per_act / (per_act + nulls)
    return np.array([-handicap * (act == NULL) for act in data.acts], np.float32)


def weigh(
    data: Dataset, own: Singles, taught: Singles, seen: Judged
) -> tuple[Blend, Scope, list[Scores]]:
    """The blend, the scope, and the held-out turns' probabilities with both.

    `own` and `taught` are the two models' held-out scores. `own` is overwritten, to save memory.
    """
    taught, to_each_act = np.hsplit(taught, [-len(data.acts)])
    real = np.array([not (example.made_up or example.written) for example in data.held_out])
    fair = np.flatnonzero(_learnable(data))
    rows = fair[judges(real[fair], len(data.acts))]
    blend = _fit_blend(Judged(own[rows], taught[rows], data.labels(data.held_out)[rows]), seen)
    blend = blend._replace(offsets=_null_offsets(data))
    for scores, more in zip(own, taught, strict=True):
        mixed = blend.own * scores.astype(float) + (blend.taught * more if more.size else 0)
        scores[:] = softmax(mixed + blend.offsets)
    nearness = to_each_act[np.arange(len(own)), own.argmax(axis=1)]
    topical = fair[[data.held_out[row].act != NULL for row in fair.tolist()]]
    scope = _fit_scope(nearness[topical[judges(real[topical], 1)]])
    pairs = zip(own, (scope.slope * (scope.boundary - nearness)).tolist(), strict=True)
    return blend, scope, [Scores(probs, out_of_scope=odds) for probs, odds in pairs]
