import itertools
import json
import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact import Classifier, DataError, Item
from dialact.acts import read_semantics
from dialact.artifact import locate, pack, unpack
from dialact.features import extract
from dialact.features.values import Lexicon, value_features
from dialact.input.intake import turn_of
from dialact.input.request import Request, convert
from dialact_training.recipe import read_recipe
from dialact_training.train import train


@pytest.fixture(scope="module")
def restaurant():
    return Classifier.load("restaurant")


@pytest.mark.parametrize(
    ("text", "system_act", "semantics"),
    [
        ("cheap thai food", None, "inform(food=thai)|inform(pricerange=cheap)"),
        ("Thai food in the center", None, "inform(area=centre)|inform(food=thai)"),
        ("modern european", None, 'inform(food="modern european")'),
        ("north american food", None, 'inform(food="north american")'),
        ("not chinese", None, "deny(food=chinese)"),
        ("no, not greek, indian food", None, "deny(food=greek)|inform(food=indian)"),
        ("any", "request(area)", "inform(=dontcare)"),
        ("any part of town", "request(area)", "inform(area=dontcare)"),
        ("what's the address and phone number?", None, "request(addr)|request(phone)"),
        ("how about corsica", None, "inform(food=corsica)|reqalts()"),
        ("thank you, goodbye", None, "bye()|thankyou()"),
        ("hello", None, "hello()"),
        ("yes please", None, "affirm()"),
        ("nope", "expl-conf(food=thai)", "negate()"),
        ("say that again", "offer(name=nandos)", "repeat()"),
    ],
)
def test_the_bundled_model_reads_a_turn(restaurant, text, system_act, semantics):
    result = restaurant.classify(text, context={"system_act": system_act})
    assert (result.parses[0].semantics, result.accepted) == (semantics, True)


def test_a_value_below_the_best_hypothesis_is_found(restaurant):
    nbest = [{"text": "type food", "prob": 0.55}, {"text": "thai food", "prob": 0.45}]
    result = restaurant.classify(nbest=nbest, context={"system_act": "request(food)"})
    assert result.parses[0].semantics == "inform(food=thai)"


words = "not no is it thai greek north american cheap food any phone bye how about um zzz".split()  # noqa: SIM905
sentences = st.lists(st.sampled_from(words), max_size=7).map(" ".join)


@given(st.lists(sentences, min_size=1, max_size=4))
def test_every_answer_is_coherent(restaurant, nbest):
    result = restaurant.classify(nbest=nbest, explain=True)
    items = tuple(Item(item.act, item.slot, item.value) for item in result.items)
    assert items == result.parses[0].items
    assert result.act in ({item.act for item in items} or {"inform", "null"})
    assert sum(parse.prob for parse in result.parses) <= 1 + 1e-9
    assert len({parse.semantics for parse in result.parses}) == len(result.parses)
    assert all(a.prob >= b.prob for a, b in itertools.pairwise(result.parses[1:]))
    assert all(read_semantics(parse.semantics).items == parse.items for parse in result.parses)
    for evidence in result.explain.evidence:
        assert evidence.score == pytest.approx(sum(t.value * t.weight for t in evidence.terms))


def test_the_explanation_covers_each_item(restaurant):
    act, item = restaurant.classify("thai food", explain=True).explain.evidence
    assert (act.target, item.target) == ("inform", "inform(food=thai)")
    features = {term.feature for term in item.terms}
    assert {"nbest_words: <food> food", "value_in_list: posterior"} <= features


def test_probabilities_equal_those_of_enumerating_every_reading():
    scorer = unpack(locate("restaurant").read_bytes())[0].scorer
    turn = turn_of(convert({"nbest": ["cheap thai food", "cheap greek food", "bye"]}, Request))
    masked, heard = Lexicon(scorer.values, scorer.features).scan(turn)
    parts, values = scorer.part_weights, scorer.value_weights
    part_scores = parts.scores(*extract(masked, scorer.features, parts.vocabulary))
    options = [[(item, 0.0)] for item in scorer.inventory.items]  # if open: a value not heard
    for index, evidence in heard.items():
        value = scorer.values[index]
        scores = values.scores(*value_features(turn, value, evidence, values.vocabulary))
        for part, item in enumerate(scorer.inventory.open_items):
            if item.slot == value.slot:
                options[part].append((Item(item.act, item.slot, value.value), scores[part]))
    odds = Counter()
    for shape, bias in zip(scorer.inventory.shapes, scorer.shape_bias.tolist(), strict=True):
        for filling in itertools.product(*(options[part] for part in shape[:-1])):
            score = bias + part_scores[list(shape)].sum() + sum(score for _, score in filling)
            odds[frozenset(item for item, _ in filling)] += math.exp(score * scorer.scales["nbest"])

    scores = scorer.score(turn)
    assert len(scores.parses) > 1
    for parse in scores.parses:
        assert parse.prob == pytest.approx(odds[frozenset(parse.items)] / odds.total())
    for item in scores.items:
        holding = sum(
            n for items, n in odds.items() if Item(item.act, item.slot, item.value) in items
        )
        assert item.prob == pytest.approx(holding / odds.total())


def write_travel_recipe(folder, extra=""):
    cities = ["paris", "rome", "oslo", "lima", "new york"]
    lines = [("hello there", "hello()"), ("hi", "hello()"), ("hello", "hello()")]
    for start, end in itertools.permutations(cities, 2):
        lines.append((f"fly from {start} to {end}", f"book(from={start},to={end})"))
        lines.append((f"a flight to {end} from {start}", f"book(from={start},to={end})"))
    for city, opening in itertools.product(cities, ["i want to go", "fly"]):
        lines.append((f"{opening} to {city}", f"book(to={city})"))
    lines += [
        (f"{words} the big apple", "book(to=new york)") for words in ("fly to", "go to", "to")
    ]
    (folder / "turns.jsonl").write_text(
        "\n".join(json.dumps({"text": text, "semantics": semantics}) for text, semantics in lines)
    )
    (folder / "values.toml").write_text('[to]\nKyiv = ["kiev"]\n[from]\nkyiv = ["kiev"]')
    recipe = folder / "travel.toml"
    recipe.write_text(f'name = "travel"\ndata = "turns.jsonl"\nontology = "values.toml"\n{extra}')
    return read_recipe(recipe)


@pytest.fixture(scope="module")
def travel(tmp_path_factory):
    templates = '[templates]\n"cancel {to}" = "cancel(to={to})"'
    return pack(train(write_travel_recipe(tmp_path_factory.mktemp("travel"), templates)).artifact)


@pytest.mark.parametrize(
    ("text", "semantics"),
    [
        ("to Rome from Oslo", "book(from=oslo)|book(to=rome)"),
        ("fly from Kiev to Lima", "book(from=kyiv)|book(to=lima)"),  # only in the ontology
        ("i want to go to the big apple", 'book(to="new york")'),  # a learned synonym
        ("cancel paris", "cancel(to=paris)"),  # only in a template
    ],
)
def test_another_domain_gets_the_same_model(travel, text, semantics):
    assert Classifier.from_bytes(travel).classify(text).parses[0].semantics == semantics


def test_the_same_recipe_gives_the_same_bytes(tmp_path):
    recipe = write_travel_recipe(tmp_path)
    assert pack(train(recipe).artifact) == pack(train(recipe).artifact)


def test_a_template_with_an_unknown_slot_is_refused(tmp_path):
    with pytest.raises(DataError, match=r"the ontology has no \{day\}"):
        train(write_travel_recipe(tmp_path, '[templates]\n"on {day}" = "book(day={day})"'))
