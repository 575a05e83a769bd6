import itertools
import json
import logging
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact import Classifier, DataError, Item
from dialact.acts import in_order, read_semantics
from dialact.artifact import pack
from dialact.input.intake import turn_of
from dialact.input.request import Request
from dialact.readings.decoding.frames import Frame
from dialact.readings.decoding.values import turn_features
from dialact.slots.spans import SpanModel
from dialact_training.recipe import Recipe, read_recipe
from dialact_training.train import train


@pytest.fixture(scope="module")
def restaurant():
    return Classifier.load("restaurant")


@pytest.mark.parametrize(
    ("text", "system_act", "semantics"),
    [
        ("cheap polish food", None, "inform(food=polish)|inform(pricerange=cheap)"),
        ("Swiss food in the center", None, "inform(area=centre)|inform(food=swiss)"),
        ("um north american food then", None, 'inform(food="north american")'),
        ("oh but not chinese though", None, "deny(food=chinese)"),
        ("oh any, any", "request(area)", "inform(=dontcare)"),
        ("and its address and phone number?", None, "request(addr)|request(phone)"),
        ("so how about corsica", None, "inform(food=corsica)|reqalts()"),
        ("ah well thank you, goodbye", None, "bye()|thankyou()"),
    ],
)
def test_the_bundled_model_reads_a_turn(restaurant, text, system_act, semantics):
    result = restaurant.classify(text, context={"system_act": system_act})
    assert (result.parses[0].semantics, result.accepted) == (semantics, True)


def test_a_value_below_the_best_hypothesis_is_found_and_has_no_offsets(restaurant):
    nbest = [{"text": "some type food", "prob": 0.55}, {"text": "some Thai food", "prob": 0.45}]
    (item,) = restaurant.classify(nbest=nbest, context={"system_act": "request(food)"}).items
    assert (item.value, item.text, item.start, item.end) == ("thai", "Thai", None, None)


words = "not no is it thai greek north american cheap food any phone bye how about um zzz".split()  # noqa: SIM905
sentences = st.lists(st.sampled_from(words), max_size=7).map(" ".join)


@given(st.lists(sentences, min_size=1, max_size=4))
def test_every_answer_is_coherent(restaurant, nbest):
    result = restaurant.classify(nbest=nbest, explain=True)
    items = tuple(Item(item.act, item.slot, item.value) for item in result.items)
    assert in_order(items) == result.parses[0].items
    assert result.act in {item.act for item in items} | {"inform", "null"}
    assert sum(parse.prob for parse in result.parses) <= 1 + 1e-9
    assert len({parse.semantics for parse in result.parses}) == len(result.parses)
    assert all(a.prob >= b.prob for a, b in itertools.pairwise(result.parses[1:]))
    assert all(read_semantics(parse.semantics).items == parse.items for parse in result.parses)
    for item in result.items if result.source == "model" else ():
        assert item.prob >= result.parses[0].prob - 1e-6
        assert item.start is None or result.explain.sent[item.start : item.end] == item.text


def write_travel_recipe(folder, extra=""):
    cities = ["paris", "rome", "oslo", "lima", "new york"]
    lines = [("hello there", "hello()"), ("hi", "hello()"), ("hello", "hello()")]
    for start, end in itertools.permutations(cities, 2):
        lines.append((f"fly from {start} to {end}", f"book(from={start},to={end})"))
        lines.append((f"a flight to {end} from {start}", f"book(from={start},to={end})"))
    for city, opening in itertools.product(cities, ["i want to go", "fly"]):
        lines.append((f"{opening} to {city}", f"book(to={city})"))
    lines += [(f"{w} the big apple", "book(to=new york)") for w in ("fly to", "go to", "to")]
    (folder / "turns.jsonl").write_text(
        "\n".join(json.dumps({"text": text, "semantics": semantics}) for text, semantics in lines)
    )
    (folder / "values.toml").write_text('[to]\nKyiv = ["kiev"]\n[from]\nKyiv = ["kiev"]')
    recipe = folder / "travel.toml"
    recipe.write_text(f'name = "travel"\ndata = "turns.jsonl"\nontology = "values.toml"\n{extra}')
    return read_recipe(recipe)


@pytest.fixture(scope="module")
def travel(tmp_path_factory):
    templates = '[templates]\n"cancel {to}" = "cancel(to={to})"'
    recipe = write_travel_recipe(tmp_path_factory.mktemp("travel"), templates)
    return Classifier.from_bytes(pack(train(recipe).artifact))


@pytest.mark.parametrize(
    ("text", "semantics"),
    [
        ("to Rome from Oslo", "book(from=oslo)|book(to=rome)"),
        ("fly from Kiev to Lima", "book(from=Kyiv)|book(to=lima)"),  # only in the ontology
        ("i want to go to the big apple", 'book(to="new york")'),  # a learned synonym
        ("please cancel paris", "cancel(to=paris)"),  # only in a template
        ("fly to Rome's airport", "book(to=rome)"),
    ],
)
def test_values_are_placed_from_semantics_alone(travel, text, semantics):
    assert travel.classify(text).parses[0].semantics == semantics


@pytest.mark.parametrize("text", ["fly to Tarnwick", "fly from Oslo to Zembla Paris"])
def test_a_value_that_its_list_lacks_is_not_accepted(travel, text):
    assert not travel.classify(text).accepted


def test_a_listed_value_is_recovered_from_its_sound_but_not_accepted(travel):
    result = travel.classify("fly to roam")
    assert (result.parses[0].semantics, result.accepted) == ("book(to=rome)", False)


@pytest.fixture(scope="module")
def paint(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("paint")
    lines = [
        {"text": f"{opening} {colour}", "semantics": f"paint(colour={colour})"}
        for opening in ("paint it", "i like", "in")
        for colour in ("red", "green", "blue")
    ] + [{"text": text, "semantics": "bye()"} for text in ("bye", "goodbye", "see you")]
    (tmp_path / "turns.jsonl").write_text("\n".join(map(json.dumps, lines)))
    recipe = Recipe(name="paint", data=str(tmp_path / "turns.jsonl"), slots={"colour": "list"})
    return train(recipe).artifact


def summed(evidence):
    return sum(term.value * term.weight for term in evidence.terms)


def test_the_evidence_for_a_value_heard_gives_its_served_probability(paint):
    result = Classifier(paint, "").classify(nbest=["make it green", "make it grin"], explain=True)
    _, evidence = result.explain.evidence
    # The odds against the value, so that the comparison stays sharp near certainty.
    against = result.confidence / result.items[0].prob - 1
    assert against == pytest.approx(math.exp(-summed(evidence)), rel=0.05)


def test_a_values_probability_equals_that_of_enumerating_every_reading(paint):
    text, scorer = "zo green ka", paint.scorer
    result = Classifier(paint, "").classify(text, explain=True)
    turn, model = turn_of(Request(text)), SpanModel(scorer.spans, scorer.slot_lists)
    sentence, of_turn = (
        scorer.slot_lists.read(turn.hypotheses[0]),
        turn_features(Frame("paint"), turn),
    )
    score = {
        span: sum(v * w for _, v, w in model.factors(sentence, *span, 0, of_turn))
        for span in itertools.combinations(range(4), 2)
    }
    odds = {
        spans: math.exp(sum(map(score.get, spans)))
        for size in range(4)
        for spans in itertools.combinations(score, size)
        if all(first[1] <= second[0] for first, second in itertools.pairwise(spans))
    }
    holding = sum(each for spans, each in odds.items() if (1, 2) in spans) / sum(odds.values())
    (parse,) = [parse for parse in result.parses if parse.semantics == "paint(colour=green)"]
    act_prob = next(each.prob for each in result.ranking if each.act == "paint")
    assert 0.02 < holding < 0.98
    assert parse.prob == pytest.approx(act_prob * odds[((1, 2),)] / sum(odds.values()), abs=0.01)


def test_the_same_recipe_gives_the_same_bytes(tmp_path):
    recipe = write_travel_recipe(tmp_path)
    assert pack(train(recipe).artifact) == pack(train(recipe).artifact)


@pytest.mark.parametrize("option", [{"penalty": "lasso"}, {"learner": "maxent"}])
def test_an_option_for_the_act_keeps_the_slots(tmp_path, option):
    artifact = train(write_travel_recipe(tmp_path), **option).artifact
    result = Classifier.from_bytes(pack(artifact)).classify("please fly to oslo")
    assert result.parses[0].semantics == "book(to=oslo)"


def test_labels_that_cannot_be_placed_or_that_collide_are_named(tmp_path, caplog):
    span = {"slot": "to", "start": 7, "end": 14}
    lines = [
        {"text": "somewhere warm", "semantics": "book(to=lima)"},
        {"text": "to the capital", "act": "book", "spans": [span | {"value": "rome"}]},
        {"text": "at the capital", "act": "book", "spans": [span | {"value": "oslo"}]},
    ]
    recipe = write_travel_recipe(tmp_path)
    with (tmp_path / "turns.jsonl").open("a") as file:
        file.writelines("\n" + json.dumps(line) for line in lines)
    with caplog.at_level(logging.WARNING):
        train(recipe)
    assert "book(to=lima) in 'somewhere warm'" in caplog.text
    assert "'capital' is to='rome' or 'oslo'" in caplog.text


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ('[templates]\n"on {day}" = "book(day={day})"', "day"),
        ('[slots]\nto = { pattern = "(" }', "the pattern of the slot 'to'"),
        ('[slots]\nto = "city"', "city"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(tmp_path, extra, cause):
    with pytest.raises(DataError, match=cause):
        train(write_travel_recipe(tmp_path, extra))


def test_the_readings_learner_takes_many_slots_and_answers_for_one_without_examples(tmp_path):
    lists = {
        f"slot{n}": [f"{word}{'abcdefghijkl'[n]}o" for word in ("ka", "mi")] for n in range(12)
    }
    lines = [{"text": text, "semantics": "bye()"} for text in ("bye", "goodbye", "see you")] * 4
    for first, second in itertools.pairwise(lists):
        for one, other in itertools.product(lists[first], lists[second]):
            semantics = f"order({first}={one},{second}={other})"
            lines.append({"text": f"get me {one} and {other}", "semantics": semantics})
    lines += [{"text": f"get me {n} more", "semantics": f"order(count={n})"} for n in range(2, 8)]
    (tmp_path / "turns.jsonl").write_text("\n".join(map(json.dumps, lines)))
    slots = dict.fromkeys(lists, "list") | {"count": "number"}
    recipe = Recipe(name="many", data=str(tmp_path / "turns.jsonl"), slots=slots)
    bot = Classifier.from_bytes(pack(train(recipe, learner="readings").artifact))
    semantics = bot.classify("please get me kaeo and mido").parses[0].semantics
    assert semantics == "order(slot3=mido)|order(slot4=kaeo)"
    answer = bot.classify("nineteen", context={"system_act": "request(count)"})
    assert [(item.slot, item.resolved.value) for item in answer.items] == [("count", 19)]
