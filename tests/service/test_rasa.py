"""`POST /model/parse`. The expected forms are those of Rasa 3.6."""

import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from dialact import Classifier
from dialact.rasa_settings import RasaSettings
from dialact.result import Resolved, ScoredItem
from dialact.service.http.rasa import parse_of, read_shorthand
from keyword_model import write_keyword_model
from running import serving

ACTS = {"trip": "trip", "open": "faq/hours", "cost": "faq/prices", "um": "null"}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_keyword_model(tmp_path_factory.mktemp("rasa") / "keywords.dialact", ACTS)


@pytest.fixture(scope="module")
def parse(model):
    def parse(text):
        body = {"text": text, "token": None, "message_id": "caller-1"}
        return service.post("/model/parse?token=any", json=body).raise_for_status().json()

    with serving("--model", model, "--threshold", 0.6) as service:
        yield parse


def names(parsed):
    return [intent["name"] for intent in parsed["intent_ranking"]]


def test_gives_the_intent_and_the_text_as_it_was_sent(parse, model):
    parsed = parse("A Trip!")
    confidence = Classifier.load(model).classify("a trip").confidence
    assert parsed["intent"] == {"name": "trip", "confidence": pytest.approx(confidence)}
    assert (parsed["text"], parsed["entities"], names(parsed)) == ("A Trip!", [], ["trip", "faq"])


@pytest.mark.parametrize("text", ["trip open", "um", "", "/"])
def test_a_turn_that_is_not_accepted_falls_back(parse, text):
    parsed = parse(text)
    assert parsed["intent"] == {"name": "nlu_fallback", "confidence": 0.6}
    assert sorted(names(parsed)[1:]) == ["faq", "trip"]


def test_a_retrieval_intent_names_its_response(parse):
    parsed = parse("what does it cost")
    selector = parsed["response_selector"]
    assert (parsed["intent"]["name"], selector["all_retrieval_intents"]) == ("faq", ["faq"])
    assert selector["faq"]["response"]["intent_response_key"] == "faq/prices"
    assert selector["faq"]["response"]["utter_action"] == "utter_faq/prices"


@pytest.mark.parametrize(
    ("text", "intent", "confidence", "entities"),
    [
        (" /restart ", "restart", 1, []),
        (
            '/order@0.5{"n": 2, "with": ["a", {}]}',
            "order",
            0.5,
            [("n", 2), ("with", "a"), ("with", {})],
        ),
        ("/order@7{broken}", "order", 1, []),
    ],
)
def test_a_buttons_payload_is_taken_at_its_word(parse, text, intent, confidence, entities):
    parsed = parse(text)
    assert parsed["intent"] == {"name": intent, "confidence": confidence}
    assert [(each["entity"], each["value"]) for each in parsed["entities"]] == entities


@given(st.lists(st.sampled_from([*'/@{}[]":, .1a', '{"a":', '"\\ud800"'])).map("".join))
def test_any_payload_gives_json_or_is_plain_text(text):
    parsed = json.loads(msgspec.json.encode(read_shorthand(f"/{text}")))
    assert parsed is None or 0 <= parsed["intent"]["confidence"] <= 1


def test_entities_are_the_values_that_the_caller_wants(model):
    text, classifier = "Trip for Ann to Arden at four, not Corve", Classifier.load(model)

    def item(act, slot, value, words, resolved=None):
        start = text.index(words)
        return ScoredItem(act, slot, value, 0.9, words, start, start + len(words), resolved)

    items = (
        item("deny", "town.to", "corve", "Corve"),
        item("trip", "time", "four", "four", Resolved("time", "16:00")),
        item("trip", "town.to", "arden", "Arden"),
        item("trip", "name", "ann", "Ann"),
        ScoredItem("trip", "fare", "single", None),
        ScoredItem("request", "price", None, 0.9),
    )
    result = replace(classifier.classify(text), items=items, accepted=True)
    card = replace(classifier.card, slot_kinds={"name": "text", "town.to": "list"})
    assert [
        (each.entity, each.role, each.value, text[each.start : each.end])
        for each in parse_of(text, result, card).entities
    ] == [
        ("fare", None, "single", text),
        ("name", None, "Ann", "Ann"),
        ("town", "to", "arden", "Arden"),
        ("time", None, "16:00", "four"),
    ]
    assert parse_of(text, replace(result, accepted=False), card).entities == []


@pytest.mark.parametrize("text", ["/etc is full", "/etc/hosts", "/ann@example.com"])
def test_a_sentence_may_start_with_a_slash(parse, text):
    assert parse(text)["intent"]["name"] == "nlu_fallback"


def test_a_payload_may_name_any_act_of_the_model():
    assert read_shorthand("/book trip", ["book trip"]).intent.name == "book trip"


def test_the_ranking_is_sorted_after_retrieval_intents_are_summed(model):
    classifier = Classifier.load(model)
    result = classifier.classify("trip open cost")
    result = replace(
        result, accepted=False, ranking=sorted(result.ranking, key=lambda r: r.act != "trip")
    )
    ranking = parse_of("", result, classifier.card).intent_ranking
    assert [each.name for each in ranking] == ["nlu_fallback", "faq", "trip"]


@pytest.mark.parametrize(
    ("slot", "entity", "role"),
    [
        ("address.city", "address.city", None),
        ("address.city.to", "address.city", "to"),
        ("address.cityscape", "address", "cityscape"),
    ],
)
def test_a_dot_in_an_entitys_name_is_no_role(model, slot, entity, role):
    classifier, settings = Classifier.load(model), RasaSettings(dotted_entities=("address.city",))
    result = replace(classifier.classify("trip"), items=(ScoredItem("trip", slot, "ely", 0.9),))
    (found,) = parse_of("trip", result, classifier.card, settings).entities
    assert (found.entity, found.role) == (entity, role)
