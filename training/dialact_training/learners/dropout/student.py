"""Learns from lessons: the teacher's acts, and which requests are foreign.

Its outputs are the acts' scores and, last, the log odds of a foreign request.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dialact_training.data.dataset import Indices
from dialact_training.fitting.frame import Task
from dialact_training.learners.dropout.model import Model, Singles, commonest
from dialact_training.learners.dropout.optimiser import Imitation, imitate
from dialact_training.teaching.teacher.lessons import Kind, Lessons

_MIN_COUNT = 3
_CHARACTER_SCALE = 0.4  # A word has many runs of characters, so each takes smaller steps.
_ROWS_SEEN = 60_000  # by a small set, which takes more passes to get there
_PASSES = (5, 15)
_SCOPE_LESSONS = 5_000  # of each kind
_SHARPNESS = 1.5  # on the log odds, since a real turn is seldom as mixed as a made-up one
_UNLABELLED_REPEATS = 2
_LEAST_EXAMPLES = 300  # Fewer are repeated, so that made-up sentences do not drown them.


@dataclass
class Counted:
    features: csr_array  # (rows, nodes)
    words: csr_array  # (rows, the words that have vectors)


@dataclass
class Student(Task[None, Model]):
    lessons: Lessons
    taught: Counted  # the lessons
    turns: Counted  # the data's
    sets: NDArray[np.str_]  # of each node
    vectors: Singles  # (words, size), which is empty without a teacher
    max_weights: int

    def fit(self, rows: Indices, settings: Sequence[None]) -> Iterator[Model]:
        lessons = self.lessons.usable(rows)
        matrix = self.taught.features[lessons]
        nodes = commonest(matrix, _MIN_COUNT, self.lessons.acts)
        scope = self._learn_scope(lessons, nodes)
        if self.lessons.vectors is None:
            acts = Imitation(*(np.zeros((*part.shape[:-1], 0), np.float32) for part in scope))
        else:
            acts = self._learn_acts(lessons, nodes)
        sparse, dense, bias = (
            np.concatenate([own, _SHARPNESS * np.diff(foreign)], axis=-1)
            for own, foreign in zip(acts, scope, strict=True)
        )
        yield Model.of(sparse, bias, nodes, matrix, self.max_weights)._replace(meaning=dense)

    def score(self, model: Model, rows: Indices) -> Singles:
        scores = model.scores(self.turns.features[rows])
        scores += self.turns.words[rows] @ self.vectors @ model.meaning
        return scores

    def _imitate(
        self, lessons: Indices, nodes: Indices, targets: Callable[[Indices], Singles], outputs: int
    ) -> Imitation:
        features, words = self.taught.features[lessons][:, nodes], self.taught.words[lessons]
        passes = int(np.clip(_ROWS_SEEN // len(lessons), *_PASSES))
        scales = np.where(self.sets[nodes] == "characters", _CHARACTER_SCALE, 1).astype(np.float32)
        features.data *= scales[features.indices]
        fitted = imitate(features, words, self.vectors, targets, outputs, passes)
        fitted.sparse[:] *= scales[:, None]
        return fitted

    def _with_repeats(self, lessons: Indices) -> Indices:
        examples = self.lessons.of_kind(lessons, Kind.EXAMPLE)
        repeats = np.resize(examples, max(_LEAST_EXAMPLES - len(examples), 0))
        return np.concatenate([lessons, repeats])

    def _learn_acts(self, lessons: Indices, nodes: Indices) -> Imitation:
        head, labels, vectors = (
            self.lessons.head(lessons),
            self.lessons.labels,
            self.lessons.vectors,
        )
        assert vectors is not None
        unlabelled = self.lessons.of_kind(lessons, Kind.UNLABELLED)
        lessons = np.r_[self._with_repeats(lessons), unlabelled.repeat(_UNLABELLED_REPEATS - 1)]

        def targets(rows: Indices) -> Singles:
            asked = lessons[rows]
            probabilities = head.probabilities(vectors[asked])
            own = np.flatnonzero(asked < len(labels))  # the user's labels stay in charge
            probabilities[own] *= 0.5
            probabilities[own, labels[asked[own]]] += 0.5
            return probabilities

        return self._imitate(lessons, nodes, targets, self.lessons.acts)

    def _learn_scope(self, lessons: Indices, nodes: Indices) -> Imitation:
        random = np.random.default_rng(0)
        kinds = (random.permutation(self.lessons.of_kind(lessons, kind)) for kind in Kind)
        asked = self._with_repeats(np.concatenate([each[:_SCOPE_LESSONS] for each in kinds]))
        foreign = self.lessons.foreign(lessons, asked)
        return self._imitate(asked, nodes, np.c_[1 - foreign, foreign].__getitem__, 2)
