"""Regression tests: turns as callers speak them, put to bots that were shown only clean ones."""

import pytest

from dialact import Classifier

NOW = "2027-01-12T09:00"  # a Tuesday


def ask(classifier, text, prompt="", **options):
    return classifier.classify(text, context={"now": NOW, "system_act": prompt}, **options)


def values(result):
    return [
        (item.act, item.slot, item.resolved.value if item.resolved else item.value)
        for item in result.items
        if item.slot
    ]


@pytest.mark.parametrize(
    ("text", "name", "amount"),
    [
        ("send five uh thousand dollars to Mike", "mike", 5000),
        ("could you could you send um Rosa the the sixty dollars", "rosa", 60),
        ("send $500 no sorry $50 to Mike", "mike", 50),
        ("send $50 to Mike, sorry, Ana", "ana", 50),
        ("I paid the plumber ninety dollars and it left me short so send Ana $50", "ana", 50),
    ],
)
def test_hesitations_slips_and_stories_give_no_values(bot, text, name, amount):
    found = sorted(values(ask(bot("pay"), text)))
    assert found == [("pay", "amount", amount), ("pay", "name", name)]


def test_offsets_index_the_text_as_it_was_sent(bot):
    text = "um, send five uh thousand dollars to, er, Mike"
    result = ask(bot("pay"), text)
    assert [text[i.start : i.end] for i in result.items] == ["five uh thousand dollars", "Mike"]


def test_a_correction_may_give_only_part_of_a_date(bot):
    result = ask(bot("pay"), "send Lee twenty pounds on March 5th, sorry, the 6th")
    assert [value for _, slot, value in values(result) if slot == "date"] == ["2027-03-06"]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("send $50 to Mike, no wait, don't", "negated"),
        ("please don't block my card", "negated"),
        ("unblock my card", "negated"),
        ("did I pay Sarah twenty dollars", "negated"),
        ("please send forty dollars to", "unfinished"),
    ],
)
def test_what_is_not_asked_for_is_refused_with_the_words_to_blame(bot, text, verdict):
    result = ask(bot("pay"), text)
    assert (result.accepted, result.verdict) == (False, verdict)
    assert result.problem.text == text[result.problem.start : result.problem.end] != ""


@pytest.mark.parametrize(
    "text", ["Sarah should pay me twenty dollars", "pay Mike, no wait, don't", "I lost my dog"]
)
def test_a_doubtful_request_is_not_accepted(bot, text):
    assert not ask(bot("pay"), text).accepted


@pytest.mark.parametrize(
    ("name", "text", "act"),
    [
        ("pay", "I don't want to pay anyone, I want my balance", "balance"),
        ("order", "I don't want the scone", "remove"),
    ],
)
def test_a_negation_need_not_refuse_the_turn(bot, name, text, act):
    result = ask(bot(name), text)
    assert (result.acts, result.accepted) == ((act,), True)


def test_a_bots_own_negative_example_does_not_excuse_another_negation(bot):
    assert ask(bot("order"), "I don't want to remove the scone").verdict == "negated"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Friday doesn't work", []),
        ("any day but Friday", []),
        ("not Friday, Saturday", [("inform", "date", "2027-01-16")]),
        ("Saturday not Friday", [("inform", "date", "2027-01-16")]),
    ],
)
def test_a_value_that_is_ruled_out_is_denied(bot, text, wanted):
    result = ask(bot("table"), text, "request(date)")
    assert sorted(values(result)) == [("deny", "date", "2027-01-15"), *wanted]


def test_an_exception_is_not_dropped(bot):
    result = ask(bot("home"), "turn off all the lights but the porch")
    assert values(result) == [("deny", "room", "porch")]


def test_two_requests_each_keep_their_values(bot):
    result = ask(bot("home"), "turn on the kettle and turn off the study lamp")
    assert result.acts == ("on", "off")
    assert values(result) == [("on", "device", "kettle"), ("off", "device", "study lamp")]


def test_an_and_inside_a_value_cuts_nothing(bot):
    result = ask(bot("home"), "add ham and cheese to my list")
    assert values(result) == [("add", "item", "ham and cheese")]


def test_items_come_in_spoken_order_and_a_number_may_recur(bot):
    result = ask(bot("order"), "I want 2 muffins and 3 scones and 2 lattes")
    assert [value for *_, value in values(result)] == [2, "muffin", 3, "scone", 2, "latte"]


@pytest.mark.parametrize(
    ("slot", "text", "value"),
    [
        ("name", "john smith", "john smith"),
        ("name", "april young", "april young"),
        ("name", "yeah it's hector bell", "hector bell"),
        ("time", "half past uh seven", "19:30"),
        ("date", "the day after uh tomorrow", "2027-01-14"),
        ("people", "four, sorry, five", 5),
    ],
)
def test_an_answer_fills_the_slot_that_was_asked_for(bot, slot, text, value):
    result = ask(bot("table"), text, f"request({slot})")
    assert (values(result), result.accepted) == ([("inform", slot, value)], True)


@pytest.mark.parametrize(
    "text", ["hold on a moment", "what do you need that for", "let me talk to a human"]
)
def test_a_caller_need_not_answer(bot, text):
    assert values(ask(bot("table"), text, "request(name)")) == []


def test_every_hypothesis_of_an_nbest_list_is_corrected(bot):
    nbest = [
        {"text": "send um $500 no sorry $50 to Mike", "prob": 0.6},
        {"text": "send $500 no sorry $50 to Mike please", "prob": 0.4},
    ]
    result = bot("pay").classify(nbest=nbest)
    assert sorted(values(result)) == [("pay", "amount", 50), ("pay", "name", "mike")]


def test_a_negation_in_a_likely_rival_hypothesis_stops_acceptance(bot):
    heard = {"text": "please do block my card", "prob": 0.6}
    harmless, negated = (
        {"text": text, "prob": 0.4}
        for text in ("please to block my card", "please don't block my card")
    )
    assert bot("pay").classify(nbest=[heard, harmless]).accepted
    assert not bot("pay").classify(nbest=[heard, negated]).accepted


def test_the_explanation_shows_the_words_that_were_left_out(bot):
    result = ask(bot("pay"), "um send $500 no sorry $50 to Mike", explain=True)
    skipped = [(each.reason, each.text) for each in result.explain.skipped]
    assert skipped[0] == ("filler", "um") and ("corrected", "$500") in skipped


@pytest.mark.parametrize(
    ("text", "unwanted"),
    [
        ("Italian doesn't appeal to me", "italian"),
        ("i want indian food not thai", "thai"),
        ("korean instead of french", "french"),
        ("Chinese, I mean Japanese", "chinese"),
        ("turkish no sorry spanish food", "turkish"),
    ],
)
def test_a_model_of_a_corpus_accepts_no_unwanted_value(text, unwanted):
    result = Classifier.load("restaurant").classify(text)
    assert not (result.accepted and ("inform", "food", unwanted) in values(result))


def test_a_request_for_a_slot_is_no_unknown_context(bot):
    assert ask(bot("pay"), "Friday", "request(date)", explain=True).explain.unknown_context == ()
    assert ask(bot("pay"), "Friday", "request(pet)", explain=True).explain.unknown_context != ()
