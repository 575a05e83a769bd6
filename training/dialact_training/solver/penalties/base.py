"""What the solver needs of a penalty."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from dialact_training.solver.compiled import Floats, Indices, compiled, inlined
from dialact_training.solver.design import WorkingSet
from dialact_training.solver.quadratic import Quadratic, move, slope

Mask = NDArray[np.bool_]
_BATCH_ENTRIES = 1000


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


@inlined
def descend(model: Quadratic, position: int, l1: float, l2: float) -> float:
    """Minimise the model plus l1 |w| + l2 w^2 / 2 in one weight. Gives the size of the move."""
    curvature = model.curvature[position]
    pull = curvature * model.weights[position] - slope(model, position)
    return move(model, position, shrink(pull, l1) / (curvature + l2))


@compiled
def shuffled_batches(model: Quadratic, runs: Indices, seed: int) -> Indices:
    """The order of a sweep, as (batches, 2) ranges of runs.

    On correlated features a fixed order converges far more slowly than a fresh one each time.
    Rare features hardly interact, so they stay with their neighbours and memory is read in order.
    """
    batches = np.empty((len(runs), 2), np.uint32)
    least = min(_BATCH_ENTRIES, model.starts[-1] // _BATCH_ENTRIES)
    state, count, first = np.uint64(seed), 0, 0
    for end in range(1, len(runs)):
        if model.starts[runs[end]] - model.starts[runs[first]] >= least or end == len(runs) - 1:
            # An inside-out shuffle on Knuth's 64-bit generator, which has no state to share.
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            slot = ((state >> np.uint64(32)) * np.uint64(count + 1)) >> np.uint64(32)
            batches[count, 0], batches[count, 1] = batches[slot, 0], batches[slot, 1]
            batches[slot, 0], batches[slot, 1] = first, end
            count, first = count + 1, end
    return batches[:count]
