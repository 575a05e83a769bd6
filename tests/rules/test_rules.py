from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import dialact_models
from dialact.acts import Item, read_semantics, read_system_act
from dialact.errors import GrammarError
from dialact.input.tokens import words_of
from dialact.input.turn import Context, Turn, rank_hypotheses
from dialact.rules import Rules
from dialact.rules.phoenix import read_sources

RESTAURANT = read_sources(Path(dialact_models.__file__).parent / "grammars/restaurant")


@pytest.fixture(scope="module")
def rules():
    return Rules(RESTAURANT)


def turn(nbest, system_act=""):
    nbest = {nbest: 1.0} if isinstance(nbest, str) else nbest
    hypotheses = rank_hypotheses([(words_of(text), prob, text) for text, prob in nbest.items()])
    return Turn(hypotheses, context=Context(read_system_act(system_act)))


def test_the_restaurant_grammar_has_no_warnings(rules):
    assert rules.warnings == ()
    assert {"inform", "request", "bye"} <= set(rules.acts)
    assert "null" not in rules.acts


@pytest.mark.parametrize(
    ("text", "semantics"),
    [
        (
            "I'm looking for a cheap restaurant in the north part of town.",
            "inform(pricerange=cheap,area=north)",
        ),
        ("um, barbecue food please", "inform(food=barbeque)"),
        ("north american food in the center", 'inform(food="north american",area=centre)'),
        ("what's the address and phone number?", "request(addr,phone)"),
        ("I don't care", "inform(=dontcare)"),
        ("any part of town", "inform(area=dontcare)"),
        ("how about thai food", "reqalts(food=thai)"),
        ("no, indian", "negate(food=indian)"),
        ("not thai, not indian", "deny(food=thai)|deny(food=indian)"),
        ("is it expensive", "confirm(pricerange=expensive)"),
        ("thank you, goodbye", "thankyou()|bye()"),
        ("i want a restaurant", "inform()"),
    ],
)
def test_ordinary_sentences_are_read_and_covered(rules, text, semantics):
    match = rules.interpret(turn(text))
    assert (match.act, match.items) == read_semantics(semantics)
    assert match.coverage == 1


@pytest.mark.parametrize("text", ["", "sdhf njdas", "um okay please"])
def test_silence_gibberish_and_filler_match_nothing(rules, text):
    assert rules.interpret(turn(text)) is None


def test_one_keyword_covers_little_of_an_unrelated_sentence(rules):
    aside = turn("who won the french election last year")
    assert rules.interpret(aside).coverage < 0.3
    assert rules.interpret(aside, least_coverage=0.3) is None


def test_hypotheses_pool_their_probability(rules):
    match = rules.interpret(turn({"goodbye": 0.4, "thai food": 0.35, "thai food zork": 0.25}))
    assert match.items == (Item("inform", "food", "thai"),)
    assert match.coverage == pytest.approx((0.35 + 0.25 * 2 / 3) / 0.6)
    assert "[Food] ( THAI ) FOOD" in match.trace


def test_a_lower_hypothesis_rescues_an_unreadable_one_but_not_silence(rules):
    assert rules.interpret(turn({"tie fool": 0.7, "thai food": 0.3})).act == "inform"
    assert rules.interpret(turn({"": 0.7, "thai food": 0.3})) is None


def test_a_frame_can_wait_for_a_system_act(rules):
    assert rules.interpret(turn("sure")) is None
    assert rules.interpret(turn("sure", "confirm(food=thai)")).act == "affirm"


@pytest.mark.parametrize("text", ["sdhf", "um okay"])
def test_a_guess_from_the_system_act_covers_nothing(rules, text):
    match = rules.interpret(turn(text, "request(food)"))
    assert (match.act, match.items, match.coverage) == ("inform", (), 0)


def test_a_condition_can_name_a_slot():
    frames = "FRAME: inform@request(size)\n[Size]\n;\nFRAME: inform@request(count)\n[Count]\n;"
    rules = Rules({"frames": frames, "g.gra": "[Size]\n (ten)\n;\n[Count]\n (ten)\n;"})
    for slot in ("size", "count"):
        match = rules.interpret(turn("ten", f"request({slot})"))
        assert match.items == (Item("inform", slot, "ten"),)


@pytest.mark.parametrize("name", ["a@", "@b", "a@request(food"])
def test_a_bad_condition_names_its_line(name):
    with pytest.raises(GrammarError, match=r"^frames:2: "):
        Rules({"frames": f"\nFRAME: {name}\n[a]\n;", "g.gra": "[a]\n (x)\n;"})


def test_a_grammar_that_knows_no_convention_gives_frames_and_concepts():
    gra = "[room]\n (i'd like a *non-smoking room in [City_Name])\n;\n[City_Name]\n (st. ives)\n;"
    rules = Rules({"forms": "FUNCTION: Hotel\nNETS:\n[room]\n;", "g.gra": gra})
    match = rules.interpret(turn("I'd like a non-smoking room in St. Ives"))
    assert (match.act, match.items) == ("Hotel", (Item("Hotel", "city_name", "st ives"),))
    assert {"id", "non", "smoking"} <= rules.words


def test_nested_concepts_make_a_dotted_slot():
    gra = "[To]\n (to [City])\n;\n[City]\n ([_new_york] *please)\n;\n[_new_york]\n (nyc)\n;"
    rules = Rules({"frames": "FRAME: inform\nNETS:\n[To]\n;", "g.gra": gra})
    assert rules.interpret(turn("to nyc please")).items == (Item("inform", "to.city", "new york"),)


def test_an_olympus_helper_net_is_not_a_value():
    gra = "[Query]\n ([_was] it decided)\n;\n[_was]\n (were)\n (was)\n;"
    rules = Rules({"forms": "FUNCTION: Ask\nNETS:\n[Query]\n;", "g.gra": gra})
    assert rules.interpret(turn("was it decided")).items[0].value == "was it decided"


def test_input_too_long_to_parse_matches_nothing(rules):
    assert rules.interpret(turn("thai " * 1001)) is None


def test_threads_can_share_new_rules(rules):
    turns = [turn(f"i want {word} food in the north") for word in sorted(rules.words)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(Rules(RESTAURANT).interpret, turns)) == [*map(rules.interpret, turns)]


def test_a_turn_gives_up_on_a_recursive_grammar_long_before_the_parser_does():
    sources = {"frames": "FRAME: f\nNETS:\n\t[a]\n;\n", "g.gra": "[a]\n\t(x [a])\n\t(x)\n;\n"}
    assert Rules(sources).interpret(turn("x " * 40)).act == "f"
    assert Rules(sources).interpret(turn("x " * 400)) is None


def test_values_have_the_callers_words_in_spoken_order(rules):
    said = "No, zzz, CHEAP barbecue food in the center!"
    items = rules.interpret(turn(said)).scored_items
    assert [(item.value, item.text) for item in items] == [
        (None, None),
        ("cheap", "CHEAP"),
        ("barbeque", "barbecue"),
        ("centre", "center"),
    ]
    assert all(said[item.start : item.end] == item.text for item in items[1:])


def test_a_value_of_a_rival_hypothesis_has_words_but_no_offsets(rules):
    (item,) = rules.interpret(turn({"zzz": 0.55, "Thai food": 0.45})).scored_items
    assert (item.value, item.text, item.start, item.end) == ("thai", "Thai", None, None)
