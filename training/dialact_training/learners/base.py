"""The interface that every way of training has, and what the learners of the act share."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from msgspec import Struct
from scipy.sparse import vstack
from scipy.special import log_expit, softmax

from dialact.errors import DataError
from dialact.features import FeatureSettings
from dialact.scorers import AnyScorer, Scores
from dialact.scorers.base import Floats
from dialact_training.data.dataset import Dataset, Indices
from dialact_training.fitting.acts import ActTask, Fitter, count_errors
from dialact_training.fitting.calibration import Calibration, calibrated_loss, fit_scale
from dialact_training.fitting.frame import Workers, tune
from dialact_training.fitting.matrix import Columns, apply_matrix, fit_matrix

_TURNS_PER_OCCURRENCE = 20_000


class Fitted(NamedTuple):
    scorer: AnyScorer  # fitted on all of `data.train`, with `data.acts` as its acts
    held_out: list[Scores]  # calibrated, for each of `data.held_out`, by a model not fitted on it
    details: dict[str, Any]  # what tuning chose, for the model card; nothing from the clock


class Learner(Struct, kw_only=True, tag_field="kind", forbid_unknown_fields=True):
    """Its fields are the `[learner]` table of a recipe, and all have defaults."""

    def fit(self, data: Dataset) -> Fitted:
        raise NotImplementedError


class ActLearner(Learner, kw_only=True):
    """A learner of the act alone, with one setting that is chosen on held-out turns."""

    tuned: ClassVar[str]  # that setting's name on the model card
    # Log loss is steadier than the count of errors, so it can also tell when to stop trying.
    by_log_loss: ClassVar[bool] = False
    workers: ClassVar[Workers] = "threads"

    def feature_settings(self) -> FeatureSettings:
        raise NotImplementedError

    def settings(self) -> Sequence[float]:
        """The values to try, the closest fit last: it wins a tie."""
        raise NotImplementedError

    def fitter(self, columns: Columns) -> Fitter:
        raise NotImplementedError

    def least_count(self, turns: int) -> int:
        """In how many turns a feature must occur. A large corpus can spare its rarest."""
        return 1 + turns // _TURNS_PER_OCCURRENCE

    def calibrate(self, scores: Floats, labels: Indices) -> Calibration:
        return Calibration(fit_scale(scores, labels))

    def fit(self, data: Dataset) -> Fitted:
        features, least_count = self.feature_settings(), self.least_count(len(data.train))
        columns, matrix = fit_matrix([e.turn for e in data.train], features, least_count)
        if not matrix.shape[1]:
            raise DataError(
                f"no feature of {', '.join(features.sets)} occurs in {least_count} or more "
                "turns; name other feature sets, or lower min_count if the learner has one"
            )
        dev = apply_matrix([e.turn for e in data.dev], features, columns)
        task = ActTask(
            self.fitter(columns),
            vstack([matrix, dev], "csr") if data.dev else matrix,
            data.labels([*data.train, *data.dev]),
            calibrated_loss if self.by_log_loss else count_errors,
            self.workers,
        )
        tuned = tune(task, self.settings(), data, stop_early=self.by_log_loss)

        chosen = tuned.model.candidate
        calibration = self.calibrate(tuned.best.scores, data.labels(data.held_out))
        scores = calibration.apply(tuned.best.scores)
        probs = softmax(log_expit(scores) if chosen.link == "sigmoid" else scores, axis=1)
        details = {
            self.tuned: tuned.best.setting,
            "features": matrix.shape[1],
            "scale": calibration.summary(),
            "trials": [{self.tuned: t.setting, "loss": round(t.loss, 4)} for t in tuned.trials],
        }
        scorer = chosen.export(data.acts, features, columns, calibration)
        return Fitted(scorer, [Scores(row) for row in probs], details)
