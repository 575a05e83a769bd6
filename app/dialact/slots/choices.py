"""A distribution over sets of intervals that do not overlap, each weighted by its members' odds.

The intervals are sorted by their starts. One backward pass computes the probability of taking each
interval, given that no earlier choice overlaps it. Marginals and the likeliest sets then need only
a forward walk that takes or skips each interval.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import repeat
from math import prod

MOST_LOG_ODDS = 80.0  # their odds are finite even in single precision
_HUGE = 1e200

Choice = tuple[float, tuple[int, ...]]  # a probability, and the positions of the chosen intervals


class Choices:
    __slots__ = ("_after", "_taken")

    def __init__(self, starts: Sequence[int], ends: Sequence[int], odds: Sequence[float]):
        """No odds may be above `exp(MOST_LOG_ODDS)`."""
        self._after = after = [*map(bisect_left, repeat(starts), ends)]  # the next that fits
        self._taken = taken = [0.0] * len(after)
        rest = [1.0] * (len(after) + 1)  # the summed odds of all sets from here on
        total = 1.0
        for place in range(len(after) - 1, -1, -1):
            taking = odds[place] * rest[after[place]]
            rest[place] = total = total + taking
            taken[place] = taking / total
            if total > _HUGE:  # only the ratios matter
                rest, total = [each / total for each in rest], 1.0

    def of_none(self) -> float:
        """The probability that no interval is chosen."""
        return prod([1 - taken for taken in self._taken])

    def marginals(self) -> list[float]:
        """The probability that each interval is chosen."""
        after, marginals = self._after, self._taken.copy()
        arriving = [0.0] * (len(after) + 1)  # by a jump from a chosen interval
        passing = 1.0
        for place, taken in enumerate(marginals):
            passing += arriving[place]
            marginals[place] = chosen = passing * taken
            arriving[after[place]] += chosen
            passing -= chosen
        return marginals

    def likeliest(self, least: float) -> list[Choice]:
        """The sets that are at least that likely, best first. There is always one."""
        taken, after, size = self._taken, self._after, len(self._taken)
        found: list[Choice] = []
        pending: list[tuple[float, int, tuple[int, ...]]] = [(1.0, 0, ())]
        while pending:
            # Go the likelier way at each step, and come back for the other if it may matter.
            prob, place, chosen = pending.pop()
            while place < size and (prob >= least or not found):
                taking = prob * taken[place]
                passing = prob - taking
                if taking > passing:
                    if passing >= least:
                        pending.append((passing, place + 1, chosen))
                    prob, place, chosen = taking, after[place], (*chosen, place)
                else:
                    if taking >= least:
                        pending.append((taking, after[place], (*chosen, place)))
                    prob, place = passing, place + 1
            if prob >= least or not found:
                found.append((prob, chosen))
        found.sort(reverse=True)
        return found
