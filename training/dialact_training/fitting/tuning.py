"""Cross-validation of a linear model along a path of strengths, one joblib task for each fold."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from scipy.sparse import csr_array
from scipy.special import log_softmax

from dialact.scorers.base import Floats
from dialact_training.data.dataset import Indices
from dialact_training.fitting.calibration import fit_scale
from dialact_training.progress import progress

# Half a decade apart. Even the first leaves a few dozen examples enough weights to be learned.
ALPHAS = (1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6)
_LEAST_GAIN = 0.01  # A fold stops once a step lowers its held-out loss by less than this share.
_LEAST_LOG_PROB = np.log(1e-6)


class Linear(NamedTuple):
    """A fitted linear model of the acts that it saw."""

    acts: Indices
    weights: Floats  # (acts seen, columns)
    bias: Floats

    def scores(self, matrix: csr_array, n_acts: int) -> Floats:
        """(rows, n_acts). An act that the model never saw is impossible."""
        scores = np.full((matrix.shape[0], n_acts), -np.inf)
        scores[:, self.acts] = matrix @ self.weights.T + self.bias
        return scores


Path = Callable[[csr_array, Indices, Sequence[float]], Iterable[Linear]]


class Trial(NamedTuple):
    alpha: float
    scores: Floats  # (rows, acts), each row's by the fold that held it out
    accuracy: float
    loss: float  # the mean log loss at each fold's best temperature
    nonzeros: float  # the mean over folds


def cross_validate(
    path: Path,
    matrix: csr_array,
    labels: Indices,
    splits: Sequence[tuple[Indices, Indices]],
    alphas: Sequence[float] = ALPHAS,
    *,
    stop_early: bool = True,
    prefer: Literal["threads", "processes"] = "threads",
) -> list[Trial]:
    """Try `alphas`, largest first, for as long as every fold gains by it.

    The work goes wherever `joblib.parallel_config` says, such as to a Dask cluster.
    """
    tasks = (delayed(_walk)(path, matrix, labels, split, alphas, stop_early) for split in splits)
    walks = Parallel(len(splits), prefer=prefer, return_as="generator")(tasks)
    order = np.concatenate([held for _, held in splits]).argsort()
    trials = []
    for steps in zip(*progress(walks, "Cross-validating", len(splits)), strict=False):
        scores = np.concatenate([step.scores for step in steps])[order]
        sizes = [len(step.scores) for step in steps]
        means = np.average([(step.accuracy, step.loss) for step in steps], axis=0, weights=sizes)
        nonzeros = float(np.mean([step.nonzeros for step in steps]))
        trials.append(Trial(steps[0].alpha, scores, float(means[0]), float(means[1]), nonzeros))
    return trials


def least_loss(trials: Sequence[Trial]) -> Trial:
    """The best trial. Loss is steadier than accuracy; a tie goes to the closer fit."""
    return min(reversed(trials), key=lambda trial: trial.loss)


def summarise(trials: Sequence[Trial]) -> list[dict[str, Any]]:
    """The trials, for a model card."""
    return [
        {"alpha": trial.alpha, "accuracy": round(trial.accuracy, 4), "loss": round(trial.loss, 4)}
        for trial in trials
    ]


def _walk(
    path: Path,
    matrix: csr_array,
    labels: Indices,
    split: tuple[Indices, Indices],
    alphas: Sequence[float],
    stop_early: bool,
) -> list[Trial]:
    """One fold's trials, with scores for its held-out rows alone."""
    rest, held = split
    seen = np.unique(labels[rest])
    models: Iterable[Linear]
    if len(seen) > 1:
        models = path(matrix[rest], labels[rest], alphas)
    else:
        models = [Linear(seen, np.zeros((1, matrix.shape[1])), np.zeros(1))] * len(alphas)
    held_matrix, truth = matrix[held], labels[held]
    trials: list[Trial] = []
    for alpha, model in zip(alphas, models, strict=True):
        scores = model.scores(held_matrix, labels.max() + 1)
        accuracy = float((scores.argmax(axis=1) == truth).mean())
        nonzeros = int(np.count_nonzero(model.weights))
        trials.append(Trial(alpha, scores, accuracy, _calibrated_loss(scores, truth), nonzeros))
        has_begun = len(trials) > 1 and trials[-2].nonzeros > 0
        if stop_early and has_begun and trials[-1].loss > (1 - _LEAST_GAIN) * trials[-2].loss:
            break
    return trials


def _calibrated_loss(scores: Floats, labels: Indices) -> float:
    log_probs = log_softmax(fit_scale(scores, labels) * scores, axis=1)
    return -float(np.maximum(log_probs[np.arange(len(labels)), labels], _LEAST_LOG_PROB).mean())
