import math

import pytest

from dialact import Classifier, TooLargeError, TurnError


@pytest.fixture(scope="module")
def classify():
    return Classifier.load("restaurant").classify


def heard(result):
    return {each.text: pytest.approx(each.prob) for each in result.explain.hypotheses}


def test_scores_need_not_be_normalised_or_sorted_and_equal_texts_merge(classify):
    scores = [("type food", 4), ("Thai food.", 3), ("thai food", 3)]
    as_probs = [{"text": text, "prob": prob} for text, prob in scores]
    as_logs = [{"text": text, "logprob": math.log(prob) - 9000} for text, prob in scores]
    for nbest in as_probs, as_logs:
        result = classify(nbest=nbest, explain=True)
        assert result.text == "thai food"
        assert heard(result) == {"thai food": 0.6, "type food": 0.4}


def test_plain_strings_are_weighted_by_rank(classify):
    assert heard(classify(nbest=["yes", "no"], explain=True)) == {"yes": 2 / 3, "no": 1 / 3}


@pytest.mark.parametrize("empty", ["!null", "<eps>", "*DELETE*", "<s>", "</s>", ""])
def test_missing_probability_is_the_empty_word(classify, empty):
    short = [[{"word": "thai", "prob": 0.75}], [{"word": "food", "prob": 1}]]
    spelled = [[*short[0], {"word": empty, "prob": 0.25}], short[1]]
    assert classify(cnet=short) == classify(cnet=spelled)
    assert heard(classify(cnet=short, explain=True)) == {"thai food": 0.75, "food": 0.25}


def test_a_bin_over_one_is_normalised(classify):
    cnet = [[{"word": "yes", "prob": 0.9}, {"word": "no", "prob": 0.6}]]
    assert heard(classify(cnet=cnet, explain=True)) == {"yes": 0.6, "no": 0.4}


def test_an_arc_may_hold_several_words(classify):
    assert classify(cnet=[[{"word": "Modern European", "prob": 1}]]).text == "modern european"


@pytest.mark.parametrize("turn", [{"text": ""}, {"nbest": []}, {"cnet": []}, {"cnet": [[]]}])
def test_silence_is_a_turn_that_is_not_accepted(classify, turn):
    result = classify(**turn)
    assert (result.act, result.text, result.accepted) == ("null", "", False)


def test_unknown_context_shows_in_the_explanation(classify):
    context = {"system_act": "request(food)|request(colour)", "pause": 0.2}
    explanation = classify("thai", context=context, explain=True).explain
    assert explanation.unknown_context == ("request(colour)", "pause")


@pytest.mark.parametrize(
    ("turn", "field", "cause"),
    [
        ({}, "text", "send `text`, `nbest` or `cnet`"),
        ({"text": "a", "nbest": ["a"]}, "nbest", "not both"),
        ({"text": 3}, "text", "expected `str"),
        ({"nbest": [{"text": "a", "score": 1}]}, "nbest[0].score", "`prob`, `logprob`"),
        ({"nbest": [{"text": "a", "prob": 1}, "b"]}, "nbest", "every entry"),
        ({"nbest": [{"text": "a", "prob": 1, "logprob": 0}]}, "nbest", "none both"),
        ({"nbest": [{"text": "a", "prob": 0}]}, "nbest", "every `prob` is 0"),
        ({"nbest": [{"text": "a", "prob": -1}]}, "nbest[0].prob", ">= 0"),
        ({"nbest": [{"text": "a", "logprob": math.nan}]}, "nbest[0].logprob", "finite"),
        ({"cnet": [[{"word": "a", "prob": math.inf}]]}, "cnet[0][0].prob", "finite"),
        ({"cnet": [[{"word": "a"}]]}, "cnet[0]", "every entry"),
        ({"cnet": [[{"word": "a", "logprob": -3500}]]}, "cnet", "not posteriors"),
        ({"cnet": [[{"word": "a", "logprob": 197}]]}, "cnet[0]", "not posteriors"),
        ({"text": "a", "context": {"sytem_act": ""}}, "context.sytem_act", "`system_act`"),
        ({"text": "a", "context": {"system_act": "ask("}}, "context.system_act", "character 5"),
    ],
)
def test_a_bad_turn_names_the_field_and_the_cause(classify, turn, field, cause):
    with pytest.raises(TurnError) as caught:
        classify(**turn)
    assert caught.value.field == field
    assert cause in caught.value.message


@pytest.mark.parametrize(
    "turn",
    [
        {"text": "a" * 20_001},
        {"nbest": ["a"] * 1_001},
        {"nbest": ["a" * 20_000] * 11},
        {"cnet": [[]] * 10_001},
        {"cnet": [[{"word": "a", "prob": 0}] * 50_001]},
        {"text": "\ufdfa" * 1_200},
        {"nbest": ["a", "\ufdfa" * 1_200]},
        {"nbest": ["\ufdfa" * 1_000] * 12},
        {"cnet": [[{"word": "\ufdfa" * 6, "prob": 1}]]},
        {"text": "a", "context": {"previous_text": "\ufdfa" * 1_200}},
        {"text": "a", "context": {"system_act": "a(b=" + "\ufdfa" * 300 + ")"}},
    ],
)
def test_a_turn_past_a_limit_is_refused(classify, turn):
    with pytest.raises(TooLargeError):
        classify(**turn)


@pytest.mark.parametrize("text", ["\ud55c" * 20_000, "\u00e9" * 20_000, "\ufdfa" * 1_111])
def test_text_that_is_within_the_limit_once_normalised_is_read(classify, text):
    assert classify(text).text
