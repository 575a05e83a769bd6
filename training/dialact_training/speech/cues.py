"""Fits the cues that send a turn to the clause tagger."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit, log_expit

from dialact.speech.clauses import Function
from dialact.speech.cues import Cues, cue_names
from dialact_training.speech.corpus import TaggedTurn

_LEAST_USES = 3
_BIAS, _RIDGE = -3.0, 0.3
_MISSED = 0.03  # the share of complex turns that may pass for plain ones
_PLAIN = {Function.REQUEST, Function.ANSWER, Function.DETAIL}
_HARMLESS = {Function.ASIDE}


def _is_plain(turn: TaggedTurn) -> bool:
    functions = {clause.function for clause in turn.clauses} - _HARMLESS
    return bool(functions) and functions <= _PLAIN


def fit_cues(turns: Sequence[TaggedTurn], sure: Sequence[str]) -> Cues:
    """A logistic regression with no negative weight, so that no other word can hide a cue.

    Each of `sure` is enough by itself.
    """
    complex_turns = sum(not _is_plain(turn) for turn in turns)
    turns = [turn for turn in turns if set(cue_names(turn.words)).isdisjoint(sure)]
    named = [cue_names(turn.words) for turn in turns]
    uses = Counter(name for names in named for name in names)
    cues = sorted(name for name, count in uses.items() if count >= _LEAST_USES)
    column = {name: number for number, name in enumerate(cues)}
    cells = [(row, column[n]) for row, names in enumerate(named) for n in names if n in column]
    counts = csr_array((np.ones(len(cells)), tuple(np.array(cells).T)), (len(turns), len(cues)))
    signs = np.array([-1.0 if _is_plain(turn) else 1.0 for turn in turns])

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        margins = signs * (counts @ weights + _BIAS)
        value = -log_expit(margins).sum() + _RIDGE / 2 * weights @ weights
        return float(value), _RIDGE * weights - counts.T @ (signs * expit(-margins))

    weights = minimize(loss, np.zeros(len(cues)), jac=True, bounds=[(0, None)] * len(cues)).x
    weights /= np.quantile(
        (counts @ weights)[signs > 0], _MISSED * complex_turns / (signs > 0).sum()
    )
    found = {name: round(w, 2) for name, w in zip(cues, weights.tolist(), strict=True) if w >= 0.05}
    found |= {name: max(found.get(name, 0.0), 1.0) for name in sure}
    return Cues(dict(sorted(found.items())))
