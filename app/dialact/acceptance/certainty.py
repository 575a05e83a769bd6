"""The model of whether a reading can be acted on.

Certainty is the product of two logistic regressions on the same few features: the probability
that the turn is in scope, and the probability that the whole reading is right if it is.
"""

from collections.abc import Mapping
from functools import cached_property
from math import exp
from typing import Annotated

from msgspec import Meta, Struct

from dialact.acceptance.coverage import CoverageTable
from dialact.acceptance.thresholds import Share

DECISIVE = 30.0  # log odds that no other evidence outweighs
_LARGEST_EXPONENT = 700.0  # beyond which `exp` overflows
_Weight = Annotated[float, Meta(ge=-1e6, le=1e6)]


class Term(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One feature's weight in each of the two regressions.

    If `below` is set, the term is a step: 1 when the feature is less than `below`, and otherwise 0.
    """

    feature: str
    in_scope: _Weight = 0.0
    right: _Weight = 0.0
    below: float | None = None

    def value(self, features: Mapping[str, float]) -> float:
        """What the weights are multiplied by. A feature that a turn lacks is 0."""
        value = features.get(self.feature, 0.0)
        return value if self.below is None else float(value < self.below)


class CertaintyModel(Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    """By default every turn is in scope, and its certainty is the probability of its reading."""

    terms: tuple[Term, ...] = (Term("bias", in_scope=DECISIVE), Term("reading_odds", right=1.0))
    coverage: CoverageTable | None = None
    # The act model's log odds of being out of scope are standardised by those of held-out turns.
    out_of_scope_mean: _Weight = 0.0
    out_of_scope_spread: Annotated[float, Meta(ge=1e-3, le=1e6)] = 1.0
    # After a prompt, the words alone must give the reading at least this fraction of the likeliest
    # reading's probability. 0 turns the check off. New models have 0, because coverage gives the
    # same information at far less cost.
    least_support: Share = 0.0

    @cached_property
    def _by_feature(self) -> dict[str, tuple[float, float]]:
        """The weights by feature name, so that a turn's few features can be looked up directly."""
        weights: dict[str, tuple[float, float]] = {}
        for term in self.terms:
            if term.below is None:
                in_scope, right = weights.get(term.feature, (0.0, 0.0))
                weights[term.feature] = in_scope + term.in_scope, right + term.right
        return weights

    @cached_property
    def _steps(self) -> list[Term]:
        return [term for term in self.terms if term.below is not None]

    def probabilities(self, features: Mapping[str, float]) -> tuple[float, float]:
        """P(the turn is in scope), and P(the reading is right, given that it is in scope)."""
        by_feature, in_scope, right = self._by_feature, 0.0, 0.0
        for name, value in features.items():
            if name in by_feature:
                of_scope, of_right = by_feature[name]
                in_scope += of_scope * value
                right += of_right * value
        for term in self._steps:
            if term.value(features):
                in_scope += term.in_scope
                right += term.right
        return _sigmoid(in_scope), _sigmoid(right)


def _sigmoid(log_odds: float) -> float:
    return 1 / (1 + exp(-log_odds)) if log_odds > -_LARGEST_EXPONENT else 0.0
