"""How certain a reading is, and whether to act on it. docs/acceptance.md describes the model."""

from dialact.acceptance.certainty import CertaintyModel, Term
from dialact.acceptance.decision import Answer, Judge
from dialact.acceptance.sentences import TrainingSentences
from dialact.acceptance.thresholds import Thresholds

__all__ = ["Answer", "CertaintyModel", "Judge", "Term", "Thresholds", "TrainingSentences"]
