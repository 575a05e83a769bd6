"""Who answers a turn, the model or the rules, and whether the caller should act on it."""

from typing import Annotated

from msgspec import Meta, Struct

from dialact.acts import NULL, Reading, spell
from dialact.doubt import doubted, kept_shares
from dialact.input.turn import Turn
from dialact.result import Parse, Problem, RankedAct, ScoredItem, Source, Verdict
from dialact.rules import RuleMatch, Rules
from dialact.scorers import Scores

RANKING_LENGTH = 5
_Share = Annotated[float, Meta(ge=0, le=1)]


class Thresholds(Struct, frozen=True, forbid_unknown_fields=True):
    """When an answer is accepted, and when the rules get the turn."""

    accept: _Share = 0.0  # the least probability of an accepted reading
    accept_unfamiliar: _Share = 0.0  # the same, if the turn has a word that the model has not seen
    accept_values: _Share = 0.0  # the least probability of its values, given the rest
    # After a prompt: how likely its words alone must make an answer, against the likeliest.
    support: _Share = 0.0
    known_words: _Share = 0.0  # the least share of its words that the model has seen
    rules_below: _Share = 0.0  # the probability under which the rules get the turn
    rules_coverage: _Share = 0.6  # the least share of the words that a rule must cover
    rules_act_prob: _Share = 0.0  # the least probability that the model gives the rules' act
    # How often the rules had the act, and the whole reading, of held-out turns that they answered.
    rules_confidence: _Share | None = None
    rules_certainty: _Share | None = None


class Answer(Struct, frozen=True, gc=False):
    verdict: Verdict
    source: Source
    ranking: tuple[RankedAct, ...]
    items: tuple[ScoredItem, ...] = ()
    parses: tuple[Parse, ...] = ()
    problem: Problem | None = None
    further_acts: tuple[str, ...] = ()


def ask_rules(
    rules: Rules | None, turn: Turn, scores: Scores | None, known: float, limits: Thresholds
) -> RuleMatch | None:
    """The rules' reading, if they get the turn. `known` is the share of words the model knows."""
    if rules is None or not turn.words:
        return None
    if scores is None:
        return rules.interpret(turn)
    if known and (
        scores.certainty >= limits.rules_below or scores.acts.max() < limits.rules_act_prob
    ):
        return None  # the model is sure, or would veto any act
    return rules.interpret(turn, limits.rules_coverage)


def act_prob(acts: tuple[str, ...], scores: Scores | None, act: str) -> float:
    """The model's probability of an act, which is 0 for one that only the grammar has."""
    return dict(zip(acts, scores.acts.tolist(), strict=False)).get(act, 0.0) if scores else 0.0


def decide(
    turn: Turn,
    acts: tuple[str, ...],
    scores: Scores | None,
    known: float,
    match: RuleMatch | None,
    limits: Thresholds,
) -> Answer:
    """`match` is what the rules found, if they got the turn."""
    if match and (scores is None or match.coverage >= limits.rules_coverage):
        # A model that knows some of the words can veto an act that it finds unlikely.
        informed = scores is not None and known > 0
        if not informed or act_prob(acts, scores, match.act) >= limits.rules_act_prob:
            return _rules_answer(turn, match, limits, measured=informed)
    if scores is None:
        return Answer(
            "not_understood" if turn.words else "silence", "rules", (RankedAct(NULL, None),)
        )

    scores = doubted(scores, turn)
    probs = scores.acts
    order = (-probs).argsort(kind="stable")[:RANKING_LENGTH].tolist()
    ranking = tuple([RankedAct(acts[act], probs.item(act)) for act in order])
    certainty = scores.certainty if scores.parses else probs.item(order[0])
    verdict: Verdict = "accepted"
    if not turn.words:
        verdict = "silence"
    elif ranking[0].act == NULL:
        verdict = "not_understood"
    elif known < limits.known_words:
        verdict = "unknown_words"
    elif scores.refusal:
        verdict = scores.refusal
    elif certainty < limits.accept or scores.values_prob < limits.accept_values:
        verdict = "unsure"
    elif known < 1 and certainty < limits.accept_unfamiliar:
        verdict = "unknown_words"
    return Answer(
        verdict, "model", ranking, scores.items, scores.parses, scores.problem, scores.further_acts
    )


def _rules_answer(turn: Turn, match: RuleMatch, limits: Thresholds, *, measured: bool) -> Answer:
    # Held-out turns say nothing about words that only the grammar knows.
    kept, confidence, certainty = kept_shares(turn), limits.rules_confidence, limits.rules_certainty
    confidence = confidence * kept.act if measured and confidence is not None else None
    certainty = certainty * kept.reading if measured and certainty is not None else None
    verdict: Verdict = "accepted"
    if match.act == NULL:
        verdict = "not_understood"
    elif match.coverage < limits.rules_coverage or (
        certainty is not None and certainty < limits.accept
    ):
        verdict = "unsure"
    return Answer(
        verdict,
        "rules",
        (RankedAct(match.act, confidence),),
        match.scored_items,
        (Parse(spell(Reading(match.act, match.items)), certainty, match.items),),
    )
