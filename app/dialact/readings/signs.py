"""What a turn's structure tells acceptance about how far its reading can be trusted.

Each sign is from 0 to 1, and acceptance has a weight for each name.
"""

from collections.abc import Sequence

from dialact.readings.bot import Bot
from dialact.readings.corrections import ValueGatherer
from dialact.readings.evidence import chance
from dialact.readings.excerpts import Excerpts
from dialact.readings.structure import Structure
from dialact.result import ScoredItem
from dialact.speech.clauses import REPLIES, Function

_UNWANTED = (
    *(Function.NEGATED, Function.HYPOTHETICAL, Function.WITHDRAWN),
    *(Function.UNFINISHED, Function.EDIT),
)


def structure_signs(structure: Structure, bot: Bot) -> dict[str, float]:
    requests = structure.requests
    clauses = [clause for request in requests for clause in request.clauses]
    doubted = [*clauses, *filter(None, [structure.last_edit])]
    further = [c.prob(Function.FURTHER_REQUEST) for each in requests for c in each.asking[1:]]
    negators = bot.speech.negation.negators
    return {
        "answer": float(not requests[0].asking),
        "story": float(bool(structure.background)),
        "negation": float(bool(structure.unwanted)),
        "negator": float(any(not negators.isdisjoint(clause.words) for clause in clauses)),
        "maybe unwanted": max(clause.prob(*_UNWANTED) for clause in doubted),
        "maybe background": max(clause.prob(Function.BACKGROUND) for clause in clauses),
        "maybe reply": min((c.prob(*REPLIES) for c in requests[0].asking), default=0.0),
        "maybe wanted": max((clause.wanted for clause in structure.background), default=0.0),
        "second request": float(len(requests) > 1),
        "weak second request": max((chance(-r.lead.topicality) for r in requests[1:]), default=0.0),
        "missed request": max(further, default=0.0),
    }


def value_signs(
    values: Sequence[ScoredItem], gatherer: ValueGatherer, excerpts: Excerpts, odds: Sequence[float]
) -> dict[str, float]:
    """`odds` are the tagger's, that each word is in a value that is wanted."""
    # The tagger often counts the word after a value as a part of it: "six people".
    taken = {at + step for at in excerpts.positions(values) for step in (0, 1)}
    left_out = [each for position, each in enumerate(odds) if position not in taken]
    return {
        "doubtful value": max((chance(-gatherer.value_odds(item)) for item in values), default=0.0),
        "missed value": chance(max(left_out)) if left_out else 0.0,
        "corrected value": float(bool(gatherer.slips)),
    }
