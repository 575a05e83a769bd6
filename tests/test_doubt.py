import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact import Classifier
from dialact.doubt import doubted, too_doubtful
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
    assert not too_doubtful(turn_of(Request("yes", confidence=confidence)))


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


def test_very_low_confidence_refuses_the_turn():
    assert too_doubtful(turn_of(Request("yes", confidence=0.05)))
    assert not too_doubtful(turn_of(Request("yes", confidence=0.5)))


def test_a_model_that_accepts_anything_still_refuses_a_barely_heard_yes(tmp_path):
    model = write_keyword_model(tmp_path / "keywords.dialact", {"yes": "affirm", "no": "negate"})
    classify = Classifier.load(model, threshold=0).classify
    clear, doubtful, barely = (classify("yes", confidence=each) for each in (1, 0.5, 0.05))
    assert clear.confidence > doubtful.confidence > barely.confidence
    assert (barely.act, barely.accepted, doubtful.accepted) == ("affirm", False, True)
