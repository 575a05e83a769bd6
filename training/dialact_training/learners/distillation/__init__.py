"""The default model of the act for typed text: two linear models, added into one.

`supervised` fits the user's labels, with every feature. `student` distils the teacher into weights
on word vectors, words and word pairs, and finds each act's prototype. `blend` weighs the two on
held-out turns.
"""

from contextlib import nullcontext
from typing import Annotated

import numpy as np
from joblib import parallel_config
from msgspec import Meta, field
from threadpoolctl import threadpool_limits

from dialact.errors import DataError
from dialact.features import FeatureSettings, check_sets
from dialact.scorers.linear import LinearScorer
from dialact_training.data.dataset import Dataset
from dialact_training.fitting.frame import tune
from dialact_training.fitting.matrix import Columns, GrowingVocabulary
from dialact_training.learners.base import Fitted, Learner
from dialact_training.learners.distillation.blend import Blend, Judged, weigh
from dialact_training.learners.distillation.counting import count_features, count_transfer, typed
from dialact_training.learners.distillation.meanings import Sentences, export, word_table
from dialact_training.learners.distillation.model import Model, pruned
from dialact_training.learners.distillation.student import Counted, Student
from dialact_training.learners.distillation.supervised import Supervised
from dialact_training.teaching.act_names import act_names
from dialact_training.teaching.teacher.transfer_set import transfer_set

# Plain counts of these add up word by word, which makes them the fastest to serve.
TEXT_FEATURES = FeatureSettings(
    ("bounded_words", "characters"), order=2, scaling="count", per_length=True
)

_INVERSE_STEPS = (2.0, 0.5, 0.125)
_SEEN = 6  # training turns that calibrate beside the held-out ones
_LARGE = 10_000_000  # turns times acts, beyond which one step is tried, on one fold at a time


class Dropout(Learner, tag="dropout", kw_only=True):
    features: FeatureSettings = TEXT_FEATURES
    min_count: Annotated[int, Meta(ge=1)] = 1  # of turns in which a feature must occur
    # Tuned if absent. Recipes call it alpha, since it restrains the weights as a penalty would.
    inverse_step: Annotated[float, Meta(gt=0, le=1e6)] | None = field(default=None, name="alpha")
    rate: Annotated[float, Meta(ge=0, le=0.95)] = 0.65  # the share of features hidden in a step
    max_weights: Annotated[int, Meta(ge=1)] = 600_000  # the smallest of any more are dropped

    def fit(self, data: Dataset) -> Fitted:
        try:
            check_sets(self.features)
        except ValueError as error:
            raise DataError(str(error)) from None
        vocabulary = GrowingVocabulary()
        supervised, student = self._tasks(data, vocabulary)

        large = len(data.train) * len(data.acts) > _LARGE
        steps = _INVERSE_STEPS[1:2] if large else _INVERSE_STEPS
        steps = (self.inverse_step,) if self.inverse_step else steps
        # Folds run side by side, so threads within a product would only get in their way.
        with threadpool_limits(1), parallel_config("sequential") if large else nullcontext():
            own = tune(supervised, steps, data, stop_early=True)
            taught = tune(student, [None], data)

        spoken = [row for row, example in enumerate(data.train) if example.turn.words] or [0]
        rows = np.array([spoken[len(spoken) * place // _SEEN] for place in range(_SEEN)])
        of_student = student.score(taught.model, rows)[:, : -len(data.acts)]
        seen = Judged(supervised.score(own.model, rows), of_student, supervised.labels[rows])
        blend, scope, held_out = weigh(data, own.best.scores, taught.best.scores, seen)

        model = self._added(own.model, taught.model.sparse, blend)
        nodes = np.flatnonzero(np.diff(model.weights.indptr))
        weights = model.weights[nodes].toarray().astype(np.float16)
        table = Columns(vocabulary, nodes).table(weights.T, model.bias, np.float16)
        meaning = taught.model.meaning
        meaning = meaning._replace(weights=blend.taught * meaning.weights)
        transfer = student.transfer
        details = {
            "alpha": own.best.setting,
            "features": len(nodes),
            "trials": [{"alpha": t.setting, "loss": round(t.loss, 4)} for t in own.trials],
            "teacher_share": blend.share,
            "made_up_sentences": len(transfer.sentences) - len(transfer.labels) if transfer else 0,
        }
        vectors = export(student.table, meaning, *scope)
        scorer = LinearScorer(data.acts, self.features, table, vectors=vectors)
        return Fitted(scorer, held_out, details)

    def _tasks(self, data: Dataset, vocabulary: GrowingVocabulary) -> tuple[Supervised, Student]:
        examples, names = [*data.train, *data.dev], act_names(data.acts)
        turns = [example.turn for example in examples] + typed(names.values())
        matrix = count_features(turns, self.features, vocabulary)
        if np.bincount(matrix[: len(data.train)].indices, minlength=1).max() < self.min_count:
            raise DataError(
                f"no feature of {', '.join(self.features.sets)} occurs in {self.min_count} or "
                "more turns; name other feature sets, or lower min_count"
            )
        transfer = transfer_set(data, data.teacher) if data.teacher else None
        taught = typed(transfer.sentences if transfer else ())
        taught_matrix = count_transfer(taught, self.features, vocabulary)
        matrix.resize((len(turns), len(vocabulary)))
        sets = np.array([(vocabulary.path(node) or ("",))[0] for node in range(len(vocabulary))])
        labels = np.r_[data.labels(examples), np.array(list(names), np.intp)]
        supervised = Supervised(
            matrix,
            sets,
            labels,
            np.array([not (example.made_up or example.written) for example in examples]),
            len(data.acts),
            self.rate,
            self.min_count,
            self.max_weights,
        )
        table = word_table(data)
        student = Student(
            data.acts,
            table,
            Counted(matrix, Sentences.of(turns, table, self.features)),
            labels,
            sets,
            self.max_weights,
            transfer,
            Counted(taught_matrix, Sentences.of(taught, table, self.features)),
        )
        return supervised, student

    def _added(self, own: Model, taught: Model | None, blend: Blend) -> Model:
        weights, bias, worth = blend.own * own.weights, blend.own * own.bias, own.worth
        if taught:
            weights = weights + blend.taught * taught.weights
            bias, worth = bias + blend.taught * taught.bias, np.maximum(worth, taught.worth)
        return Model(pruned(weights.tocoo(), worth, self.max_weights), bias + blend.offsets, worth)
