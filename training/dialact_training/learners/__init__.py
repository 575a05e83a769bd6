"""The learners that a recipe can name."""

from dialact_training.learners.base import Fitted, Learner
from dialact_training.learners.classic.boostexter import BoosTexter
from dialact_training.learners.classic.combiners import LinearCombination, Perceptron, Voting
from dialact_training.learners.classic.cue_phrases import CuePhrases
from dialact_training.learners.classic.maxent import MaxEnt
from dialact_training.learners.classic.mini_lm import MiniLm
from dialact_training.learners.classic.svm import Svm
from dialact_training.learners.distillation import Dropout
from dialact_training.learners.hidden_layer import HiddenLayer
from dialact_training.learners.log_linear import LogLinear
from dialact_training.learners.readings import Readings

__all__ = ["AnyLearner", "Fitted", "Learner"]

AnyLearner = (
    Dropout
    | LogLinear
    | Readings
    | Svm
    | MiniLm
    | CuePhrases
    | MaxEnt
    | BoosTexter
    | Voting
    | LinearCombination
    | Perceptron
    | HiddenLayer
)
