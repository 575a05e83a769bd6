"""When a grammar answers in the model's place."""

from collections.abc import Sequence

from dialact.acceptance.thresholds import Thresholds
from dialact.input.turn import Turn
from dialact.rules import RuleMatch, Rules
from dialact.scorers import Scores


def act_prob(acts: Sequence[str], scores: Scores, act: str) -> float:
    """The model's probability of an act, which is 0 for one that only the grammar has."""
    return float(dict(zip(acts, scores.acts.tolist(), strict=False)).get(act, 0.0))


def ask_rules(
    rules: Rules, turn: Turn, scores: Scores | None, limits: Thresholds
) -> RuleMatch | None:
    """Parse with the grammar if the model is unsure. `scores` is None if it knows no word."""
    if scores and (
        scores.certainty >= limits.rules_below or scores.acts.max() < limits.rules_act_prob
    ):
        return None  # the model is sure, or would veto any act
    return rules.interpret(turn, limits.rules_coverage)


def takes_over(
    match: RuleMatch, acts: Sequence[str], scores: Scores | None, limits: Thresholds
) -> bool:
    """A model that knows some of the words can veto an act that it finds unlikely."""
    vetoed = scores is not None and act_prob(acts, scores, match.act) < limits.rules_act_prob
    return match.coverage >= limits.rules_coverage and not vetoed
