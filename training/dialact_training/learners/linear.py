"""What the learners of one linear model of the act share: features, tuning and export."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from msgspec import Meta
from scipy.special import log_expit, softmax

from dialact.errors import DataError
from dialact.features import FeatureSettings
from dialact.scorers import Scores
from dialact.scorers.base import Floats
from dialact.scorers.linear import LinearScorer
from dialact_training.data.dataset import Dataset, Indices, folds
from dialact_training.fitting.matrix import Columns, apply_matrix, fit_matrix
from dialact_training.fitting.tuning import ALPHAS, Path, cross_validate, least_loss, summarise
from dialact_training.learners.base import Fitted, Learner

_SETS = ("nbest_words", "nbest_phones", "network_words", "system_act", "length", "first_word")


class LinearLearner(Learner, kw_only=True):
    features: FeatureSettings = FeatureSettings(_SETS)
    min_count: Annotated[int, Meta(ge=1)] = 1  # of turns in which a feature must occur
    alpha: Annotated[float, Meta(gt=0, le=1e6)] | None = None  # cross-validated if absent

    link: ClassVar[Literal["softmax", "sigmoid"]] = "softmax"
    prefer: ClassVar[Literal["threads", "processes"]] = "threads"

    def path(self, columns: Columns) -> Path:
        """What fits a model for each of several strengths."""
        raise NotImplementedError

    def calibrate(self, scores: Floats, labels: Indices) -> tuple[Floats, Floats]:
        """A factor and an offset for each act's score."""
        raise NotImplementedError

    def alphas(self) -> Sequence[float]:
        return ALPHAS if self.alpha is None else (self.alpha,)

    def fit(self, data: Dataset) -> Fitted:
        columns, matrix = fit_matrix([e.turn for e in data.train], self.features, self.min_count)
        if not matrix.shape[1]:
            raise DataError(
                f"no feature of {', '.join(self.features.sets)} occurs in {self.min_count} or "
                "more turns; name other feature sets, or lower min_count"
            )
        labels, path, alphas = data.labels(data.train), self.path(columns), self.alphas()
        details: dict[str, Any] = {"features": matrix.shape[1]}
        if len(alphas) > 1 or not data.dev:
            splits = folds(data.train)
            trials = cross_validate(path, matrix, labels, splits, alphas, prefer=self.prefer)
            best = least_loss(trials)
            alphas, scores = (best.alpha,), best.scores
            details["cross_validation"] = summarise(trials)
        (model,) = path(matrix, labels, alphas)
        if data.dev:
            dev = apply_matrix([e.turn for e in data.dev], self.features, columns)
            scores = model.scores(dev, len(data.acts))

        factors, offsets = self.calibrate(scores, data.labels(data.held_out))
        table = columns.table(factors[:, None] * model.weights, factors * model.bias + offsets)
        return Fitted(
            LinearScorer(data.acts, self.features, table, self.link),
            [Scores(probs) for probs in self.probabilities(factors * scores + offsets)],
            {"alpha": alphas[0], **details},
        )

    def probabilities(self, calibrated: Floats) -> Floats:
        """What the scorer makes of (turns, acts) scores."""
        logs = log_expit(calibrated) if self.link == "sigmoid" else calibrated
        return np.asarray(softmax(logs, axis=1))
