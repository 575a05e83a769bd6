import csv
import json
import math
import subprocess
import sys

import pytest
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support
from typer.testing import CliRunner

from dialact.acceptance import Thresholds
from dialact.acts import Item
from dialact.cli import app
from dialact.input.intake import turn_of
from dialact.input.request import Request
from dialact.result import ModelId, Parse, Result, ScoredItem
from dialact_training.data.dataset import Example
from dialact_training.evaluation import Outcome, compare, measure
from keyword_model import WEIGHT, write_keyword_model

ODD = "<b>$\\x$|\x1b[2J中"
ROWS = [
    *[("hi", "greet")] * 7,
    *[("bye", "greet")] * 2,
    *[("bye", "leave")] * 4,
    ("hi", ODD),
    ("what", "null"),
    ("bye", "null"),
]


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    limits = Thresholds(accept=0.6)
    write_keyword_model(tmp_path / "good", {"hi": "greet", "bye": "leave"}, thresholds=limits)
    write_keyword_model(tmp_path / "poor", {"hi": "other", "bye": "leave"})
    lines = ["text,label", *map(",".join, ROWS)]
    (tmp_path / "test.csv").write_text("\n".join(lines), encoding="utf-8")

    def evaluate(model, *options):
        arguments = ["evaluate", model, "test.csv", *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    return evaluate


def counts(share):
    return share["count"], share["total"]


def test_the_figures_agree_with_scipy_and_scikit_learn(evaluate):
    figures = json.loads(evaluate("good", "--json").stdout)
    accuracy, interval = figures["accuracy"], binomtest(11, 16).proportion_ci(method="wilson")
    assert counts(accuracy) == (11, 16)
    assert (accuracy["low"], accuracy["high"]) == pytest.approx(tuple(interval))

    predicted = ["leave" if text == "bye" else "greet" for text, _ in ROWS]
    acts = [act["act"] for act in figures["acts"]]
    expected = precision_recall_fscore_support(
        [act for _, act in ROWS], predicted, labels=acts, zero_division=0
    )
    for key, column in zip(("precision", "recall", "f1", "turns"), expected, strict=True):
        assert [act[key] or 0 for act in figures["acts"]] == pytest.approx(column)
    assert figures["macro_f1"] == pytest.approx(expected[2].mean())
    assert figures["confusions"][0] == {"true": "greet", "predicted": "leave", "turns": 2}

    sure = 1 / (1 + math.exp(-WEIGHT))
    assert figures["calibration"]["error"] == pytest.approx((15 * sure - 11 + 0.5) / 16)
    assert figures["items"] is None


def test_acceptance_is_told_apart_for_null_and_other_turns(evaluate):
    figures = json.loads(evaluate("good", "--json").stdout)
    assert counts(figures["accepted"]) == (15, 16)
    assert counts(figures["in_scope_accepted"]) == (14, 14)
    assert counts(figures["in_scope_right_and_accepted"]) == (11, 14)
    assert counts(figures["null_refused"]) == (1, 2)
    strict = json.loads(evaluate("good", "--json", "--threshold", "0.999").stdout)
    assert counts(strict["null_refused"]) == (2, 2)
    assert strict["accuracy_accepted"] is None


@pytest.mark.parametrize(
    ("model", "other", "verdict"),
    [
        ("good", "poor", "good is better than poor on acts."),
        ("poor", "good", "poor is worse than good on acts."),
        ("good", "good", "These turns show no clear difference between good and good."),
    ],
)
def test_a_comparison_ends_in_a_plain_verdict(evaluate, model, other, verdict):
    assert evaluate(model, "--against", other).stdout.splitlines()[-1] == verdict


def test_only_a_clearly_worse_model_fails(evaluate):
    def code(model, other, *options):
        return evaluate(model, "--against", other, *options).exit_code

    pairs = [("poor", "good"), ("good", "poor"), ("good", "good")]
    assert [code(*pair, "--fail-if-worse") for pair in pairs] == [1, 0, 0]
    assert code("poor", "good") == 0
    assert code("good", "good", "--fail-if-worse", "--threshold", "0.999") == 1  # refuses all
    assert "needs --against" in evaluate("good", "--fail-if-worse").stderr


def test_every_mistake_of_several_files_is_written_as_text(evaluate, tmp_path):
    (tmp_path / "more.csv").write_text("text,label\n=hi hi(),007\n")
    figures = json.loads(evaluate("good", "more.csv", "--json", "--errors", "wrong.csv").stdout)
    assert counts(figures["wrong_and_accepted"]) == (5, 17)
    with (tmp_path / "wrong.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["accepted"] for row in rows] == ["True"] * 5 + ["False"]
    assert (rows[0]["text"], rows[0]["true_act"]) == ("'=hi hi()", "'007")
    assert "greet taken for leave" in evaluate("good").stdout


def test_the_mistakes_never_replace_the_data(evaluate):
    assert "would be lost" in evaluate("good", "--errors", "./test.csv").stderr
    assert evaluate("good").exit_code == 0


def test_the_mistakes_replace_only_earlier_mistakes_and_are_private(evaluate, tmp_path):
    (review := tmp_path / "review.csv").write_text(checked := "checked,text,act,why\nx,hi,greet,\n")
    assert evaluate("good", "--errors", review.name).exit_code
    assert review.read_text() == checked
    for _ in range(2):
        assert evaluate("good", "--errors", "wrong.csv").exit_code == 0
        assert (tmp_path / "wrong.csv").stat().st_mode & 0o777 == 0o600
        (tmp_path / "wrong.csv").chmod(0o644)


def test_a_label_stays_text_in_the_terminal_and_the_report(evaluate, tmp_path):
    result = evaluate("good", "--against", "poor", "--report", "out")
    assert repr(ODD) in result.stdout and "\x1b" not in result.output
    assert "lacks 1 of the data's labels" in result.stderr
    report = (tmp_path / "out/evaluation.md").read_text(encoding="utf-8")
    assert "68.75% (44.4 to 85.8)" in report and r"\<b\>" in report
    for plot in ("reliability.png", "coverage.png", "confusions.png"):
        assert f"({plot})" in report
        assert (tmp_path / "out" / plot).read_bytes().startswith(b"\x89PNG")


def test_evaluating_does_not_load_the_heavy_libraries(evaluate):
    command = [sys.executable, "-X", "importtime", "-m", "dialact", "evaluate", "good", "test.csv"]
    imports = subprocess.run(command, capture_output=True, check=True).stderr.decode()
    assert "dialact_training.evaluation" in imports
    assert not [name for name in ("numba", "sklearn", "matplotlib") if name in imports]


def outcome(true="", found="", *, right=True, accepted=True, source="model"):
    """Each letter is an item, to which the model gives a probability of 0.8."""
    true, found = (tuple(Item("inform", "slot", v) for v in values) for values in (true, found))
    prob = 0.8 if source == "model" else None
    scored = tuple(ScoredItem(item.act, item.slot, item.value, prob) for item in found)
    act, parses = "inform" if right else "other", (Parse("", prob, found),)
    result = Result(
        act,
        (act,),
        prob,
        accepted,
        prob,
        "accepted" if accepted else "unsure",
        None,
        source,
        (),
        scored,
        parses,
        "",
        ModelId("m", "1"),
    )
    return Outcome(Example(turn_of(Request("")), "inform", true, ""), result)


def test_items_are_scored_one_by_one_and_as_sets():
    figures = measure(
        [
            outcome("ab", "ab"),
            outcome("ab", "ac", accepted=False),
            outcome("", "", right=False),
            outcome("abc", "a", source="rules"),
        ]
    )
    items = figures.items
    assert (items.precision, items.recall, items.f1) == pytest.approx((4 / 5, 4 / 7, 8 / 12))
    shares = (items.exact, items.exact_with_items, items.exact_accepted, figures.rules_answered)
    assert [(share.count, share.total) for share in shares] == [(2, 4), (1, 3), (2, 3), (1, 4)]
    assert items.calibration.error == pytest.approx(0.8 - 3 / 4)
    assert items.parse_calibration.error == pytest.approx(0.8 - 1 / 3)


@pytest.mark.parametrize(("wins", "losses"), [(1, 0), (5, 5), (3, 12), (530, 470)])
def test_the_p_value_is_the_exact_binomial_one(wins, losses):
    ours = [outcome(right=right) for right in [True] * wins + [False] * losses]
    theirs = [outcome(right=not each.act_right) for each in ours]
    acts = compare([*ours, outcome()], [*theirs, outcome()], ("a", "b")).differences[0]
    assert (acts.wins, acts.losses) == (wins, losses)
    assert acts.p_value == pytest.approx(binomtest(wins, wins + losses).pvalue)


def test_a_verdict_names_both_sides_of_a_trade():
    ours, theirs = [outcome("a", "b")] * 9, [outcome("a", "a", right=False)] * 9
    verdict = compare(ours, theirs, ("new", "old")).verdict
    assert verdict == "new is better than old on acts, but worse on items."
