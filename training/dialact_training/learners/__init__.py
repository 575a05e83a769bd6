"""The learners that a recipe can name."""

from dialact_training.learners.base import Fitted, Learner
from dialact_training.learners.dropout import Dropout
from dialact_training.learners.log_linear import LogLinear
from dialact_training.learners.readings import Readings
from dialact_training.learners.svm import Svm

__all__ = ["AnyLearner", "Fitted", "Learner"]

AnyLearner = Dropout | LogLinear | Readings | Svm
