"""Scores a model file through the runtime, so a reported figure is the served figure."""

from dialact_training.evaluation.comparison import Comparison, compare
from dialact_training.evaluation.figures import Evaluation, measure
from dialact_training.evaluation.outcomes import Outcome, answer

__all__ = ["Comparison", "Evaluation", "Outcome", "answer", "compare", "measure"]
