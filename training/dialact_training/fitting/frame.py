"""The one frame in which every learner splits its examples, tries settings and chooses one.

Rows are positions in `[*data.train, *data.dev]`. A learner says how to fit rows and how to score
them, as a `Task`. It gets back a model, and held-out scores to calibrate that model on.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from dialact_training.data.dataset import Dataset, Indices, folds
from dialact_training.progress import progress

Setting = TypeVar("Setting")
Model = TypeVar("Model")
Split = tuple[Indices, Indices]  # the rows to fit, and the rows to hold out
Workers = Literal["threads", "processes"]

_LEAST_GAIN = 0.01  # A split stops early once a step lowers its loss by less than this share.


class Task(Generic[Setting, Model]):
    """One kind of model on one set of examples. Splits call it from several threads at once."""

    workers: Workers = "threads"

    def fit(self, rows: Indices, settings: Sequence[Setting]) -> Iterable[Model]:
        """A model for each setting. If they come lazily, stopping early saves the rest."""
        raise NotImplementedError

    def score(self, model: Model, rows: Indices) -> NDArray[Any]:
        """An entry for each row: a vector of scores or, in an array of objects, anything."""
        raise NotImplementedError

    def loss(self, scores: NDArray[Any], rows: Indices) -> float:
        """What settings are chosen by, summed over the rows. A lone setting needs none."""
        return 0.0

    def size(self, model: Model) -> int:
        """How many weights are not zero. No split stops early on a model that has none."""
        return 1


@dataclass(frozen=True)
class Trial(Generic[Setting, Model]):
    setting: Setting
    scores: NDArray[Any]  # of the held-out rows in order, each by the split that held it out
    loss: float  # the mean over those rows
    size: float  # the mean over splits
    model: Model | None  # only a lone split's is kept, since a fold's is never served


@dataclass(frozen=True)
class Tuned(Generic[Setting, Model]):
    model: Model  # fitted on all of `data.train`, with the best setting
    best: Trial[Setting, Model]  # its scores are those of `data.held_out`
    trials: list[Trial[Setting, Model]]


def tune(
    task: Task[Setting, Model],
    settings: Sequence[Setting],
    data: Dataset,
    *,
    stop_early: bool = False,
) -> Tuned[Setting, Model]:
    """Choose on `data.dev` or, without it, by cross-validation. The later setting wins a tie."""
    train = np.arange(len(data.train))
    splits = [(train, len(train) + np.arange(len(data.dev)))] if data.dev else folds(data.train)
    trials = try_settings(task, settings, splits, stop_early=stop_early)
    best = min(reversed(trials), key=lambda trial: trial.loss)
    if data.dev and best.model is not None:
        return Tuned(best.model, best, trials)
    (model,) = task.fit(train, [best.setting])
    return Tuned(model, best, trials)


def try_settings(
    task: Task[Setting, Model],
    settings: Sequence[Setting],
    splits: Sequence[Split],
    *,
    stop_early: bool = False,
) -> list[Trial[Setting, Model]]:
    """Try each setting or, with `stop_early`, each for as long as every split gains by it.

    A split is a joblib job, and goes where `joblib.parallel_config` says, such as to Dask.
    """
    lone = len(splits) == 1
    jobs = (delayed(_walk)(task, settings, split, stop_early, lone) for split in splits)
    walks = Parallel(len(splits), prefer=task.workers, return_as="generator")(jobs)
    order = np.concatenate([held for _, held in splits]).argsort()
    return [
        Trial(
            steps[0].setting,
            np.concatenate([step.scores for step in steps])[order],
            sum(step.loss for step in steps) / len(order),
            sum(step.size for step in steps) / len(steps),
            steps[0].model,
        )
        for steps in zip(*progress(walks, "Trying settings", len(splits)), strict=False)
    ]


def _walk(
    task: Task[Setting, Model],
    settings: Sequence[Setting],
    split: Split,
    stop_early: bool,
    keep_models: bool,
) -> list[Trial[Setting, Model]]:
    """One split's part of each trial, with its loss still a sum."""
    seen, held = split
    steps: list[Trial[Setting, Model]] = []
    for setting, model in zip(settings, task.fit(seen, settings), strict=True):
        scores = task.score(model, held)
        kept = model if keep_models else None
        steps.append(Trial(setting, scores, task.loss(scores, held), task.size(model), kept))
        has_begun = len(steps) > 1 and steps[-2].size > 0
        if stop_early and has_begun and steps[-1].loss > (1 - _LEAST_GAIN) * steps[-2].loss:
            break
    return steps
