"""The study, run on made-up turns whose answers are known."""

import re

import joblib
import numpy as np
import pytest
from scipy.stats import t

from dialact.input.turn import Bin, Hypothesis, Turn
from dialact_training.data.dataset import Example
from dialact_training.studies.sparse import write_report
from dialact_training.studies.sparse.experiment import p_value

SAID = {"bye": "goodbye", "hello": "hello", "request": "address", "null": "uh"}
ACTS = ["request", "request", "bye", "hello", "null"]


def examples(count):
    """The best hypothesis says nothing of the act. The second one and the network give it away."""
    made = []
    for index in range(count):
        act = ACTS[index % len(ACTS)]
        hypotheses = (Hypothesis(("the",), 0.6), Hypothesis((SAID[act],), 0.4))
        network = (Bin([(0.6, "the"), (0.4, SAID[act])], 0.0),)
        made.append(Example(Turn(hypotheses, network), act, None, f"call {index // 10}"))
    return made


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    rare = Example(Turn((Hypothesis(("again",), 1.0),)), "repeat", None, "call 0")
    with joblib.parallel_config(backend="sequential"):
        return write_report(tmp_path_factory.mktemp("study"), [*examples(60), rare], examples(20))


def row(report, section, name):
    text = report.read_text(encoding="utf-8").split(f"## {section}")[1]
    return re.search(rf"^\| {re.escape(name)} \| (.*) \|$", text, re.MULTILINE)[1].split(" | ")


def test_only_feature_sets_that_hold_the_answer_beat_the_majority(report):
    assert row(report, "Table 4", "Majority") == ["40.00"] * 7
    for model in ("MLR", "Lasso", "Ridge", "Elastic net"):
        assert row(report, "Table 4", model) == ["40.00", "100.00", "40.00", *["100.00"] * 4]


def test_dimensions_count_the_features_seen_twice(report):
    best_words, nbest_words, _, phones, both, network, combined = map(
        int, row(report, "Table 4", "Dimension")
    )
    assert best_words < nbest_words
    assert (both, combined) == (nbest_words + phones, nbest_words + phones + network)


def test_structured_models_and_the_svm_find_the_answer(report):
    for model in ("Group lasso", "L1,∞", "Sparse group lasso", "Group lasso, strengths searched"):
        assert row(report, "Table 5", model)[2] == "100.00"
    assert row(report, "Table 6", "SVM")[2] == "100.00 ± 0.00"
    assert row(report, "Table 7", "hello") == ["4", *["100.00"] * 7]


def test_the_plots_that_the_report_shows_are_written(report):
    names = re.findall(r"!\[.*\]\((.*)\)", report.read_text(encoding="utf-8"))
    assert [(report.parent / name).read_bytes()[1:4] for name in names] == [b"PNG"] * 2


def test_p_values_follow_the_paired_t_formula():
    ours, theirs = np.array([1, 1, 1, 1, 0, 1], bool), np.array([0, 0, 0, 1, 1, 1], bool)
    differences = np.array([1, 1, 1, 0, -1, 0])
    statistic = differences.mean() / (differences.std(ddof=1) / np.sqrt(6))
    assert p_value(ours, theirs) == pytest.approx(2 * t.sf(statistic, 5))
    assert p_value(ours, ours) == 1
