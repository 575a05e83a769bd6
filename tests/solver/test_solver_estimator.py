"""`SparseLogLinear` as a scikit-learn user meets it."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from dialact_training import SparseLogLinear

RANDOM = np.random.default_rng(1)
X = sparse.random_array((900, 200), density=0.15, rng=RANDOM, format="csr")
Y = (X @ RANDOM.normal(size=(200, 10))).argmax(axis=1)


# The checks compare weighted with repeated rows to seven digits, which needs a tight `tol`.
@pytest.mark.parametrize("penalty", ["elastic_net", "ridge"])
def test_passes_the_estimator_checks(penalty):
    results = check_estimator(SparseLogLinear(penalty, alpha=0.01, tol=1e-8), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50


def test_classifies_text_in_a_pipeline():
    pipeline = make_pipeline(CountVectorizer(), SparseLogLinear())
    pipeline.fit(["thai food", "cheap food", "good bye", "bye now"], ["inform"] * 2 + ["bye"] * 2)
    assert pipeline.predict(["bye then", "indian food"]).tolist() == ["bye", "inform"]


def test_a_path_gives_the_same_models_as_separate_fits():
    alphas = [1e-2, 3e-3, 1e-3]
    path = list(SparseLogLinear(tol=1e-4).path(X, Y, alphas))
    assert [model.alpha for model in path] == alphas
    for model in path:
        alone = SparseLogLinear(alpha=model.alpha, tol=1e-4).fit(X, Y)
        assert model.predict_proba(X) == pytest.approx(alone.predict_proba(X), abs=1e-3)


def test_a_warm_start_at_the_optimum_takes_no_steps():
    model = SparseLogLinear(warm_start=True).fit(X, Y)
    assert model.n_iter_ > 0
    assert model.fit(X, Y).n_iter_ == 0
    with pytest.raises(ValueError, match="features and classes of the last fit"):
        model.fit(X[:, :10], Y)


def test_the_same_data_give_the_same_bits():
    first, second = (SparseLogLinear().fit(X, Y) for _ in range(2))
    assert first.coef_.tobytes() == second.coef_.tobytes()


def test_running_out_of_steps_warns():
    with pytest.warns(ConvergenceWarning, match="from optimal after 1 steps"):
        SparseLogLinear(max_iter=1).fit(X, Y)


@pytest.mark.parametrize("penalty", ["none", "lasso", "ridge", "group_lasso", "l1_inf"])
@pytest.mark.parametrize("scale", [1e-3, 1.0, 1e3])
def test_empty_and_repeated_columns_at_any_scale_converge(penalty, scale):
    awkward = sparse.hstack([X[:200, :20], X[:200, :20], sparse.csr_array((200, 1))]) * scale
    model = SparseLogLinear(penalty).fit(awkward, Y[:200] % 3)
    assert np.isfinite(model.coef_).all()
    assert not model.coef_[:, -1].any()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"penalty": "l1"}, "'penalty' parameter"),
        ({"alpha": -1}, "'alpha' parameter"),
        ({"groups": [0, 1]}, "200 integers"),
        ({"groups": [0] * 200, "group_weights": [1, 2]}, r"shape \(1,\) or \(1, 10\)"),
        ({"groups": [0] * 200, "group_weights": [-1]}, "not negative"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        SparseLogLinear(**settings).fit(X, Y)


def test_importing_the_package_leaves_the_heavy_libraries_alone():
    code = "import sys, dialact_training; print({'numba', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
