"""The least certainty of an accepted reading."""

import numpy as np

from dialact.acceptance import Thresholds
from dialact.acceptance.thresholds import FULL_PARSE_CERTAINTY
from dialact.errors import DataError
from dialact.rules import Rules
from dialact.scorers.base import Floats
from dialact_training.data.dataset import Dataset
from dialact_training.recipe import Recipe

REFUSE_RIGHT = 0.015  # the recipe's default
# Real calls over a bad line are often in doubt, and asking again seldom helps. So where the data
# is a log of calls, the threshold falls until it refuses only REFUSE_RIGHT of the right readings.
_LOWEST_DEFAULT = 0.42


def usual_threshold(*, reads_values: bool) -> float:
    """A bot with slots pays, books or cancels, which is costlier to get wrong than routing is."""
    return 0.75 if reads_values else 0.66


def least_certainty(default: float, of_right: Floats, refuse_right: float, calls: float) -> float:
    """`of_right` are the certainties of the held-out readings that were right.

    `calls` is from 0 to 1: how far those are real calls. A smaller `refuse_right` than the default
    lowers the threshold in proportion. A larger one raises it until that many more are refused.
    """
    if of_right.size:
        bearable = np.clip(np.quantile(of_right, REFUSE_RIGHT), _LOWEST_DEFAULT, default)
        default -= calls * (default - float(bearable))
    if refuse_right <= REFUSE_RIGHT or not of_right.size:
        return round(default * min(refuse_right / REFUSE_RIGHT, 1), 3)
    refused = float(np.mean(of_right < default)) + refuse_right - REFUSE_RIGHT
    return round(max(float(np.quantile(of_right, min(refused, 1))), default), 3)


def grammar_thresholds(recipe: Recipe, rules: Rules) -> Thresholds:
    """For a grammar alone, which must cover the usual share of a turn's words."""
    check_thresholds(recipe, Dataset(()), rules)
    return Thresholds(FULL_PARSE_CERTAINTY * Thresholds().rules_coverage, recipe.thresholds)


def check_thresholds(recipe: Recipe, data: Dataset, rules: Rules | None) -> None:
    """A misspelt act would silently leave the real one at the usual threshold."""
    replies = data.speech.replies.values() if data.speech else ()
    acts = {*data.acts, *replies, *(rules.acts if rules else ())}
    acts.update(item.act for example in data.train for item in example.items or ())
    if unknown := sorted(recipe.thresholds.keys() - acts):
        raise DataError(
            f"[thresholds] names {', '.join(map(repr, unknown))}, but the model has no such act; "
            f"its acts are {', '.join(sorted(acts))}"
        )
