"""The decision, on a model whose probabilities are known."""

import math

import numpy as np
import pytest

from dialact import Classifier
from dialact.acceptance import CertaintyModel, Judge, Term, Thresholds
from dialact.artifact import locate, unpack
from dialact.input.intake import turn_of
from dialact.input.request import Request
from dialact.result import Parse, Problem, ScoredItem
from dialact.scorers import Scores
from keyword_model import WEIGHT, write_keyword_model

ACTS = {"cancel": "cancel", "help": "emergency", "um": "null"}
SURE = math.exp(WEIGHT) / (math.exp(WEIGHT) + 2)
# A turn is in scope as far as its words are known.
BY_KNOWN_WORDS = CertaintyModel(
    (Term("bias", -6), Term("known", 12), Term("reading_odds", right=1))
)


@pytest.fixture
def load(tmp_path):
    def load(limits, threshold=None, **fields):
        path = write_keyword_model(tmp_path / "m.dialact", ACTS, thresholds=limits, **fields)
        return Classifier.load(path, threshold=threshold)

    return load


def test_certainty_is_the_product_of_being_in_scope_and_being_right(load):
    result = load(Thresholds(0.7), certainty=BY_KNOWN_WORDS).classify("cancel penguins")
    assert result.confidence == pytest.approx(SURE)
    assert result.certainty == pytest.approx(0.5 * SURE, abs=1e-3)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("cancel", "accepted"),
        ("cancel help", "unsure"),
        ("cancel those penguins", "not_understood"),
        ("um", "not_understood"),
        ("sdhf njdas", "unknown_words"),
        ("", "silence"),
    ],
)
def test_each_refusal_says_why(load, text, verdict):
    result = load(Thresholds(0.7), certainty=BY_KNOWN_WORDS).classify(text)
    assert (result.verdict, result.accepted) == (verdict, verdict == "accepted")
    assert (result.certainty >= 0.7) == result.accepted


def test_an_act_may_have_a_threshold_of_its_own(load):
    limits = Thresholds(0.7, by_act={"cancel": 0.99, "emergency": 0.01})
    model = load(limits, certainty=BY_KNOWN_WORDS)
    assert model.classify("cancel").verdict == "unsure"
    assert model.classify("help those penguins").accepted
    assert model.card.thresholds["accept(cancel)"] == 0.99
    assert not load(limits, threshold=0.5).classify("cancel").accepted


def test_a_threshold_of_zero_lifts_only_the_soft_refusals(load):
    model = load(Thresholds(0.7, by_act={"cancel": 0.99}), threshold=0, certainty=BY_KNOWN_WORDS)
    verdicts = [model.classify(text).verdict for text in ("cancel", "sdhf", "um", "")]
    assert verdicts == ["accepted", "accepted", "not_understood", "silence"]


def test_a_partial_turn_keeps_its_certainty_and_is_never_accepted(load):
    model = load(Thresholds(0.7), threshold=0)
    partial = model.classify("cancel", final=False)
    assert (partial.verdict, partial.accepted) == ("unfinished", False)
    assert partial.certainty == model.classify("cancel").certainty


DATE = ScoredItem("cancel", "date", "friday", 0.55, "Friday", 7, 13)
NAME = ScoredItem("cancel", "name", "ana", 0.99, "Ana", 18, 21)


@pytest.fixture
def judged(tmp_path):
    scorer = unpack(locate(write_keyword_model(tmp_path / "m.dialact", ACTS)).read_bytes())[
        0
    ].scorer

    def judged(limits, model=None, prob=0.98, **scores):
        judge = Judge(scorer.acts, limits, model or CertaintyModel(), set(), scorer, *[None] * 3)
        read = Scores(np.array([0.98, 0.01, 0.01]), (DATE, NAME), (Parse("", prob, ()),), **scores)
        return judge.answer(turn_of(Request("cancel Friday for Ana")), read)

    return judged


def test_an_unsure_reading_names_its_doubtful_value(judged):
    answer = judged(Thresholds(0.7), prob=0.54, values_prob=0.55)
    assert (answer.verdict, answer.problem) == ("unsure", Problem("date", "Friday", 7, 13))
    assert judged(Thresholds(0.5), prob=0.54, values_prob=0.55).problem is None


@pytest.mark.parametrize("refusal", ["incomplete", "negated", "unfinished"])
def test_a_hard_refusal_stands_at_any_threshold(judged, refusal):
    problem = Problem(None, "cancel", 0, 6)
    answer = judged(Thresholds(0.0), refusal=refusal, problem=problem)
    assert (answer.verdict, answer.problem) == (refusal, problem)
    assert answer.certainty < 0.1


def test_two_requests_need_the_stricter_of_their_thresholds(judged):
    limits = Thresholds(0.7, by_act={"emergency": 0.99})
    assert judged(limits).verdict == "accepted"
    assert judged(limits, further_acts=("emergency",)).verdict == "unsure"


def test_any_sign_of_the_speech_layer_can_be_a_feature(judged):
    model = CertaintyModel((*CertaintyModel().terms, Term("mumbled", right=-4)))
    assert judged(Thresholds(0.7), model).verdict == "accepted"
    assert judged(Thresholds(0.7), model, signs={"mumbled": 1.0}).verdict == "unsure"
