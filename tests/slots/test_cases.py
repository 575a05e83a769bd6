"""Small Rasa files that each hold one way in which a value can be misread. Model-written."""

from functools import cache
from pathlib import Path

import pytest

from dialact import Classifier
from dialact.artifact import pack
from dialact_training.data.readers import read_labelled
from dialact_training.recipe import Recipe
from dialact_training.train import train

CASES = Path(__file__).with_name("cases")


@cache
def model(case, without=None):
    """`without` is a sentence that the file has, and that a test must not be trained on."""
    data = read_labelled(CASES / f"{case}.yml")
    data.train[:] = [e for e in data.train if e.turn.hypotheses[0].text not in (without or ())]
    return Classifier.from_bytes(pack(train(Recipe(name=case), data).artifact))


READINGS = {
    "unlisted-value": {"call Wendel": "call(person=wendel)"},
    "roles": {"a ticket to Elstow": "trip(town.to=elstow)"},
    "two-values": {"a pizza with olives and onion": "pizza(topping=olives)|pizza(topping=onion)"},
    "shadow": {"one carrot cake please": "order(dish=cake)|order(flavour=carrot)"},
    "deny": {"no nuts and no tea": "deny(drink=tea)|deny(food=nuts)"},
    "symbols": {
        "I want to learn C": "course(language=c)",
        "I want to learn C#": 'course(language="c#")',
    },
    "minus": {f"set the cold room to {n} degrees": f"set(degrees={n})" for n in (-5, 2, 7.5)},
    "table": {"a table for four": "book(people=4)"},
    "case": {"switch me to gold": "plan(plan=PLAN_Gold)"},
    "korean": {"부산으로 가는 표 주세요": "ticket(city=부산)"},
    "elision": {"chauffe l'écurie": "chauffer(lieu=écurie)"},
    "accents": {"quiero ir a cadiz": "viaje(ciudad=cádiz)"},
    "code-as-word": {"hi you": "greet()", "ok sure": "agree()", "no never": "refuse()"},
}
# With no teacher, a word that so few examples lack is reason enough to confirm.
WORTH_CONFIRMING = ("chauffe l'écurie", "hi you")


@pytest.mark.parametrize(
    ("case", "text"), [(case, text) for case, texts in READINGS.items() for text in texts]
)
def test_the_reading_is_right_and_accepted(case, text):
    result = model(case, tuple(READINGS[case])).classify(text)
    assert result.parses[0].semantics == READINGS[case][text]
    assert result.verdict == ("unsure" if text in WORTH_CONFIRMING else "accepted")


def test_a_value_does_not_outvote_a_rare_act():
    assert model("imbalance-items").classify("cancel the parcel").act == "cancel"


@pytest.mark.parametrize("text", ["Book a table for 7:30", "A table for $5.50"])
def test_a_part_of_a_time_or_an_amount_is_no_number(text):
    result = model("table", tuple(READINGS["table"])).classify(text)
    assert not [item for item in result.items if item.slot == "people"]


def test_the_offsets_leave_out_an_elision():
    (item,) = model("elision", tuple(READINGS["elision"])).classify("Chauffe l'Écurie !").items
    assert (item.text, item.start, item.end) == ("Écurie", 10, 16)
