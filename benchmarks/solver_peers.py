"""Public solvers, each run as its documentation suggests. Times leave out reading the data."""

import subprocess
import tempfile
import time
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.io import mmread
from sklearn.linear_model import LogisticRegression

GLMNET = """
suppressMessages(library(glmnet))
read <- function(name) readBin(name, "double", file.size(name) / 8)
y <- read("y")
x <- sparseMatrix(i = read("rows"), p = read("starts"), x = read("values"), index1 = FALSE,
                  dims = read("shape"))
indicators <- outer(y, 0:max(y), "==") + 0  # As a factor, a class of one turn is refused.
seconds <- system.time(fit <- glmnet(x, indicators, family = "multinomial", standardize = FALSE,
                                     alpha = read("l1_ratio"), lambda = read("alphas")))
for (k in seq_along(fit$beta)) writeMM(coef(fit)[[k]], paste0(k - 1, ".mtx"))
cat(seconds[["elapsed"]], seconds[["user.self"]] + seconds[["sys.self"]])
"""


class Fit(NamedTuple):
    seconds: float
    cpu_seconds: float
    solutions: list  # for each alpha, (classes, features) weights and the intercepts


def timed(solve):
    wall, cpu = time.perf_counter(), time.process_time()
    solutions = solve()
    return Fit(time.perf_counter() - wall, time.process_time() - cpu, solutions)


def glmnet(X, y, job, threads):
    X = sparse.csc_array(X)
    inputs = {"rows": X.indices, "starts": X.indptr, "values": X.data, "shape": X.shape, "y": y}
    inputs |= {"alphas": job.alphas, "l1_ratio": job.l1_ratio}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, values in inputs.items():
            np.asarray(values, np.float64).tofile(folder / file)
        (folder / "fit.R").write_text(GLMNET)
        times = subprocess.check_output(["Rscript", "fit.R"], cwd=folder, text=True)
        paths = np.array([mmread(folder / f"{k}.mtx").toarray() for k in range(y.max() + 1)])
    solutions = [(step[:, 1:], step[:, 0]) for step in np.moveaxis(paths, 2, 0)]
    return Fit(*map(float, times.split()), solutions)


def _quietly_fit(model, X, y):
    with warnings.catch_warnings(action="ignore"):  # Some peers are stopped before they converge.
        return model.fit(X, y)


def _scikit_learn(X, y, job, **settings):
    model = LogisticRegression(C=1 / (job.alphas[0] * len(y)), **settings)
    return timed(lambda: [(_quietly_fit(model, X, y).coef_, model.intercept_)])


def saga(X, y, job, threads):
    settings = {"l1_ratio": job.l1_ratio, "max_iter": 100, "random_state": 0}
    return _scikit_learn(X, y, job, solver="saga", **settings)


def lbfgs(X, y, job, threads):
    return _scikit_learn(X, y, job, solver="lbfgs", max_iter=1000)


def cyanure(X, y, job, threads):
    from cyanure.estimators import Classifier

    model = Classifier(
        loss="multiclass-logistic",
        penalty={"l1_inf": "l1linf", "group_lasso": "l1l2"}[job.penalty],
        lambda_1=job.alphas[0],
        max_iter=60,
        n_threads=threads,
        verbose=False,
    )
    X = sparse.csr_matrix(X)
    return timed(lambda: [(_quietly_fit(model, X, y).coef_.T, model.intercept_.ravel())])
