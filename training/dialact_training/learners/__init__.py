"""The learners that a recipe can name."""

from dialact_training.learners.base import Fitted, Learner

__all__ = ["AnyLearner", "Fitted", "Learner"]

AnyLearner = Learner
