"""Mini language models (Nagata and Morimoto 1994): an n-gram model and a prior for each act.

The log probability that an interpolated model gives an utterance is linear in the utterance's
n-gram counts, so the models are served as one linear scorer.
docs/research/meetings.md derives the weights.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Annotated

import numpy as np
from msgspec import Meta
from scipy.sparse import csr_array

from dialact.features import FeatureSettings, Vocabulary
from dialact.features.edges import START
from dialact.features.vocabulary import ROOT
from dialact.scorers.base import Floats
from dialact_training.data.dataset import Indices
from dialact_training.fitting.acts import Candidate, Fitter, Labelled
from dialact_training.fitting.matrix import Columns
from dialact_training.learners.base import ActLearner

# Factors on the count that Witten-Bell smoothing reserves for the shorter history.
_SMOOTHINGS = (8.0, 4.0, 2.0, 1.0)


class _Ngrams:
    """How the n-grams of a vocabulary relate. The empty n-gram is the feature set's own node."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        children = vocabulary.children
        self.empty = children[ROOT].get("language_model") or ROOT
        sizes, shorter = [0] * len(vocabulary), [self.empty] * len(vocabulary)
        for node, parent in enumerate(vocabulary.parents):
            if parent == self.empty or sizes[parent]:
                sizes[node] = sizes[parent] + 1
            if sizes[parent]:
                shorter[node] = children[shorter[parent]].get(vocabulary.tokens[node]) or ROOT
        self.sizes = np.array(sizes)
        self.histories = np.array(vocabulary.parents)  # each without its last word
        self.shorter = np.array(shorter)  # each without its first word
        self.start = children[self.empty].get(START)
        self.sizes[self.start] = 0  # the start is given, not predicted

    def of_size(self, size: int) -> Indices:
        return np.flatnonzero(self.sizes == size)


def _witten_bell(ngrams: _Ngrams, counts: Floats, smoothing: float) -> Floats:
    """What each n-gram adds to each act's log probability, from (nodes, acts) counts.

    The empty n-gram's row is what any word costs before its n-grams are looked up.
    """
    weights = np.zeros_like(counts)
    probs = np.zeros_like(counts)
    probs[ngrams.empty] = 1 / (len(ngrams.of_size(1)) + 1)  # one more for all unknown words
    weights[ngrams.empty] = np.log(probs[ngrams.empty])
    for size in range(1, ngrams.sizes.max() + 1):
        nodes = ngrams.of_size(size)
        histories, history_of = np.unique(ngrams.histories[nodes], return_inverse=True)
        by_history = csr_array((np.ones(len(nodes)), (history_of, np.arange(len(nodes)))))
        seen = counts[nodes]
        # Each kind of word that follows a history reserves a count for the shorter history.
        reserved = smoothing * (by_history @ np.minimum(seen, 1))
        reserved[reserved == 0] = 1
        total = by_history @ seen + reserved
        backed_off = reserved[history_of] * probs[ngrams.shorter[nodes]]
        probs[nodes] = (seen + backed_off) / total[history_of]
        weights[nodes] = np.log1p(seen / backed_off)
        weights[histories] += np.log(reserved / total)
    return weights


class MiniLm(ActLearner, tag="mini_lm"):
    order: Annotated[int, Meta(ge=1, le=6)] = 3

    tuned = "smoothing"

    def feature_settings(self) -> FeatureSettings:
        return FeatureSettings(("language_model",), self.order, scaling="count")

    def least_count(self, turns: int) -> int:
        return 1  # smoothing is estimated from the rare n-grams

    def settings(self) -> Sequence[float]:
        return _SMOOTHINGS

    def fitter(self, columns: Columns) -> Fitter:
        return partial(self._fits, columns)

    def _fits(
        self, columns: Columns, rows: Labelled, smoothings: Sequence[float]
    ) -> Iterator[Candidate]:
        ngrams, matrix, targets = _Ngrams(columns.vocabulary), rows.matrix, rows.targets()
        counts = np.zeros((len(columns.vocabulary), targets.shape[1]))
        # Every turn starts once, which tells what its counts were divided by.
        starts = matrix @ (columns.nodes == ngrams.start)
        counts[columns.nodes] = matrix.T @ (targets / starts[:, None])
        prior = (targets.sum(axis=0) + 1) / sum(targets.shape)
        for smoothing in smoothings:
            weights = _witten_bell(ngrams, counts, smoothing)
            weights[ngrams.start] += np.log(prior)
            yield Candidate(weights[columns.nodes], np.zeros_like(prior))
