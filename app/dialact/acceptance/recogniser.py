"""Lowers a model's probabilities when the speech recogniser reports a low confidence."""

from typing import NamedTuple

from msgspec.structs import replace

from dialact.input.turn import Turn
from dialact.scorers import Scores

# Below this, more of DSTC2's best hypotheses are misread than not.
LEAST_CONFIDENCE = 0.2


class Shares(NamedTuple):
    """One fraction each for the probabilities of acts, of items and of whole readings."""

    act: float
    item: float
    reading: float


# The fraction of each probability that is lost when the doubt is 1, as fitted by `python -m
# benchmarks.doubt`. A misheard word changes a value more often than it changes the act.
_LOST = Shares(act=0.11, item=0.13, reading=0.36)


def doubt_of(turn: Turn) -> float:
    """The recogniser's doubt, from 0 to 1, beyond what its N-best list already shows."""
    if not turn.confidence:
        return 0.0
    return max(1 - turn.confidence / turn.hypotheses[0].prob, 0.0) ** 2


def kept_shares(turn: Turn) -> Shares:
    """The factor, at most 1, for each kind of probability."""
    doubt = doubt_of(turn)
    return Shares(*[1 - lost * doubt for lost in _LOST])


def doubted(scores: Scores, turn: Turn) -> Scores:
    """`scores`, scaled down for the chance that the words were misheard. The ranking is kept."""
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
