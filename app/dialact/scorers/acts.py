"""The scorers that tell labels apart from words and context, and know nothing of values."""

from dialact.scorers.combined import MixtureScorer, PerceptronScorer, VotingScorer
from dialact.scorers.cues import CueScorer
from dialact.scorers.frames import FrameScorer
from dialact.scorers.hidden_layer import HiddenLayerScorer
from dialact.scorers.linear import LinearScorer

ActScorer = (
    LinearScorer
    | FrameScorer
    | CueScorer
    | HiddenLayerScorer
    | VotingScorer
    | MixtureScorer
    | PerceptronScorer
)
