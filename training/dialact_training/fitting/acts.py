"""The frame's task for models of the act alone, whose weights are a table over features."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dialact.features import FeatureSettings
from dialact.scorers import AnyScorer
from dialact.scorers.base import Floats
from dialact.scorers.linear import LinearScorer
from dialact_training.data.dataset import Indices
from dialact_training.fitting.calibration import Calibration, calibrated_loss
from dialact_training.fitting.frame import Task, Workers
from dialact_training.fitting.matrix import Columns


def one_hot(labels: Indices, acts: int) -> Floats:
    return np.asarray(labels[:, None] == np.arange(acts), np.float64)


class Labelled(NamedTuple):
    """Rows to fit. They have two acts or more, and each act has a row."""

    matrix: csr_array
    labels: Indices  # positions in `acts`
    acts: Indices  # positions in the data's acts, of which a fold may lack some

    def targets(self) -> Floats:
        return one_hot(self.labels, len(self.acts))


class Candidate(Struct, frozen=True):
    """A fitted linear model. A subclass reads the same table in another way."""

    weights: NDArray[Any]  # (columns, outputs)
    bias: NDArray[Any]  # (outputs,)

    link: ClassVar[Literal["softmax", "sigmoid"]] = "softmax"

    def scores(self, matrix: csr_array) -> Floats:
        scores: Floats = matrix @ self.weights + self.bias
        return scores

    def export(
        self, acts: tuple[str, ...], features: FeatureSettings, columns: Columns, by: Calibration
    ) -> AnyScorer:
        """The scorer whose scores are these, calibrated."""
        table = columns.table((by.scale * self.weights).T, by.apply(self.bias))
        return LinearScorer(acts, features, table, self.link)


Fitter = Callable[[Labelled, Sequence[float]], Iterable[Candidate]]  # one for each setting
Loss = Callable[[Floats, Indices], float]  # of (rows, acts) scores, given the labels


def count_errors(scores: Floats, labels: Indices) -> float:
    return float(np.count_nonzero(scores.argmax(axis=1) != labels))


class ActModel(NamedTuple):
    candidate: Candidate
    acts: Indices  # those that it saw

    def scores(self, matrix: csr_array, acts: int) -> Floats:
        """(rows, acts). An act that the model never saw is impossible."""
        scores = np.full((matrix.shape[0], acts), -np.inf)
        scores[:, self.acts] = self.candidate.scores(matrix)
        return scores


@dataclass
class ActTask(Task[float, ActModel]):
    fitter: Fitter
    matrix: csr_array
    labels: Indices  # -1 for a held-out row whose act no training row has
    judge: Loss = calibrated_loss
    workers: Workers = "threads"

    def fit(self, rows: Indices, settings: Sequence[float]) -> Iterator[ActModel]:
        acts, labels = np.unique(self.labels[rows], return_inverse=True)
        candidates: Iterable[Candidate]
        if len(acts) > 1:
            candidates = self.fitter(Labelled(self.matrix[rows], labels, acts), settings)
        else:
            empty = Candidate(np.zeros((self.matrix.shape[1], 1)), np.zeros(1))
            candidates = [empty] * len(settings)
        return (ActModel(candidate, acts) for candidate in candidates)

    def score(self, model: ActModel, rows: Indices) -> Floats:
        return model.scores(self.matrix[rows], self.labels.max() + 1)

    def loss(self, scores: Floats, rows: Indices) -> float:
        return self.judge(scores, self.labels[rows])

    def size(self, model: ActModel) -> int:
        return int(np.count_nonzero(model.candidate.weights))
