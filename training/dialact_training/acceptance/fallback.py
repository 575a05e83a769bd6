"""Fits, on held-out turns, when to hand a turn to the rules."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from msgspec.structs import replace

from dialact.acceptance import Thresholds
from dialact.acceptance.fallback import act_prob
from dialact.rules import Rules
from dialact_training.evaluation.held_out import HeldOutTurn
from dialact_training.evaluation.judging import is_right

_COVERAGES = (0.6, 0.8, 0.99)
_CERTAINTIES = (0.1, 0.2, 0.3, 0.4, 0.5)
_ACT_PROBS = (0.0, 0.25, 0.5)
# The rules keep the model's act, and replace a reading that is almost surely wrong.
_CAUTIOUS = (_CERTAINTIES[0], _COVERAGES[-1], _ACT_PROBS[-1])
# A bolder setting must gain this many standard errors, as the best of many is chosen.
_LEAST_GAIN = 2.0
# And since parsing is slower than the model, it must put right this share of the turns parsed.
_LEAST_YIELD = 0.01


def fit_fallback(
    limits: Thresholds, acts: Sequence[str], turns: Sequence[HeldOutTurn], rules: Rules
) -> Thresholds:
    """Give the rules the turns on which they gain most, if no kind of input loses by it."""
    found = [
        (turn.example, turn.scores, match, (turn.act_right, turn.right))
        for turn in turns
        if turn.scores.certainty < _CERTAINTIES[-1]
        and (match := rules.interpret(turn.example.turn))
    ]
    if not found:
        return limits
    certainty, coverage, backing = np.array(
        [(s.certainty, m.coverage, act_prob(acts, s, m.act)) for _, s, m, _ in found]
    ).T
    kinds = np.array([example.turn.kind for example, *_ in found])
    rules_right = np.array(
        [(m.act == e.act, is_right(e, m.act, m.scored_items)) for e, _, m, _ in found]
    )
    change = rules_right.astype(int) - [was_right for *_, was_right in found]  # act, reading

    covered = {
        least: (coverage >= least) & [match.best_coverage >= least for _, _, match, _ in found]
        for least in _COVERAGES
    }
    all_certainty, top_prob = np.array([(t.scores.certainty, t.scores.acts.max()) for t in turns]).T
    best_gain = 0
    for setting in product(_CERTAINTIES, _COVERAGES, _ACT_PROBS):
        below, least_coverage, least_prob = setting
        parsed = np.count_nonzero((all_certainty < below) & (top_prob >= least_prob))
        answered = (certainty < below) & covered[least_coverage] & (backing >= least_prob)
        gain = change[answered, 1].sum()
        error = np.sqrt(np.count_nonzero(change[answered, 1]))
        pays = setting == _CAUTIOUS or gain >= max(_LEAST_GAIN * error, _LEAST_YIELD * parsed)
        harmless = all(
            change[answered & (kinds == kind)].sum(axis=0).min() >= 0 for kind in set(kinds)
        )
        if harmless and pays and gain > best_gain:
            best_gain = gain
            # Laplace's rule, so that a few right answers do not claim certainty.
            shares = (rules_right[answered].sum(axis=0) + 1) / (answered.sum() + 2)
            confidence, whole = shares.round(3).tolist()
            limits = replace(
                limits,
                rules_below=below,
                rules_coverage=least_coverage,
                rules_act_prob=least_prob,
                rules_confidence=confidence,
                rules_certainty=whole,
            )
    return limits
