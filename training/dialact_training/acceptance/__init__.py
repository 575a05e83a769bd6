"""Gives a trained model its model of certainty and its thresholds.

The weights start from a prior that was fitted on other bots (`prior`). The bot's own held-out turns
then move them as far as they are evidence (`adaptation`).
"""

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from dialact.acceptance import CertaintyModel, Thresholds
from dialact.acts import NULL
from dialact.rules import Rules
from dialact.scorers import Scorer
from dialact_training.acceptance.adaptation import adapted, evidence_of, measure_held_out
from dialact_training.acceptance.coverage import coverage_table, word_similarity
from dialact_training.acceptance.fallback import fit_fallback
from dialact_training.acceptance.prior import load_priors, prior_name, profile_of
from dialact_training.acceptance.thresholds import REFUSE_RIGHT, least_certainty, usual_threshold
from dialact_training.data.dataset import Dataset
from dialact_training.evaluation.held_out import HeldOutTurn
from dialact_training.recipe import Recipe

_ENOUGH_OWN = 12  # With fewer held-out turns of the user's own, the others count too.
_MOST_MEASURED = 30_000  # turns, which bounds the time that measuring takes
_LEAST_SPREAD = 1.0  # of the log odds of being out of scope


class Acceptance(NamedTuple):
    certainty: CertaintyModel
    thresholds: Thresholds
    details: dict[str, Any]  # for the model card, from which the prior is fitted


def fit_acceptance(
    recipe: Recipe,
    data: Dataset,
    scorer: Scorer,
    held_out: Sequence[HeldOutTurn],
    known_words: Sequence[str],
    rules: Rules | None,
) -> Acceptance:
    own = [turn for turn in held_out if turn.is_own]
    turns = own if len(own) >= _ENOUGH_OWN else list(held_out)
    # Certainty is only ever asked of a reading that could be acted on.
    judged = [t for t in turns if t.example.turn.words and t.act != NULL and not t.act_was_given]
    judged = Random(0).sample(judged, min(len(judged), _MOST_MEASURED))

    odds = [turn.scores.out_of_scope for turn in judged if turn.scores.out_of_scope is not None]
    similarity = word_similarity(data, use_teacher=bool(odds))
    evidence = evidence_of([turn.example for turn in own], is_corpus=bool(data.dev))
    model = CertaintyModel(
        coverage=coverage_table(data.train, similarity),
        out_of_scope_mean=round(float(np.mean(odds or [0])), 3),
        out_of_scope_spread=round(max(float(np.std(odds or [0])), _LEAST_SPREAD), 3),
    )
    measured = measure_held_out(judged, data, model, scorer, similarity, known_words)
    kind, profile = (
        "teacher" if similarity.vectors.size else "plain",
        profile_of(measured, len(scorer.acts)),
    )
    reads_values = bool(scorer.slot_kinds())
    terms = load_priors()[prior_name(kind, reads_values=reads_values)].terms_for(profile)
    model = replace(model, terms=adapted(terms, measured, evidence))

    right = [np.prod(model.probabilities(each.features)) for each in measured if each.turn.right]
    refuse_right = REFUSE_RIGHT if recipe.refuse_right is None else recipe.refuse_right
    usual = usual_threshold(reads_values=reads_values)
    accept = least_certainty(usual, np.array(right), refuse_right, calls=evidence.calls)
    limits = Thresholds(accept, recipe.thresholds)
    if rules:
        limits = fit_fallback(limits, scorer.acts, turns, rules)
    shares = {"in_scope": round(evidence.in_scope, 3), "right": round(evidence.right, 3)}
    return Acceptance(model, limits, {"prior": kind, "profile": profile, "own_share": shares})
