"""Measures of a model's answers."""

import numpy as np
from numpy.typing import ArrayLike

CALIBRATION_BINS = 15
_Z_95 = 1.959964


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """The 95% interval of a proportion."""
    centre = (right + _Z_95**2 / 2) / (total + _Z_95**2)
    spread = _Z_95 * np.sqrt(right * (total - right) / total + _Z_95**2 / 4) / (total + _Z_95**2)
    return float(max(centre - spread, 0)), float(min(centre + spread, 1))


def reliability(probs: ArrayLike, right: ArrayLike) -> list[tuple[float, float, int]]:
    """(mean probability, share right, count) in each equal-width bin that is not empty."""
    probs, right = np.asarray(probs, float), np.asarray(right, float)
    bins = np.minimum((probs * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    members = [bins == bin_ for bin_ in np.unique(bins)]
    return [(float(probs[m].mean()), float(right[m].mean()), int(m.sum())) for m in members]


def calibration_error(probs: ArrayLike, right: ArrayLike) -> float:
    """Expected calibration error: the mean gap between probability and share right."""
    bins = reliability(probs, right)
    total = sum(count for _, _, count in bins)
    return sum(abs(prob - share) * count / total for prob, share, count in bins)
