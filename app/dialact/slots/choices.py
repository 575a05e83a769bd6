"""A distribution over sets of intervals that do not overlap, each weighted by its members' odds.

The intervals come sorted by their starts. Going through them, each is taken or passed over with a
probability that one backward pass gives, so all that follows is a walk along a chain.
"""

from bisect import bisect_left
from collections.abc import Sequence
from math import exp, log1p
from operator import itemgetter

_MOST_LOG_ODDS = 500.0  # keeps exp finite
_BEAM = 8
_NEGLIGIBLE = 0.005
_first = itemgetter(0)

Choice = tuple[float, tuple[int, ...]]  # a probability, and the positions of the chosen intervals


class Choices:
    __slots__ = ("_after", "_taken")

    def __init__(self, starts: Sequence[int], ends: Sequence[int], log_odds: Sequence[float]):
        size = len(starts)
        self._after = after = [bisect_left(starts, end) for end in ends]  # the next that fits
        self._taken = taken = [0.0] * size
        rest = [0.0] * (size + 1)  # the log of the summed odds of all sets from here on
        for place in range(size - 1, -1, -1):
            without = rest[place + 1]
            gain = log_odds[place] + rest[after[place]] - without
            odds = exp(gain if gain < _MOST_LOG_ODDS else _MOST_LOG_ODDS)
            rest[place] = without + log1p(odds)
            taken[place] = odds / (1.0 + odds)

    def marginals(self) -> list[float]:
        """The probability that each interval is chosen."""
        arriving = [0.0] * (len(self._taken) + 1)  # by a jump from a chosen interval
        passing, marginals = 1.0, []
        for place, (taken, after) in enumerate(zip(self._taken, self._after, strict=True)):
            passing += arriving[place]
            chosen = passing * taken
            arriving[after] += chosen
            passing -= chosen
            marginals.append(chosen)
        return marginals

    def likeliest(self) -> list[Choice]:
        """The likeliest set, then a few rivals that are not negligible beside it."""
        arriving: dict[int, list[Choice]] = {}
        passing: list[Choice] = [(1.0, ())]
        for place, (taken, after) in enumerate(zip(self._taken, self._after, strict=True)):
            arriving.setdefault(after, []).extend([(p * taken, (*c, place)) for p, c in passing])
            passing = [(p * (1.0 - taken), c) for p, c in passing] + arriving.pop(place + 1, [])
            passing.sort(key=_first, reverse=True)
            least = passing[0][0] * _NEGLIGIBLE
            passing = [choice for choice in passing[:_BEAM] if choice[0] >= least]
        return passing
