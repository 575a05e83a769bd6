"""The learner for data that comes without a recipe."""

from dialact_training.dataset import Dataset
from dialact_training.learners import AnyLearner


def default_learner(data: Dataset) -> AnyLearner:
    from dialact_training.learners.log_linear import LogLinear

    return LogLinear()
