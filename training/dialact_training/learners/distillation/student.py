"""Distils the teacher: first into weights on word vectors, then into weights on words and pairs.

Without a teacher, all that it learns is each act's prototype.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dialact_training.data.dataset import Indices
from dialact_training.fitting.frame import Task
from dialact_training.fitting.ftrl import Singles
from dialact_training.fitting.softmax import Problem, Schedule, fit_softmax
from dialact_training.learners.distillation.meanings import Meaning, Sentences, centres_of
from dialact_training.learners.distillation.model import Model, commonest
from dialact_training.teaching.teacher.head import Head, fit_head
from dialact_training.teaching.teacher.transfer_set import TransferSet
from dialact_training.teaching.teacher.word_table import WordTable

_MIN_COUNT = 3
_CHARACTER_SCALE = 0.4  # A word has many runs of characters, so each takes smaller steps.
_SCHEDULE = Schedule(passes=4, rate=0.2)
_RIDGE = 0.05
_MADE_UP_WEIGHT = 0.2  # of an example's
_MOST_DENSE = 20_000  # made-up and unlabelled sentences from which the word vectors' weights learn
_LEAST_PROBABILITY = 0.002


class Distilled(NamedTuple):
    sparse: Model | None
    meaning: Meaning


class Counted(NamedTuple):
    features: csr_array  # (rows, nodes)
    words: Sentences


@dataclass
class Student(Task[None, Distilled]):
    """Its scores are the acts', if it has a teacher, and then the turn's nearness to each act."""

    acts: Sequence[str]
    table: WordTable
    turns: Counted  # the data's
    labels: Indices
    sets: NDArray[np.str_]  # of each node
    max_weights: int
    transfer: TransferSet | None
    taught: Counted  # the transfer set's sentences

    def fit(self, rows: Indices, settings: Sequence[None]) -> Iterator[Distilled]:
        centres = centres_of(self.turns.words.sums(rows, self.table), self.labels[rows], self.acts)
        transfer, weights = self.transfer, np.zeros((len(centres), len(self.acts)), np.float32)
        sentences = transfer.made_of(rows) if transfer else np.zeros(0, np.intp)
        if not (transfer and len(sentences)):
            yield Distilled(None, Meaning(weights, centres))
            return
        examples, others = np.split(sentences, [sentences.searchsorted(len(transfer.labels))])
        certain = np.eye(len(self.acts), dtype=np.float32)[transfer.labels[examples]]
        targets = np.r_[certain, transfer.head(examples).probabilities(transfer.vectors[others])]
        sums = self.taught.words.sums(sentences, self.table)
        dense = self._fit_dense(transfer, examples, sums, targets)
        sparse = self._fit_sparse(sentences, targets, sums @ dense.weights + dense.bias)
        yield Distilled(
            sparse._replace(bias=sparse.bias + dense.bias), Meaning(dense.weights, centres)
        )

    def _fit_dense(
        self, transfer: TransferSet, examples: Indices, sums: Singles, targets: Singles
    ) -> Head:
        """Each example counts twice: as the sum of its words, and as the teacher read it."""
        size = len(examples)
        scale = 1 / max(float(np.median(np.linalg.norm(sums[:size], axis=1))), 1e-6)
        own = targets[:size] * transfer.weights[examples, None]
        others = _MADE_UP_WEIGHT * targets[size : size + _MOST_DENSE]
        read = self.table.project(transfer.vectors[examples])
        vectors = np.r_[read, scale * sums[: size + _MOST_DENSE]]
        head = fit_head(vectors, np.r_[own, own, others], _RIDGE)
        return Head(scale * head.weights, head.bias)

    def _fit_sparse(self, sentences: Indices, targets: Singles, offsets: Singles) -> Model:
        """What the word vectors' scores, `offsets`, leave unexplained."""
        matrix = self.taught.features[sentences]
        nodes = commonest(matrix, _MIN_COUNT, len(self.acts))
        scales = np.where(self.sets[nodes] == "characters", _CHARACTER_SCALE, 1).astype(np.float32)
        likely = targets * (targets >= np.minimum(_LEAST_PROBABILITY, targets.max(axis=1))[:, None])
        likely = csr_array(likely / likely.sum(axis=1, keepdims=True))
        problem = Problem(matrix[:, nodes] * scales, likely, offsets=offsets)
        weights, bias = fit_softmax(problem, _SCHEDULE)
        weights *= scales[:, None]
        return Model.of(weights, bias, nodes, matrix, self.max_weights)

    def score(self, model: Distilled, rows: Indices) -> Singles:
        scores = np.zeros((len(rows), len(self.acts) if self.transfer else 0), np.float32)
        if model.sparse:
            scores += model.sparse.scores(self.turns.features[rows])
            scores += self.turns.words.sums(rows, self.table) @ model.meaning.weights
        return np.column_stack([scores, self.turns.words.nearness(rows, self.table, model.meaning)])
