"""The kinds of trained model that an artifact can hold."""

from dialact.scorers.acts import ActScorer
from dialact.scorers.base import Scorer, Scores
from dialact.scorers.mentions import MentionScorer

__all__ = ["ActScorer", "AnyScorer", "Scorer", "Scores"]

AnyScorer = ActScorer | MentionScorer
