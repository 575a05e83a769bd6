"""The learner of whole readings, for any data whose turns are labelled with items."""

from typing import Annotated

import numpy as np
from msgspec import Meta
from scipy.optimize import minimize_scalar

from dialact.errors import DataError
from dialact.features import FeatureSettings
from dialact.scorers.readings import ReadingScorer
from dialact_training.dataset import Dataset, Indices, folds
from dialact_training.learners.base import Fitted, Learner
from dialact_training.learners.readings.inventory import build_inventory, collect_values
from dialact_training.learners.readings.optimiser import Model, fit_model, label_probabilities
from dialact_training.learners.readings.problem import Problem, build_problem
from dialact_training.progress import progress

__all__ = ["Readings"]

_FEATURES = FeatureSettings(
    ("nbest_words", "network_words", "system_slots", "prompted_words", "length", "clarity"),
    scaling="cbrt",
)
_UPDATES = 150_000
_EPOCHS = (2, 30)
_TURNS_PER_COUNT = 15_000  # a feature must occur once more for each this many turns
_LEAST_PROB = 1e-4  # so that a few wrong labels do not set the calibration


class Readings(Learner, tag="readings"):
    features: FeatureSettings = _FEATURES
    rates: Annotated[tuple[Annotated[float, Meta(gt=0)], ...], Meta(min_length=1)] = (
        0.03,
        0.1,
        0.3,
    )
    # The summed gradient that a weight needs to leave zero, for each 100,000 turns.
    l1: Annotated[float, Meta(ge=0)] = 1.0

    def fit(self, data: Dataset) -> Fitted:
        if all(example.items is None for example in data.train):
            raise DataError("the readings learner needs turns with `semantics` or entities")
        inventory, shape_position = build_inventory(data)
        values = collect_values(data)
        size = len(data.train)
        problem, turn_columns, mention_columns = build_problem(
            [*data.train, *data.dev],
            self.features,
            1 + size // _TURNS_PER_COUNT,
            values,
            inventory,
            shape_position,
        )
        everything = np.arange(size)
        splits = [(everything, size + np.arange(len(data.dev)))] if data.dev else folds(data.train)
        epochs = int(np.clip(_UPDATES // size, *_EPOCHS))

        def fit_rows(rows: Indices, rate: float) -> Model:
            return fit_model(problem, rows, epochs=epochs, rate=rate, l1=self.l1 * size / 100_000)

        def trial(rate: float) -> tuple[float, float, float, list[tuple[Model, Indices]]]:
            models = [(fit_rows(seen, rate), held) for seen, held in splits]
            return *_calibrate(problem, models), rate, models

        loss, scale, rate, models = min(
            map(trial, progress(self.rates, "Fitting readings")), key=lambda result: result[0]
        )

        def export(model: Model) -> ReadingScorer:
            parts, shared = model.parts.weights.T * scale, model.values.weights.T * scale
            by_part = shared[:-1] + shared[-1] if problem.open_parts else shared
            return ReadingScorer(
                acts=data.acts,
                features=self.features,
                values=values,
                inventory=inventory,
                shape_bias=model.shapes.weights[0] * scale,
                part_weights=turn_columns.table(parts[:, 1:], parts[:, 0], np.float16),
                value_weights=mention_columns.table(by_part, np.zeros(len(by_part)), np.float16),
            )

        examples, held_out = [*data.train, *data.dev], {}
        for model, held in models:
            scorer = export(model)
            for row in progress(held.tolist(), "Scoring held-out turns"):
                held_out[row] = scorer.score(examples[row].turn)
        final = models[0][0] if data.dev else fit_rows(everything, rate)
        details = {"rate": rate, "epochs": epochs, "scale": scale, "held_out_loss": round(loss, 4)}
        return Fitted(export(final), [held_out[row] for row in sorted(held_out)], details)


def _calibrate(problem: Problem, models: list[tuple[Model, Indices]]) -> tuple[float, float]:
    """The least held-out loss, and the factor on all scores that gives it."""

    def loss(log_scale: float) -> float:
        probs = [label_probabilities(problem, *held, np.exp(log_scale)) for held in models]
        return -float(np.log(np.concatenate(probs) + _LEAST_PROB).mean())

    best = minimize_scalar(loss, bounds=(-1.5, 1.0), options={"xatol": 0.01})
    return float(best.fun), round(float(np.exp(best.x)), 3)
