"""The solver's mathematics, against conditions and solvers that share no code with it."""

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import LinearConstraint, minimize
from scipy.special import logsumexp, softmax
from sklearn.linear_model import LogisticRegression

from dialact_training import SparseLogLinear

ALPHA, RATIO = 0.02, 0.4
SETS = np.array([0, 0, 1, 1, 2, 2, 0, 3])
SET_WEIGHTS = np.array([[1.0, 0.5, 2.0], [1.0, 1.0, 1.0], [3.0, 0.2, 1.0], [9.0, 9.0, 9.0]])
MODELS = {
    "none": {"penalty": "none"},
    "lasso": {"penalty": "lasso"},
    "ridge": {"penalty": "ridge"},
    "elastic net": {"penalty": "elastic_net"},
    "l1,inf": {"penalty": "l1_inf"},
    "group lasso by feature": {"penalty": "group_lasso"},
    "sparse group lasso by feature": {"penalty": "sparse_group_lasso"},
    "group lasso by set": {"penalty": "group_lasso", "groups": SETS, "group_weights": SET_WEIGHTS},
    "sparse group lasso by set": {
        "penalty": "sparse_group_lasso",
        "groups": SETS,
        "group_weights": SET_WEIGHTS,
    },
}


def problem(rows=120, features=8, classes=3, density=0.5):
    random = np.random.default_rng(0)
    X = sparse.random_array((rows, features), density=density, rng=random, format="csr")
    truth = 2 * random.normal(size=(features, classes)) * (random.random((features, 1)) < 0.6)
    y = (X @ truth + random.gumbel(size=(rows, classes))).argmax(axis=1)
    y[::10] = random.integers(classes, size=len(y[::10]))  # Or a class may be separable.
    return X, y, random.uniform(0.2, 2.0, rows)


def loss_and_gradient(coef, intercept, X, y, sample_weight):
    scores, shares = X @ coef.T + intercept, sample_weight / sample_weight.sum()
    residuals = (softmax(scores, axis=1) - np.eye(len(coef))[y]) * shares[:, None]
    loss = shares @ (logsumexp(scores, axis=1) - scores[np.arange(len(y)), y])
    return loss, (X.T @ residuals).T, residuals.sum(axis=0)


def terms(model):
    """The L1 and ridge strengths, and the groups as (index into coef_, strength)."""
    alpha, ratio = model.alpha, model.l1_ratio
    l1, l2, grouped = {
        "none": (0, 0, 0),
        "lasso": (1, 0, 0),
        "ridge": (0, 1, 0),
        "elastic_net": (ratio, 1 - ratio, 0),
        "group_lasso": (0, 0, 1),
        "l1_inf": (0, 0, 1),
        "sparse_group_lasso": (ratio, 0, 1 - ratio),
    }[model.penalty]
    if model.groups is None:
        groups = [(np.s_[:, j], alpha * grouped) for j in range(model.n_features_in_)]
    else:
        groups = [
            (np.s_[k, np.flatnonzero(model.groups == g)], alpha * grouped * weight)
            for (g, k), weight in np.ndenumerate(model.group_weights)
        ]
    return alpha * l1, alpha * l2, groups


def assert_optimal(model, X, y, sample_weight, slack):
    """The Karush-Kuhn-Tucker conditions, group by group."""
    _, gradient, free = loss_and_gradient(model.coef_, model.intercept_, X, y, sample_weight)
    assert abs(free).max() < slack
    l1, l2, groups = terms(model)
    for index, strength in groups:
        w, pull = model.coef_[index], -gradient[index] - l2 * model.coef_[index]
        excess = np.where(w != 0, pull - l1 * np.sign(w), np.maximum(abs(pull) - l1, 0))
        if model.penalty == "l1_inf":
            assert abs(pull).sum() < strength + len(w) * slack
            assert pull @ w == pytest.approx(strength * abs(w).max(), abs=slack * abs(w).sum())
        elif w.any():
            assert excess == pytest.approx(strength * w / np.linalg.norm(w), abs=slack)
        else:
            assert np.linalg.norm(excess) < strength + len(w) * slack


def reference_objective(model, X, y, sample_weight):
    """SciPy's SLSQP on a smooth form: bounds b >= |w| stand in for the absolute values."""
    shape, size = model.coef_.shape, model.coef_.size
    l1, l2, groups = terms(model)
    by_feature = model.penalty == "l1_inf"
    spread = np.tile(np.eye(shape[1]), (shape[0], 1)) if by_feature else np.eye(size)

    def objective(point):
        coef, intercept = point[:size].reshape(shape), point[size : size + shape[0]]
        bounds = (spread @ point[size + shape[0] :]).reshape(shape)
        total = loss_and_gradient(coef, intercept, X, y, sample_weight)[0]
        total += l1 * bounds.sum() + l2 / 2 * (coef**2).sum()
        for index, strength in groups:
            total += strength * (bounds[index][0] if by_feature else np.linalg.norm(bounds[index]))
        return total

    gap = np.zeros((size, shape[0]))
    above = np.block([[np.eye(size), gap, spread], [-np.eye(size), gap, spread]])
    start = np.r_[np.zeros(size + shape[0]), np.ones(spread.shape[1])]
    options = {"ftol": 1e-10, "maxiter": 400}
    constraints = LinearConstraint(above, 0)
    return minimize(objective, start, method="SLSQP", constraints=constraints, options=options).fun


@pytest.mark.parametrize("name", MODELS)
def test_weights_meet_the_optimality_conditions(name):
    data = problem()
    model = SparseLogLinear(**MODELS[name], alpha=ALPHA, l1_ratio=RATIO, tol=1e-6).fit(*data)
    assert_optimal(model, *data, slack=1e-8)
    assert (model.coef_ == 0).any() == (name not in ("none", "ridge"))
    assert model.coef_.any()


@pytest.mark.parametrize("name", MODELS)
def test_objective_matches_a_general_purpose_solver(name):
    X, y, sample_weight = problem()
    model = SparseLogLinear(**MODELS[name], alpha=ALPHA, l1_ratio=RATIO).fit(X, y, sample_weight)
    reference = reference_objective(model, X.toarray(), y, sample_weight)
    assert model.objective_ == pytest.approx(reference, abs=1e-6)


@pytest.mark.parametrize("name", MODELS)
def test_a_problem_large_enough_to_thin_the_hessian_reaches_the_same_conditions(name):
    data = problem(rows=1500, features=160, classes=20, density=0.08)
    settings = MODELS[name] | {"alpha": 1e-3, "tol": 1e-3}
    if "groups" in settings:
        settings |= {
            "groups": np.arange(160) % 4,
            "group_weights": np.outer([1, 2, 4, 30], [1] * 20),
        }
    assert_optimal(SparseLogLinear(**settings).fit(*data), *data, slack=3e-6)


def test_elastic_net_weights_match_saga():
    X, y, sample_weight = problem()
    ours = SparseLogLinear(alpha=ALPHA, l1_ratio=RATIO, tol=1e-6).fit(X, y, sample_weight)
    saga = LogisticRegression(
        solver="saga", C=1 / (ALPHA * sample_weight.sum()), tol=1e-10, max_iter=9999, random_state=0
    )
    saga.set_params(l1_ratio=RATIO, **({"penalty": "elasticnet"} if saga.penalty == "l2" else {}))
    saga.fit(X.toarray(), y, sample_weight)
    assert ours.coef_ == pytest.approx(saga.coef_, abs=1e-6)
    assert np.array_equal(ours.coef_ == 0, saga.coef_ == 0)


@pytest.mark.parametrize(
    ("penalty", "dual"), [("lasso", np.inf), ("group_lasso", 2), ("l1_inf", 1)]
)
def test_all_weights_vanish_just_past_the_dual_norm_of_the_gradient(penalty, dual):
    X, y, _ = problem()
    priors = np.log(np.bincount(y))
    gradient = loss_and_gradient(np.zeros((3, 8)), priors, X, y, np.ones(len(y)))[1]
    largest = np.linalg.norm(gradient, dual, axis=0).max()
    above, below = SparseLogLinear(penalty).path(X, y, [1.01 * largest, 0.99 * largest])
    assert not above.coef_.any()
    assert below.coef_.any()


def test_groups_of_one_give_the_lasso():
    X, y, _ = problem()
    grouped = SparseLogLinear("group_lasso", groups=np.arange(8), alpha=ALPHA, tol=1e-6).fit(X, y)
    lasso = SparseLogLinear("lasso", alpha=ALPHA, tol=1e-6).fit(X, y)
    assert grouped.coef_ == pytest.approx(lasso.coef_, abs=1e-5)


@pytest.mark.parametrize(("penalty", "alpha"), [("ridge", 1e-5), ("elastic_net", 1e-4)])
def test_many_rows_with_some_rare_features_converge(penalty, alpha):
    random = np.random.default_rng(0)
    X = sparse.csr_array(random.random((30_000, 40)) < 0.5 / np.arange(1, 41) ** 2, dtype=float)
    y = (X @ random.normal(size=(40, 10)) + random.gumbel(size=(30_000, 10))).argmax(axis=1)
    model = SparseLogLinear(penalty, alpha=alpha, max_iter=40).fit(X, y)
    assert_optimal(model, X, y, np.ones(len(y)), slack=0.02 * alpha)
