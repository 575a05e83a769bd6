"""`dialact train` with default settings on CLINC150 and BANKING77, beside a TF-IDF SVM."""

import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from dialact_training.evaluation.report import table

HEADER = ("Data", "Model", "In scope", "Right and accepted", "Out of scope refused", "s", "MB")


def read_sets(folder):
    """(name, training rows, test rows, whether to run the peer). Out of scope is `null`."""
    clinc = {
        split: [(text, "null" if label == "oos" else label) for text, label in rows]
        for split, rows in json.loads((folder / "clinc150/data_full.json").read_bytes()).items()
    }
    test = clinc["test"] + clinc["oos_test"]
    yield "CLINC150", clinc["train"], test, True
    yield "CLINC150 with its 100 null", clinc["train"] + clinc["oos_train"], test, False
    banking = []
    for split in ("train", "test"):
        with (folder / f"banking77/{split}.csv").open(encoding="utf-8", newline="") as file:
            banking.append(list(csv.reader(file))[1:])
    yield "BANKING77", *banking, True


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "intent"), *rows])
    return path


def dialact(*arguments):
    command = [sys.executable, "-m", "dialact", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def run_dialact(train, test, scratch):
    """The time is the whole command's, cross-validation included."""
    model, data = scratch / "model.dialact", write_csv(scratch / "train.csv", train)
    start = perf_counter()
    dialact("train", data, "-o", model)
    seconds = perf_counter() - start
    found = json.loads(dialact("evaluate", model, write_csv(scratch / "test.csv", test), "--json"))
    keys = ("in_scope_accuracy", "in_scope_right_and_accepted", "null_refused")
    shares = [found[key] and found[key]["value"] for key in keys]
    return shares, seconds, model.stat().st_size


def run_peer(train, test, kept):
    """One fit with no tuning. Its threshold is set on test, to keep what dialact keeps."""
    peer = make_pipeline(
        make_union(
            TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
            TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
        ),
        LinearSVC(random_state=0),
    )
    start = perf_counter()
    peer.fit(*zip(*train, strict=True))
    seconds = perf_counter() - start
    texts, labels = zip(*test, strict=True)
    scores, labels = peer.decision_function(texts), np.array(labels)
    in_scope, best = labels != "null", scores.max(axis=1)
    right = peer.classes_[scores.argmax(axis=1)] == labels
    shares = [right[in_scope].mean(), None, None]
    if not in_scope.all():
        accepted = best >= np.sort(best[right])[::-1][: round(kept * in_scope.sum())][-1]
        shares[1:] = (right & accepted)[in_scope].mean(), 1 - accepted[~in_scope].mean()
    return shares, seconds, peer[-1].coef_.nbytes


def row(name, model, shares, seconds, size):
    cells = ("-" if share is None else f"{share:.2%}" for share in shares)
    return name, model, *cells, f"{seconds:.0f}", f"{size / 1e6:.1f}"


def main():
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, train, test, peer in read_sets(Path(os.environ["DIALACT_RESOURCES"]) / "data"):
            shares, *cost = run_dialact(train, test, Path(scratch))
            rows.append(row(name, "dialact", shares, *cost))
            if peer:
                rows.append(row(name, "TF-IDF SVM", *run_peer(train, test, kept=shares[1])))
    print(table(HEADER, rows))


if __name__ == "__main__":
    main()
