"""The recogniser's doubt: how its confidence lowers the probabilities of any model."""

from typing import NamedTuple

from msgspec.structs import replace

from dialact.input.turn import Turn
from dialact.scorers import Scores

# Below this, more of DSTC2's best hypotheses are misread than not.
LEAST_CONFIDENCE = 0.2


class Shares(NamedTuple):
    """A share of each kind of probability."""

    act: float
    item: float
    reading: float


# What utter doubt takes away, as `python -m benchmarks.doubt` fits it. An act outlives a misheard
# word more often than a value does.
_LOST = Shares(act=0.11, item=0.13, reading=0.36)


def doubt_of(turn: Turn) -> float:
    """From 0 to 1. The model has already weighed the doubt that rival hypotheses show."""
    if not turn.confidence:
        return 0.0
    return max(1 - turn.confidence / turn.hypotheses[0].prob, 0.0) ** 2


def kept_shares(turn: Turn) -> Shares:
    """The factor, at most 1, for each kind of probability."""
    doubt = doubt_of(turn)
    return Shares(*[1 - lost * doubt for lost in _LOST])


def doubted(scores: Scores, turn: Turn) -> Scores:
    """`scores`, less the chance that the words were misheard. Their order stays."""
    if not turn.confidence:
        return scores
    kept = kept_shares(turn)
    return replace(
        scores,
        acts=scores.acts * kept.act,
        items=tuple([replace(i, prob=i.prob and i.prob * kept.item) for i in scores.items]),
        parses=tuple([replace(p, prob=p.prob and p.prob * kept.reading) for p in scores.parses]),
    )


def heard_share(turn: Turn) -> float:
    """The factor on a reading's certainty, for the chance that its words were misheard."""
    if not turn.confidence:
        return 1.0
    if turn.confidence < LEAST_CONFIDENCE:
        return turn.confidence  # so that no usual threshold lets the turn through
    return kept_shares(turn).reading
