"""What the solver needs of a penalty."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from dialact_training.solver.compiled import Floats, Indices, compiled, inlined
from dialact_training.solver.design import WorkingSet
from dialact_training.solver.quadratic import Quadratic

Mask = NDArray[np.bool_]


class Restricted(Protocol):
    """A penalty on a working set. Its vectors have one element for each weight in the set."""

    def value(self, weights: Floats) -> float: ...

    def prox(self, point: Floats) -> Floats:
        """The minimiser of |w - point|^2 / 2 + penalty(w)."""

    def sweep(self, model: Quadratic, seed: int) -> float:
        """Lower model + penalty by visiting each weight. Gives the largest move."""


class Penalty(Protocol):
    """A convex penalty on a (features, classes) matrix of weights."""

    def admit(self, gradient: Floats, chosen: Mask) -> None:
        """Add to `chosen`, which marks the nonzero weights, the zeros that may not be optimal."""

    def restrict(self, working: WorkingSet) -> Restricted: ...


@inlined
def shrink(value: float, threshold: float) -> float:
    """Soft thresholding: towards zero by `threshold`, and exactly zero if that is past it."""
    return value - min(max(value, -threshold), threshold)


@compiled
def shuffled(count: int, seed: int) -> Indices:
    """A permutation. On correlated features, a fixed order of visits converges far more slowly."""
    order = np.arange(count).astype(np.uint32)
    state = np.uint64(seed)
    for last in range(count - 1, 0, -1):
        # Knuth's 64-bit linear congruential generator: NumPy's shuffle would outlast the sweep.
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        other = ((state >> np.uint64(32)) * np.uint64(last + 1)) >> np.uint64(32)
        order[last], order[other] = order[other], order[last]
    return order
