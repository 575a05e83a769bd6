"""Moves the prior's weights towards a bot's own held-out turns, as far as those are evidence."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.special import expit

from dialact.acceptance import CertaintyModel, Term
from dialact.acceptance.features import FeatureExtractor, Features
from dialact.acts import NULL
from dialact.input.turn import Context
from dialact.scorers import Scorer
from dialact.scorers.base import Floats
from dialact_training.acceptance.coverage import WordSimilarity, coverage_table
from dialact_training.acceptance.regression import design_matrix, fit_logistic
from dialact_training.data.dataset import Dataset, Example, folds
from dialact_training.evaluation.held_out import HeldOutTurn

# How many real turns the prior is worth. Typed examples are worth a quarter of a real turn each
# when an act has this many, and far less when it has ten: those are the obvious ways to say it.
_PRIOR_TURNS_RIGHT, _PRIOR_TURNS_SCOPE, _TYPED_PER_ACT = 300, 1_000, 50
# Data is a log of what callers said, and so shows how much of that is out of scope, if this share
# of it has a context, or is labelled `null`. So it is if more turns have one than anyone types.
_LOGGED_CONTEXT, _LOGGED_NULL, _MORE_THAN_TYPED = 0.25, 0.05, 1_000
_PRECISION = 0.001  # for each turn; it keeps the weights of features that hardly vary


class Measured(NamedTuple):
    turn: HeldOutTurn
    features: Features


class Evidence(NamedTuple):
    """The own turns' share, against the prior's, in each of the two regressions."""

    in_scope: float
    right: float
    calls: float  # how far they are real calls, and not typed text


def evidence_of(own: Sequence[Example], *, is_corpus: bool) -> Evidence:
    if not own:
        return Evidence(0.0, 0.0, 0.0)
    acts = Counter(example.act for example in own)
    per_act = len(own) / len(acts)
    real = len(own) if is_corpus else sum(example.turn.kind != "text" for example in own)
    worth = real + (len(own) - real) * (per_act / (per_act + _TYPED_PER_ACT)) ** 2
    with_context = sum(replace(example.turn.context, now=None) != Context() for example in own)
    logged = with_context >= min(_LOGGED_CONTEXT * len(own), _MORE_THAN_TYPED)
    logged = logged or acts[NULL] >= _LOGGED_NULL * len(own)
    of_scope = worth if logged else real
    return Evidence(
        of_scope / (of_scope + _PRIOR_TURNS_SCOPE),
        worth / (worth + _PRIOR_TURNS_RIGHT),
        real / (real + _PRIOR_TURNS_SCOPE),
    )


def measure_held_out(
    turns: Sequence[HeldOutTurn],
    data: Dataset,
    model: CertaintyModel,
    scorer: Scorer,
    similarity: WordSimilarity,
    known_words: Sequence[str],
) -> list[Measured]:
    """Each turn's features, as if its words were in neither the coverage table nor those known."""
    known = {*known_words, *scorer.words()}
    if data.dev:
        return _measured(turns, FeatureExtractor(model, scorer, known))
    always_known = set(
        data.teacher.word_vectors()[0] if similarity.vectors.size and data.teacher else ()
    )
    every_word = {word for example in data.train for word in example.turn.words}
    measured = []
    for kept, held in folds(data.train):
        seen, unseen = [data.train[row] for row in kept], {id(data.train[row]) for row in held}
        asked = [turn for turn in turns if id(turn.example) in unseen]
        rows = similarity.restricted(word for turn in asked for word in turn.example.turn.words)
        of_fold = replace(model, coverage=coverage_table(seen, similarity, rows))
        new = every_word.difference(always_known, *[example.turn.words for example in seen])
        measured += _measured(asked, FeatureExtractor(of_fold, scorer, known - new))
    return measured


def _measured(turns: Sequence[HeldOutTurn], extractor: FeatureExtractor) -> list[Measured]:
    return [
        Measured(t, extractor.features(t.example.turn, t.scores, t.act, float(t.scores.acts.max())))
        for t in turns
    ]


def adapted(
    terms: Sequence[Term], measured: Sequence[Measured], evidence: Evidence
) -> tuple[Term, ...]:
    """Each turn's target is its label and the prior's prediction, mixed by the evidence."""
    if measured and not np.median([each.features["known"] for each in measured]):
        # In a script without spaces every phrase is a new word, so that says nothing.
        terms = [term for term in terms if term.feature != "known"]
    rows = [each for each in measured if not each.turn.scores.refusal]
    inputs = design_matrix(terms, [each.features for each in rows])
    in_scope = np.array([each.turn.example.act != NULL for each in rows], bool)
    right = np.array([each.turn.right for each in rows], bool)

    def moved(prior: Floats, inputs: Floats, labels: Floats, share: float) -> list[float]:
        targets = share * labels + (1 - share) * expit(inputs @ prior)
        precision = np.full(len(prior), 1 + _PRECISION * len(labels))
        weights = fit_logistic(inputs, targets, np.ones(len(labels)), prior, precision)
        return list(map(float, weights.round(4)))

    of_scope, of_right = np.array([(term.in_scope, term.right) for term in terms]).T
    weights = zip(
        terms,
        moved(of_scope, inputs, in_scope.astype(float), evidence.in_scope),
        moved(of_right, inputs[in_scope], right[in_scope].astype(float), evidence.right),
        strict=True,
    )
    return tuple(replace(term, in_scope=first, right=second) for term, first, second in weights)
