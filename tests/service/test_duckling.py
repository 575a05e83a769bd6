"""The entities that a Rasa project asks of Duckling. The shapes are those of Duckling's JSON."""

from datetime import datetime

import msgspec
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dialact import Classifier
from dialact.rasa_settings import DIMENSIONS, RasaSettings
from dialact.service.http.duckling import find_dimensions
from dialact.service.http.rasa import parse_of
from keyword_model import write_keyword_model

TUESDAY = datetime.fromisoformat("2027-01-12T09:00+01:00")
BERLIN = RasaSettings(DIMENSIONS, "en_US", "Europe/Berlin")


def found(text, settings=BERLIN):
    return [(m.dimension, text[m.start : m.end]) for m in find_dimensions(text, settings, TUESDAY)]


def at(moment, grain, offset="+01:00"):
    return {"value": f"2027-{moment}:00.000{offset}", "grain": grain}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("tomorrow", at("01-13T00:00", "day")),
        ("Friday at 7:30pm", at("01-15T19:30", "minute")),
        ("at 5 on Friday", at("01-15T17:00", "hour")),
        ("at 8", at("01-12T20:00", "hour")),
        ("8 am", at("01-13T08:00", "hour")),
        ("next week", at("01-18T00:00", "week")),
        ("7/4", at("07-04T00:00", "day", "+02:00")),
        ("after 5pm", {"from": at("01-12T17:00", "hour")}),
        ("3-5pm", {"from": at("01-12T15:00", "hour"), "to": at("01-12T18:00", "hour")}),
        (
            "from Monday to Friday",
            {"from": at("01-18T00:00", "day"), "to": at("01-23T00:00", "day")},
        ),
    ],
)
def test_a_time_is_an_instant_or_an_interval_in_the_projects_zone(text, value):
    (match,) = find_dimensions(text, RasaSettings(("time",), "en_US", "Europe/Berlin"), TUESDAY)
    value = value | {"type": "value" if "value" in value else "interval"}
    assert match == ("time", 0, len(text), value | {"values": [value]})


@pytest.mark.parametrize(
    ("text", "dimension", "value"),
    [
        ("30 euros", "amount-of-money", {"value": 30, "unit": "EUR"}),
        ("under £5", "amount-of-money", {"type": "interval", "to": {"value": 5, "unit": "£"}}),
        ("twenty one", "number", {"value": 21}),
        ("third", "ordinal", {"value": 3}),
        ("650-123-4567", "phone-number", {"value": "6501234567"}),
        ("Jo@acme.example", "email", {"value": "Jo@acme.example"}),
        (
            "an hour and a half",
            "duration",
            {"value": 90, "minute": 90, "unit": "minute"}
            | {"normalized": {"value": 5400, "unit": "second"}},
        ),
    ],
)
def test_the_other_dimensions(text, dimension, value):
    expected = (dimension, 0, len(text), {"type": "value"} | value)
    assert find_dimensions(text, BERLIN, TUESDAY) == [expected]


def test_a_bare_number_is_no_time_or_money_and_a_part_of_a_value_is_no_number():
    assert found("4 cats for $50 at 8") == [
        ("number", "4"),
        ("amount-of-money", "$50"),
        ("time", "at 8"),
    ]
    assert not {"time", "amount-of-money"} & {name for name, _ in found("5-6 people, 730 dogs")}
    assert found("vier Personen", RasaSettings(("number",), "de_DE")) == [("number", "vier")]


WORDS = "at from to between and 5 5-6pm $3 7:30 friday tomorrow week next in hours may 3rd ½ after"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join))
@example("9999-12-31")
@example("at 5 on 9999-12-31")
def test_any_sentence_gives_matches_within_it(text):
    assert all(words.strip() for _, words in found(text))


def test_a_parse_has_them_whatever_the_intent(tmp_path):
    model = write_keyword_model(tmp_path / "m.dialact", {"pay": "pay", "um": "null"}, rasa=BERLIN)
    classifier = Classifier.load(model)
    for text in ("pay $50", "um, $50"):
        parsed = parse_of(
            text, classifier.classify(text), classifier.card, classifier.rasa_settings
        )
        assert msgspec.to_builtins(parsed.entities) == [
            {"entity": "amount-of-money", "start": 4, "end": 7, "text": "$50", "value": 50}
            | {"additional_info": {"type": "value", "value": 50, "unit": "$"}}
            | {"confidence": 1.0, "extractor": "DucklingEntityExtractor"}
        ]
