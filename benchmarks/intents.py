"""Default training on CLINC150 and BANKING77, beside the teacher's encoder with a regression.

`python -m benchmarks.intents [NAME...]` runs the rows whose names start so, or else all.
"""

import csv
import json
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.tasks import data
from dialact import Classifier
from dialact.artifact import pack
from dialact_training.evaluation.report import table
from dialact_training.recipe import Recipe
from dialact_training.teaching.teacher import DEFAULT_TEACHER, load_teacher
from dialact_training.train import train

HEADER = ("Data", "Model", "Accuracy", "Right and accepted", "Out of scope accepted", "s", "MB")
DRAWS = 8


def read_csv(name):
    with data(name).open(encoding="utf-8", newline="") as file:
        return [tuple(row) for row in csv.reader(file)][1:]


def trials():
    """By name, a list of (examples, unlabelled texts, test rows, out-of-scope texts)."""
    clinc = json.loads(data("clinc150/data_full.json").read_bytes())
    outside = [text for text, _ in clinc["oos_test"]]
    corpora = {
        "clinc150": (clinc["train"], clinc["test"], outside),
        "banking77": (read_csv("banking77/train.csv"), read_csv("banking77/test.csv"), []),
    }
    named = {}
    for name, (full, *test) in corpora.items():
        five, ten = (read_csv(f"few-shot/{name}-{size}.csv") for size in (5, 10))
        labelled = {text for text, _ in five}
        rest = [text for text, _ in full if text not in labelled]
        sizes = {"5": (five, []), "10": (ten, []), "unlabelled": (five, rest), "all": (full, [])}
        named |= {f"{name}-{size}": [(*given, *test)] for size, given in sizes.items()}
    ten, random = read_csv("few-shot/clinc150-10.csv"), Random(0)
    draws = [random.sample(sorted({act for _, act in ten}), 5) for _ in range(DRAWS)]
    named["five-intents"] = [
        (
            [row for row in ten if row[1] in acts],
            [],
            [row for row in clinc["test"] if row[1] in acts],
            outside + [text for text, act in clinc["test"] if act not in acts],
        )
        for acts in draws
    ]
    return named


def run_dialact(examples, unlabelled, test, out_of_scope):
    with TemporaryDirectory() as folder:
        labelled, traffic = Path(folder, "turns.jsonl"), Path(folder, "traffic.jsonl")
        labelled.write_text("\n".join(json.dumps({"text": t, "act": a}) for t, a in examples))
        traffic.write_text("\n".join(json.dumps({"text": text}) for text in unlabelled))
        more = {"unlabelled": str(traffic)} if unlabelled else {}
        start = perf_counter()
        packed = pack(train(Recipe(name="intents", data=str(labelled), **more)).artifact)
        seconds = perf_counter() - start
    classify = Classifier.from_bytes(packed).classify
    results = [(classify(text), act) for text, act in test]
    right, accepted = np.array([(r.act == act, r.accepted) for r, act in results]).T
    leaked = np.mean([classify(text).accepted for text in out_of_scope]) if out_of_scope else np.nan
    return right.mean(), (right & accepted).mean(), leaked, seconds, len(packed)


def run_peer(encode, examples, test, out_of_scope, kept):
    """Its threshold is set on test, to keep as many right answers as dialact does."""
    start = perf_counter()
    texts, acts = zip(*examples, strict=True)
    peer = LogisticRegression(C=100, max_iter=1000).fit(encode(texts), acts)
    seconds = perf_counter() - start
    texts, acts = zip(*test, strict=True)
    probs = peer.predict_proba(encode(texts))
    right = peer.classes_[probs.argmax(axis=1)] == acts
    sure = np.sort(probs.max(axis=1)[right])[::-1][: max(round(kept * len(test)), 1)]
    leaked = (
        (peer.predict_proba(encode(out_of_scope)).max(1) >= sure[-1]).mean()
        if out_of_scope
        else np.nan
    )
    return right.mean(), len(sure) / len(test), leaked, seconds, np.nan


def row(name, model, runs):
    *shares, seconds, size = np.mean(runs, axis=0)
    cells = (*(f"{100 * share:.1f}" for share in shares), f"{seconds:.0f}", f"{size / 1e6:.1f}")
    return name, model, *(cell.replace("nan", "-") for cell in cells)


def main(wanted):
    teacher, rows = load_teacher(DEFAULT_TEACHER), []
    for name, runs in trials().items():
        if name.startswith(wanted or ""):
            ours = [run_dialact(*run) for run in runs]
            peers = [
                run_peer(teacher.encode, examples, test, out_of_scope, kept=found[1])
                for (examples, _, test, out_of_scope), found in zip(runs, ours, strict=True)
            ]
            rows += [row(name, "dialact", ours), row(name, "MiniLM and a regression", peers)]
    print(table(HEADER, rows))


if __name__ == "__main__":
    main(tuple(sys.argv[1:]))
