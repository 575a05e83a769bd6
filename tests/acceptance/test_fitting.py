"""The mathematics of certainty, against independent references."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from dialact.acceptance import CertaintyModel, Term
from dialact.input.intake import turn_of
from dialact.input.request import Request
from dialact.scorers import Scores
from dialact_training.acceptance.adaptation import Measured, adapted, evidence_of
from dialact_training.acceptance.coverage import WordSimilarity, coverage_table
from dialact_training.acceptance.prior import JudgedBot, JudgedTurn, fit_prior, load_priors
from dialact_training.acceptance.regression import design_matrix, fit_logistic
from dialact_training.acceptance.thresholds import REFUSE_RIGHT, least_certainty
from dialact_training.data.dataset import Example
from dialact_training.evaluation.held_out import HeldOutTurn


def example(text, act):
    return Example(turn_of(Request(text)), act, None, text)


def test_the_regression_agrees_with_scikit_learn():
    chance = np.random.default_rng(0)
    inputs, counts = chance.normal(size=(300, 4)), chance.uniform(0.5, 2, 300)
    labels = chance.random(300) < expit(inputs @ [2, -1, 0, 0.5])
    peer = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-10).fit(inputs, labels, counts)
    found = fit_logistic(inputs, labels.astype(float), counts, np.zeros(4), np.full(4, 2.0))
    assert found == pytest.approx(peer.coef_[0], abs=1e-4)


def test_serving_adds_up_the_terms_that_training_fits():
    chance = np.random.default_rng(0)
    named = [("a", None), ("a", None), ("a", 0.3), ("b", None), ("b", 0.5), ("c", None)]
    terms = tuple(Term(name, *chance.normal(size=2), below) for name, below in named)
    rows = [{name: chance.normal() for name in "abd" if chance.random() < 0.7} for _ in range(50)]
    wanted = expit(design_matrix(terms, rows) @ [(term.in_scope, term.right) for term in terms])
    assert np.array(list(map(CertaintyModel(terms).probabilities, rows))) == pytest.approx(wanted)


def test_coverage_is_each_words_best_similarity_less_its_mean_over_the_acts():
    words = ["the", "cheque", "invoice", "visit", "penguin"]
    vectors = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0.8, 0, 0.6], [0, 0, 1, 0], [0, 0, 0, 1]])
    similarity = WordSimilarity(words, vectors.astype(np.float32), np.array([0.2, 1, 1, 1, 1]))
    table = coverage_table([example("the cheque", "a"), example("the visit", "b")], similarity)
    assert table.measure(["the", "invoice"], "a") == pytest.approx((0.4 / np.sqrt(1.2), 1.2, 0.2))
    assert table.measure(["cheques", "zzz"], "a") == pytest.approx((0.5 / np.sqrt(2), 2, 1))
    assert table.measure(["the", "invoice"], "b")[0] == table.measure(["penguin"], "a")[0] == 0


def test_the_prior_learns_a_sign_and_a_bots_profile():
    chance = np.random.default_rng(0)

    def bot(accuracy):
        signs = chance.random(2000) < 0.3
        right = chance.random(2000) < expit(4 * accuracy - 2 * signs)
        rows = [{"bias": 1.0, "known": 1.0} | ({"mumbled": 1.0} if s else {}) for s in signs]
        turns = [JudgedTurn(row, True, each) for row, each in zip(rows, right, strict=True)]
        return JudgedBot({"usual_accuracy": accuracy}, turns)

    prior = fit_prior([bot(0.1), bot(0.3), bot(0.5)], reads_values=False)

    def right(accuracy, **signs):
        model = CertaintyModel(tuple(prior.terms_for({"usual_accuracy": accuracy})))
        return model.probabilities({"bias": 1.0, "known": 1.0} | signs)[1]

    assert right(0.4) == pytest.approx(expit(1.6), abs=0.03)
    assert right(0.4, mumbled=1) == pytest.approx(expit(-0.4), abs=0.03)
    assert right(0.9) == right(0.5)  # it is not extrapolated


@pytest.mark.parametrize(
    ("per_act", "is_corpus", "right", "in_scope"),
    [(10, False, 0.5, 0.5), (1000, False, 0.9, 0.5), (1000, True, 0.9, 0.92)],
)
def test_held_out_turns_move_the_prior_as_far_as_they_are_evidence(
    per_act, is_corpus, right, in_scope
):
    """The prior says 50% of both. Of the bot's own turns, all are in scope and 90% right."""
    own = [example("hello", act) for act in "abcdef" for _ in range(per_act)]
    measured = [
        Measured(HeldOutTurn(e, Scores(np.ones(1)), e.act, place % 10 > 0), {"bias": 1, "known": 1})
        for place, e in enumerate(own)
    ]
    terms = adapted([Term("bias")], measured, evidence_of(own, is_corpus=is_corpus))
    found = CertaintyModel(terms).probabilities({"bias": 1})
    assert found == pytest.approx((in_scope, right), abs=0.03)


def test_refuse_right_moves_the_threshold_either_way_from_the_default():
    of_right = np.linspace(0.5, 1, 1001)
    found = [
        least_certainty(0.7, of_right, share, calls=0) for share in (0, 0.005, REFUSE_RIGHT, 0.115)
    ]
    assert found[0] == 0 < found[1] < found[2] == 0.7
    more_refused = np.mean(of_right < found[3]) - np.mean(of_right < found[2])
    assert more_refused == pytest.approx(0.1, abs=0.005)


def test_a_log_of_real_calls_has_only_refuse_right_refused():
    of_right = np.linspace(0.5, 1, 1001)
    accept = least_certainty(0.7, of_right, REFUSE_RIGHT, calls=1)
    assert np.mean(of_right < accept) == pytest.approx(REFUSE_RIGHT, abs=0.003)


@pytest.mark.parametrize("kind", list(load_priors()))
def test_in_the_shipped_priors_better_evidence_never_lowers_certainty(kind):
    terms = {term.feature: term for term in load_priors()[kind].terms if term.below is None}
    assert terms["act_odds"].in_scope > 0 > terms["out_of_scope"].in_scope
    assert min(terms["coverage"].in_scope, terms["coverage"].right, terms["reading_odds"].right) > 0
