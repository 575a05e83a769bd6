"""The learner of whole readings, for any data whose turns are labelled with items."""

from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar

from dialact.errors import DataError
from dialact.features import FeatureSettings
from dialact.features.values import OF_ONE_VALUE
from dialact.input.turn import InputKind
from dialact.scorers.readings import ReadingScorer
from dialact_training.data.dataset import Dataset, Indices, folds
from dialact_training.fitting.matrix import Columns
from dialact_training.learners.base import Fitted, Learner
from dialact_training.learners.readings.inventory import (
    build_inventory,
    collect_values,
    labelled_values,
)
from dialact_training.learners.readings.optimiser import Model, fit_model, label_probabilities
from dialact_training.learners.readings.problem import Problem, build_problem
from dialact_training.progress import progress

__all__ = ["Readings"]

_FEATURES = FeatureSettings(
    ("nbest_words", "network_words", "system_slots", "prompted_words", "length", "clarity"),
    network_order=2,
    floor=0.003,
    scaling="cbrt",
)
_UPDATES = 250_000
_EPOCHS = (2, 30)
_TURNS_PER_COUNT = 15_000  # a feature must occur once more for each this many turns
_LEAST_PROB = 1e-4  # so that a few wrong labels do not set the calibration

_Rate = Annotated[float, Meta(gt=0, le=10)]
HeldOutModels = list[tuple[Model, Indices]]  # each with the rows that it was not fitted on


class _Trial(NamedTuple):
    loss: float
    scales: dict[InputKind, float]
    rate: float
    models: HeldOutModels


class Readings(Learner, tag="readings"):
    features: FeatureSettings = _FEATURES
    # The learning rates to choose among on held-out turns.
    rates: Annotated[tuple[_Rate, ...], Meta(min_length=1)] = (0.03, 0.1, 0.3)
    # The summed gradient that a weight needs to leave zero, for each 100,000 turns.
    l1: Annotated[float, Meta(ge=0)] = 1.0
    runs: Annotated[int, Meta(ge=1, le=100)] = 1  # how many fits are averaged

    def fit(self, data: Dataset) -> Fitted:
        if all(example.items is None for example in data.train):
            raise DataError("the readings learner needs turns with `semantics` or entities")
        inventory, shape_position = build_inventory(data)
        values = collect_values(data)
        examples, size = [*data.train, *data.dev], len(data.train)
        problem, turn_columns, mention_columns = build_problem(
            examples,
            self.features,
            1 + size // _TURNS_PER_COUNT,
            values,
            inventory,
            shape_position,
        )
        everything = np.arange(size)
        splits = [(everything, size + np.arange(len(data.dev)))] if data.dev else folds(data.train)
        epochs = int(np.clip(round(_UPDATES / size), *_EPOCHS))
        l1 = self.l1 * size / 100_000

        def fit_rows(rows: Indices, rate: float) -> Model:
            return fit_model(problem, rows, epochs=epochs, rate=rate, l1=l1, runs=self.runs)

        kinds = np.array([example.turn.kind for example in examples])

        def try_rate(rate: float) -> _Trial:
            models = [(fit_rows(seen, rate), held) for seen, held in splits]
            return _Trial(*_calibrate(problem, models, kinds), rate, models)

        trials = map(try_rate, progress(self.rates, "Fitting readings"))
        loss, scales, rate, models = min(trials, key=lambda trial: trial.loss)

        exported = _exported_value_features(data, mention_columns)

        def export(model: Model) -> ReadingScorer:
            parts, shared = model.parts.weights.T, model.values.weights.T * exported
            by_part = shared[:-1] + shared[-1] if problem.open_parts else shared
            return ReadingScorer(
                acts=data.acts,
                features=self.features,
                values=values,
                inventory=inventory,
                shape_bias=model.shapes.weights[0],
                scales=scales,
                part_weights=turn_columns.table(parts[:, 1:], parts[:, 0], np.float16),
                value_weights=mention_columns.table(by_part, np.zeros(len(by_part)), np.float16),
            )

        held_out = {}
        for model, held in models:
            scorer = export(model)
            for row in progress(held.tolist(), "Scoring held-out turns"):
                held_out[row] = scorer.score(examples[row].turn)
        final = models[0][0] if data.dev else fit_rows(everything, rate)
        details = {
            "rate": rate,
            "epochs": epochs,
            "scales": scales,
            "held_out_loss": round(loss, 4),
        }
        return Fitted(export(final), [held_out[row] for row in sorted(held_out)], details)


def _exported_value_features(data: Dataset, columns: Columns) -> NDArray[np.bool_]:
    """All but those of a value that no turn is labelled with.

    Such a value is heard only in error. Its own weights take that blame during fitting, and
    without them it is then believed like any other value of its slot.
    """
    labelled = {value for example in data.train for _, value in labelled_values(example)}
    paths = map(columns.vocabulary.path, columns.nodes.tolist())
    return np.array([path[0] not in OF_ONE_VALUE or path[1] in labelled for path in paths], bool)


def _calibrate(
    problem: Problem, models: HeldOutModels, kinds: NDArray[np.str_]
) -> tuple[float, dict[InputKind, float]]:
    """The least held-out loss, and the factor on each kind of input's scores that gives it."""

    def loss(log_scale: float, kind: InputKind) -> float:
        probs = [
            label_probabilities(problem, model, rows[kinds[rows] == kind], np.exp(log_scale))
            for model, rows in models
        ]
        return -float(np.log(np.concatenate(probs) + _LEAST_PROB).sum())

    held = np.concatenate([rows for _, rows in models])
    best = {
        kind: minimize_scalar(loss, bounds=(-1.5, 1.0), args=(kind,), options={"xatol": 0.01})
        for kind in np.unique(kinds[held]).tolist()
    }
    scales = {kind: round(float(np.exp(found.x)), 3) for kind, found in best.items()}
    return sum(float(found.fun) for found in best.values()) / len(held), scales
