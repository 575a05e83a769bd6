"""The kinds of trained model that an artifact can hold."""

from dialact.scorers.base import Scorer, Scores
from dialact.scorers.combined import MixtureScorer, PerceptronScorer, VotingScorer
from dialact.scorers.cues import CueScorer
from dialact.scorers.hidden_layer import HiddenLayerScorer
from dialact.scorers.linear import LinearScorer
from dialact.scorers.readings import ReadingScorer

__all__ = ["AnyScorer", "Scorer", "Scores"]

AnyScorer = (
    ReadingScorer
    | LinearScorer
    | CueScorer
    | HiddenLayerScorer
    | VotingScorer
    | MixtureScorer
    | PerceptronScorer
)
