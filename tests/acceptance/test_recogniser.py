import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact import Classifier
from dialact.acceptance import Thresholds
from dialact.acceptance.recogniser import doubted, heard_share
from dialact.input.intake import turn_of
from dialact.input.request import Request, ScoredText
from dialact.result import Parse, ScoredItem
from dialact.scorers import Scores
from keyword_model import write_keyword_model

ITEM = ScoredItem("inform", "food", "thai", 0.95, "Thai", 0, 4)
SCORES = Scores(np.array([0.98, 0.02]), (ITEM,), (Parse("inform(food=thai)", 0.9, ()),))


def probs(confidence, **heard):
    scores = doubted(SCORES, turn_of(Request(**heard or {"text": "Thai"}, confidence=confidence)))
    return np.array([*scores.acts, scores.items[0].prob, scores.certainty])


@pytest.mark.parametrize("confidence", [None, 0, 1])
def test_an_unset_or_full_confidence_changes_nothing(confidence):
    assert probs(confidence).tolist() == [0.98, 0.02, 0.95, 0.9]
    assert heard_share(turn_of(Request("yes", confidence=confidence))) == 1


@given(st.floats(1e-9, 0.9), st.floats(0.01, 0.1))
def test_less_confidence_lowers_every_probability(confidence, step):
    assert (probs(confidence) > 0).all()
    assert (probs(confidence) < probs(confidence + step)).all()
    assert (probs(confidence + step) <= probs(None)).all()


def test_doubt_that_the_rivals_show_is_not_counted_twice():
    nbest = [ScoredText("thai", 0.6), ScoredText("tie", 0.4)]
    assert probs(0.9, nbest=nbest) == pytest.approx(probs(None))
    assert probs(0.6, nbest=nbest) == pytest.approx(probs(None))
    assert probs(0.3, nbest=nbest) == pytest.approx(probs(0.5))


@pytest.fixture
def model(tmp_path):
    acts = {"yes": "affirm", "no": "negate"}
    return write_keyword_model(tmp_path / "m.dialact", acts, thresholds=Thresholds(0.7))


def test_a_clear_reading_of_doubtful_words_is_misheard(model):
    classify = Classifier.load(model).classify
    results = [classify("yes", confidence=each) for each in (1, 0.6, 0.2, 0.05)]
    assert [each.verdict for each in results] == ["accepted", "accepted", "accepted", "misheard"]
    assert (np.diff([each.certainty for each in results]) < 0).all()
    assert (np.diff([each.confidence for each in results]) < 0).all()
    assert (
        Classifier.load(model, threshold=0.9).classify("yes", confidence=0.3).verdict == "misheard"
    )


def test_a_threshold_of_zero_accepts_a_barely_heard_turn(model):
    assert Classifier.load(model, threshold=0).classify("yes", confidence=0.05).accepted
