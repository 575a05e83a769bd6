"""`SparseLogLinear` against public solvers, by time to the same objective, and as data grow.

Needs the extra `bench`, and R with glmnet (Debian's r-cran-glmnet).
"""

import argparse
import json
import os
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logsumexp
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union
from threadpoolctl import threadpool_limits

from benchmarks import solver_peers as peers
from benchmarks.load import ensure_fetched
from dialact.features import FeatureSettings
from dialact_training import SparseLogLinear
from dialact_training.data.corpora.dstc2 import DSTC2
from dialact_training.evaluation.report import table
from dialact_training.fitting.matrix import fit_matrix

FEATURES = FeatureSettings(("nbest_words", "nbest_phones", "network_words", "system_act"))
TOLERANCES = (1.0, 0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 1e-4, 1e-5)
ROUNDING = 1e-12  # Where all weights are zero, both sides have the exact answer.


class Job(NamedTuple):
    title: str
    peer: Callable
    threaded: bool
    penalty: str
    alphas: tuple
    l1_ratio: float = 0.5


PATH = tuple(np.geomspace(0.3, 1e-4, 20))
JOBS = {
    "glmnet": Job("Elastic net, path of 20", peers.glmnet, False, "elastic_net", PATH),
    "saga": Job("Elastic net at 3.5e-4", peers.saga, False, "elastic_net", (3.5e-4,)),
    "l1_inf": Job("L1,∞ at 1e-3", peers.cyanure, True, "l1_inf", (1e-3,)),
    "group_lasso": Job(
        "Group lasso by feature at 1e-3", peers.cyanure, True, "group_lasso", (1e-3,)
    ),
    "ridge": Job("Ridge at 3.5e-4", peers.lbfgs, True, "ridge", (3.5e-4,)),
}


def objectives(X, y, job, fit):
    """Both sides are judged by this, and not by their own reports."""
    values = []
    for alpha, (weights, intercepts) in zip(job.alphas, fit.solutions, strict=True):
        scores = X @ weights.T + intercepts
        loss = (logsumexp(scores, axis=1) - scores[np.arange(len(y)), y]).mean()
        ridge = (weights**2).sum() / 2
        penalty = {
            "ridge": ridge,
            "elastic_net": job.l1_ratio * abs(weights).sum() + (1 - job.l1_ratio) * ridge,
            "l1_inf": abs(weights).max(axis=0).sum(),
            "group_lasso": np.linalg.norm(weights, axis=0).sum(),
        }[job.penalty]
        values.append(loss + alpha * penalty)
    return np.array(values)


def ours(X, y, job, **settings):
    model = SparseLogLinear(job.penalty, l1_ratio=job.l1_ratio, **settings)
    with threadpool_limits(1):
        return peers.timed(lambda: [(m.coef_, m.intercept_) for m in model.path(X, y, job.alphas)])


def compare(X, y, job, runs, threads, clock):
    with threadpool_limits(threads):
        theirs = [job.peer(X, y, job, threads) for _ in range(runs)]
    goal = objectives(X, y, job, theirs[0])
    # The loosest tolerance that matches the peer at every alpha. This also loads compiled code.
    for tol in TOLERANCES:
        reached = objectives(X, y, job, ours(X, y, job, tol=tol))
        if (reached <= goal + ROUNDING).all():
            break
    else:
        raise RuntimeError(f"{job.title}: no tolerance reaches the peer's objective")
    peer_time = median(map(clock, theirs))
    our_time = median(clock(ours(X, y, job, tol=tol)) for _ in range(max(runs, 3)))
    return [
        job.title,
        f"{job.peer.__name__} ({threads if job.threaded else 1})",
        f"{goal[-1]:.7f}",
        f"{reached[-1]:.7f}",
        f"{tol:g}",
        f"{peer_time:.1f}",
        f"{our_time:.2f}",
        f"{peer_time / our_time:.1f}x",
        f"{clock(ours(X, y, job)):.2f}",
    ]


def noisy_copies(X, y, count):
    """Each copy loses a random tenth of its nonzeros, so that no two rows are alike."""
    stacked = sparse.vstack([X] * count, format="csr")
    stacked.data *= np.random.default_rng(0).random(stacked.nnz) > 0.1
    stacked.eliminate_zeros()
    return stacked, np.tile(y, count)


def growth(X, y, resources, runs, clock):
    clinc = json.loads((resources / "data/clinc150/data_full.json").read_text(encoding="utf-8"))
    texts, intents = zip(*clinc["train"], strict=True)
    words = TfidfVectorizer(ngram_range=(1, 2))
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), min_df=2)
    queries = make_union(words, characters).fit_transform(texts)
    labels = np.unique(intents, return_inverse=True)[1]
    SparseLogLinear().fit(X[:500], y[:500])  # Loads the compiled code.
    for title, matrix, classes, alpha in [
        ("DSTC2, one noisy copy", *noisy_copies(X, y, 1), 3.5e-4),
        ("DSTC2, ten noisy copies", *noisy_copies(X, y, 10), 3.5e-4),
        ("CLINC150, merged ten to one", queries, labels // 10, 2e-5),
        ("CLINC150", queries, labels, 2e-5),
    ]:
        job = Job(title, None, False, "elastic_net", (alpha,))
        tracemalloc.start()
        seconds = median(clock(ours(matrix, classes, job)) for _ in range(runs))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield [title, *matrix.shape, classes.max() + 1, f"{seconds:.2f}", f"{peak / 1e6:.0f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="of each peer; ours has at least 3")
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="for peers; ours has 1")
    parser.add_argument("--only", nargs="+", choices=[*JOBS, "growth"], default=[*JOBS, "growth"])
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    options = parser.parse_args()
    if "DIALACT_RESOURCES" not in os.environ:
        parser.error("set DIALACT_RESOURCES to a folder with data/dstc2 and data/clinc150")
    resources = Path(os.environ["DIALACT_RESOURCES"])

    def clock(fit):
        return fit.cpu_seconds if options.cpu_time else fit.seconds

    ensure_fetched(DSTC2)
    examples = DSTC2.load("train", "full")
    _, X = fit_matrix([example.turn for example in examples], FEATURES, min_count=2)
    y = np.unique([example.act for example in examples], return_inverse=True)[1]
    print(f"DSTC2 train: {X.shape[0]:,} x {X.shape[1]:,}, {X.nnz:,} nonzeros. Ours has 1 thread.\n")

    header = ["Job", "Peer (threads)", "Its objective", "Ours", "At tol", "Peer, s", "Ours, s"]
    rows = [
        compare(X, y, job, options.runs, options.threads, clock)
        for name, job in JOBS.items()
        if name in options.only
    ]
    print(table([*header, "Ratio", "Ours at the default tol, s"], rows), flush=True)
    if "growth" in options.only:
        header = ["Elastic net on", "Rows", "Features", "Classes", "Seconds", "Peak allocated, MB"]
        print("\n" + table(header, growth(X, y, resources, options.runs, clock)))


if __name__ == "__main__":
    main()
