"""The learner for data that comes without a recipe."""

from dialact_training.dataset import Dataset
from dialact_training.learners import AnyLearner, Dropout, Readings


def default_learner(data: Dataset) -> AnyLearner:
    if any(example.items for example in data.train):
        return Readings()
    return Dropout()
