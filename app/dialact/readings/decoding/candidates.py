"""The values that a turn may hold: in one hypothesis, and pooled over all of them."""

from collections.abc import Sequence
from math import exp

from msgspec import Struct

from dialact.result import Resolved
from dialact.slots.choices import MOST_LOG_ODDS, Choices
from dialact.slots.sentence import Sentence


class Candidate(Struct, gc=False):
    """A value in a role. `value` is None if its slot cannot take the words."""

    role: int
    log_odds: float
    value: str | None
    resolved: Resolved | None = None
    sentence: Sentence | None = None  # None if only the network has it
    start: int = 0
    end: int = 0
    skipped: int = 0  # words at its start that its `text` leaves out
    proposed: bool = False  # by a list, a type or a pattern
    trust: float = 1.0  # below 1 if the words only sound like the value
    pooled: "PooledValue | None" = None  # if it stands for all hypotheses that have its value


class PooledValue(Struct, gc=False):
    """The evidence for one value of one slot, from all of a turn's hypotheses and its network."""

    slot: str
    candidate: Candidate  # as the likeliest hypothesis has it
    places: dict[int, tuple[int, int]]  # its words in each hypothesis that has it
    meant: dict[int, float]  # by role, the posterior of the hypotheses that give it that role
    listed: bool = False  # whether it is a value of a list
    in_list: float = 0.0
    in_network: float = 0.0
    read: float = 0.0  # the posterior of those of its hypotheses that the span model read
    belief: float = 0.0  # the probability that it was meant, were the posteriors right
    group: int = 0  # at most one value of a group was said
    strongest: bool = False  # whether it is the turn's likeliest value
    log_odds: float = 0.0  # these two are for `PoolingModel` to fill in
    shares: dict[int, float] = {}  # of each role


def choices_of(candidates: Sequence[Candidate], log_odds: Sequence[float]) -> Choices:
    """Values exclude each other if they share words or, once pooled, a group of rivals."""
    odds = [exp(each if each < MOST_LOG_ODDS else MOST_LOG_ODDS) for each in log_odds]
    if groups := [candidate.pooled.group for candidate in candidates if candidate.pooled]:
        return Choices(groups, [group + 1 for group in groups], odds)
    return Choices(
        [candidate.start for candidate in candidates],
        [candidate.end for candidate in candidates],
        odds,
    )
