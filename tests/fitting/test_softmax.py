import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from dialact_training.fitting.softmax import Problem, Schedule, fit_softmax, one_hot

CONVERGED = Schedule(passes=60, rate=0.2)


@pytest.fixture
def chance():
    return np.random.default_rng(0)


def sparse(chance, rows, width):
    return csr_array(chance.normal(size=(rows, width)) * (chance.random((rows, width)) < 0.5))


def drawn(chance, probabilities):
    return (probabilities.cumsum(axis=1) < chance.random((len(probabilities), 1))).sum(axis=1)


def test_with_labels_it_finds_scikit_learns_logistic_regression(chance):
    features = sparse(chance, 2000, 6)
    labels = drawn(chance, softmax(features @ chance.normal(size=(6, 4)) + [0, 1, 0, -1], axis=1))
    weights, bias = fit_softmax(Problem(features, one_hot(labels, 4)), CONVERGED)
    expected = LogisticRegression(C=1e6).fit(features, labels).predict_proba(features)
    assert softmax(features @ weights + bias, axis=1) == pytest.approx(expected, abs=0.03)


def test_soft_targets_parts_and_offsets_recover_the_model_that_made_them(chance):
    features, offsets = sparse(chance, 1000, 5), chance.normal(size=(1000, 3))
    parts = csr_array([[1.0, 0, 0], [0, 1, 0], [1, 1, 0], [0, 1, 1]])

    def probabilities(weights, bias):
        return softmax((features @ weights + offsets) @ parts.T + bias, axis=1)

    true = probabilities(chance.normal(size=(5, 3)), chance.normal(size=4))
    fitted = fit_softmax(Problem(features, csr_array(true), parts, offsets), CONVERGED)
    assert probabilities(*fitted) == pytest.approx(true, abs=0.01)


def test_examples_of_several_rows_agree_with_a_conditional_logit(chance):
    starts = np.r_[0, chance.integers(2, 5, 1500).cumsum()]
    features = sparse(chance, starts[-1], 4)
    utilities = features @ chance.normal(size=4) + chance.gumbel(size=starts[-1])
    chosen = utilities == np.maximum.reduceat(utilities, starts[:-1]).repeat(np.diff(starts))

    def loss(weights):
        scores = features @ weights
        return np.logaddexp.reduceat(scores, starts[:-1]).sum() - scores[chosen].sum()

    problem = Problem(features, csr_array(chosen[:, None], dtype=float), starts=starts)
    weights = fit_softmax(problem, CONVERGED).weights[:, 0]
    assert weights == pytest.approx(minimize(loss, np.zeros(4)).x, abs=0.03)


def test_l1_leaves_a_useless_feature_at_exactly_zero(chance):
    labels = np.arange(400) % 2
    features = csr_array(np.c_[2.0 * labels - 1, 0.05 * chance.normal(size=400)])
    weights = fit_softmax(Problem(features, one_hot(labels, 2)), Schedule(3, 0.2, l1=1)).weights
    assert weights[0, 1] > 1 and not weights[1].any()


def test_dropout_spreads_the_weight_and_a_margin_widens_it():
    # The first feature is always right, and the second is right three times in four.
    labels = np.arange(400) % 2
    signs = 2.0 * labels - 1
    features = csr_array(np.c_[signs, np.where(np.arange(400) % 8 < 2, -signs, signs)])

    def weights(**options):
        schedule = Schedule(20, 0.2, **options)
        return fit_softmax(Problem(features, one_hot(labels, 2)), schedule).weights[:, 1]

    plain, thinned = weights(), weights(dropout=0.5)
    assert thinned[1] / thinned[0] > 0.1 and weights(margin=3)[0] > plain[0] + 0.5
    assert thinned[0] < plain[0]
