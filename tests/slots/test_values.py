"""Values are read whole or refused, by a small bot that is asked in words it was not taught."""

from random import Random

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact import Classifier
from dialact.artifact import pack
from dialact.errors import DataError, TooLargeError, TurnError
from dialact.input.request import MAX_CALLER_PHRASES
from dialact.slots.typed.language import TABLES
from dialact_training.recipe import Recipe
from dialact_training.teaching.typed_values import draw_value
from dialact_training.train import train

TURNS = """text,intent
send [fifty dollars](amount) to [Mike](payee),pay
pay [Sarah Lund](payee) [$20](amount) [tomorrow](date),pay
transfer [two hundred pounds](amount) to [Ana](payee) on [Friday](date),pay
can you pay [Lee](payee) [$12.50](amount) on [March 3rd](date),pay
I need to make a payment,pay
book a room on [Friday](date) at [3 pm](time) for [four](people) people,book
reserve a room [tomorrow](date) at [ten thirty](time),book
book a room for [two](people) at [noon](time),book
I need a bed on [June 12th](date) for [three](nights) nights,lodge
find a bed for [two](nights) nights,lodge
keep a room for me on [Monday](date) for [two days](stay),book
reserve it for [five days](stay),book
show my trips from [March 3](first) to [March 9](last),report
list the trips between [June 1st](first) and [June 20th](last),report
show the trips after [May 2](first),report
call me back [after four](window),callback
ring me [between one and three](window),callback
could you call at [noon](window),callback
turn off the lights in the [study](room),off
switch off the lights in the [porch](room),off
turn off the [pantry](room) lights,off
turn off the lights in the house,off
switch off the house lights,off
set the lamp to [2700](kelvin) K,warmth
make the lamp [4000](kelvin) K,warmth
my date of birth is [March 3rd 1980](born),identify
I was born [4/25/1975](born),identify
the parcel came [yesterday](arrived),complain
a broken parcel arrived [last Friday](arrived),complain
"""
SLOTS = {
    **dict.fromkeys(("date", "first", "last", "born", "arrived"), "date"),
    **dict.fromkeys(("people", "nights", "kelvin"), "number"),
    "amount": "money",
    "time": "time",
    "stay": "duration",
    "room": "list",
    "window": {"type": "time", "ranges": True},
}
TUESDAY = "2027-01-12T09:00"


def trained(folder, turns, **recipe):
    (path := folder / "turns.csv").write_text(turns, encoding="utf-8")
    recipe = msgspec.convert({"name": "desk", "data": str(path), **recipe}, Recipe)
    return Classifier.from_bytes(pack(train(recipe).artifact))


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    (ontology := folder / "ontology.toml").write_text("[room]\nstudy = []\nattic = []\n")
    return trained(folder, TURNS, slots=SLOTS, ontology=str(ontology))


def ask(bot, text, **context):
    return bot.classify(text, context={"now": TUESDAY, **context})


def values(result):
    return {i.slot: i.resolved.value if i.resolved else i.value for i in result.items if i.slot}


@pytest.mark.parametrize(
    ("text", "slot", "words"),
    [
        ("send Orla a few hundred dollars", "amount", "a few hundred dollars"),
        ("send Orla half of $50", "amount", "half of $50"),
        ("pay Orla $30 a month", "amount", "$30 a month"),
        ("pay Orla $30 every other Friday", "date", "every other Friday"),
        ("pay Orla $30 before Friday", "date", "before Friday"),
        ("pay Orla $30 on February 30th", "date", "February 30th"),
        ("pay Orla $30 on payday", "date", "payday"),
        ("book a room at 7 pm Eastern", "time", "7 pm Eastern"),
        ("book a room for two adults and a child", "people", "a child"),
        ("turn off the lights in the bathroom", "room", "bathroom"),
        ("turn off the bathroom lights", "room", "bathroom"),
        ("turn off the study lights in ten minutes", None, "in ten minutes"),
        ("show my trips from 2027-05-03 to 2027-04-01", "last", "2027-05-03 to 2027-04-01"),
        ("I was born November second", "born", "November second"),
    ],
)
def test_a_refusal_names_the_words_and_their_slot(desk, text, slot, words):
    result = ask(desk, text)
    problem = result.problem
    assert (result.verdict, problem.slot, problem.text) == ("incomplete", slot, words)
    assert text[problem.start : problem.end] == words


@pytest.mark.parametrize(
    "text",
    [
        "book a room tomorrow from 5 to 6 pm",
        "pay Orla $30 in three business days",
        "book a room tomorrow 9am-5pm",
        "book a room for 2 adults and 3 children",
        "book a room from Monday to Friday",
        "send Orla $20 less $5",
        "keep a room for two to three days",
    ],
)
def test_a_number_is_not_given_to_a_slot_for_want_of_another(desk, text):
    assert ask(desk, text).verdict == "incomplete"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("show my trips after April 9", {"first": "2027-04-09"}),
        ("set the lamp to 3500 K", {"kelvin": 3500}),
        ("find a bed for six nights", {"nights": 6}),
        ("switch off the lights in the house", {}),
        ("book a room tonight at 1 am", {"date": "2027-01-13", "time": "01:00"}),
        ("book a room tonight at 11 pm", {"date": "2027-01-12", "time": "23:00"}),
        ("book a room in 30 minutes", {"time": "09:30"}),
        ("show my trips from Monday to Friday", {"first": "2027-01-18", "last": "2027-01-22"}),
        ("I was born November second thirty eight", {"born": "1938-11-02"}),
        ("I was born 03/09/1966", {"born": "1966-03-09"}),
        ("the parcel came on Sunday", {"arrived": "2027-01-10"}),
    ],
)
def test_what_the_examples_show_is_read(desk, text, expected):
    result = ask(desk, text)
    assert (values(result), result.problem) == (expected, None)


@pytest.mark.parametrize(
    ("slot", "text", "value"),
    [("born", "seven four eighty two", "1982-07-04"), ("stay", "six", "P6D")],
)
def test_a_prompt_widens_the_grammar(desk, slot, text, value):
    assert values(ask(desk, text, system_act=f"request({slot})")) == {slot: value}
    assert slot not in values(ask(desk, text))


def test_a_slot_with_ranges_gives_both_ends(desk):
    (item,) = ask(desk, "call me back between two and five").items
    assert msgspec.to_builtins(item.resolved).items() >= {"from": "14:00", "to": "17:00"}.items()


SENTENCES = {
    "money": "send Orla {}",
    "time": "book a room at {}",
    "date": "pay Orla $30 on {}",
    "duration": "keep a room for {}",
}
MODIFIERS = {
    "money": ["twice {}", "dozens of {}", "{} apiece", "{} fortnightly", "{} per annum", "{} baht"],
    "time": ["{} Pacific", "{} UTC", "{} Lagos time", "{} nightly", "prior to {}"],
    "date": ["alternate {}", "every {}", "{} annually", "ahead of {}"],
    "duration": ["almost {}", "{} apiece", "{} monthly", "multiples of {}"],
}


@given(st.sampled_from(sorted(SENTENCES)), st.integers(0, 10**6))
def test_a_value_is_not_accepted_without_its_modifier(desk, kind, seed):
    chance = Random(seed)
    modifier = chance.choice(MODIFIERS[kind])
    rules = (TABLES / "en.toml").read_text(encoding="utf-8").partition("[words.")[2]
    assert f" {modifier.format('').strip().lower()} " not in rules
    result = ask(desk, SENTENCES[kind].format(modifier.format(draw_value(kind, chance))))
    assert not (
        result.accepted and any(i.resolved.type == kind for i in result.items if i.resolved)
    )


OWN = {
    "payee": ["Ana Ruiz", "Siobhán Ní Bhriain", {"value": "P17", "synonyms": ["my landlord"]}],
    "room": ["games room"],
}


@pytest.mark.parametrize(
    ("text", "slot", "value"),
    [
        ("send $5 to my landlord", "payee", "P17"),
        ("send $5 to siobhan ni bhriain", "payee", "Siobhán Ní Bhriain"),
        ("turn off the lights in the games room", "room", "games room"),
    ],
)
def test_the_callers_values_hold_for_one_turn(desk, text, slot, value):
    assert values(ask(desk, text, values=OWN))[slot] == value
    assert values(ask(desk, text)).get(slot) != value


def test_a_callers_value_that_only_sounds_alike_is_worth_confirming(desk):
    result = ask(desk, "send $5 to Anna Ruis", values=OWN)
    assert (values(result)["payee"], result.verdict) == ("Ana Ruiz", "unsure")


def test_a_callers_value_is_found_in_a_rival_hypothesis(desk):
    heard = {
        "turn off the lights in the james rum": 0.55,
        "turn off the lights in the games room": 0.45,
    }
    nbest = [{"text": text, "prob": prob} for text, prob in heard.items()]
    parses = desk.classify(nbest=nbest, context={"values": OWN}).parses
    assert max(parses, key=lambda parse: parse.prob).semantics == 'off(room="games room")'


def test_values_for_an_unknown_slot_or_too_many_are_refused(desk):
    with pytest.raises(TurnError, match=r"no slot 'payees'.*payee"):
        ask(desk, "pay Ana", values={"payees": ["Ana"]})
    with pytest.raises(TooLargeError):
        ask(desk, "pay Ana", values={"payee": ["Ana"] * MAX_CALLER_PHRASES, "room": ["den"]})


def test_only_the_values_of_a_supplied_list_are_published(desk):
    assert {slot: listed for slot, listed in desk.card.slots.items() if listed} == {
        "room": ("attic", "study")
    }


def test_a_date_whose_order_nothing_settles_is_worth_confirming(tmp_path):
    turns = "text,intent\ncome on [Friday](day),visit\nvisit on [May 3](day),visit\nstop,cancel\n"
    bot = trained(tmp_path, turns, slots={"day": "date"})
    result = ask(bot, "come on 03/09")
    assert (result.verdict, result.problem.text) == ("unsure", "03/09")
    assert ask(bot, "come on 03/29").problem is None


def test_training_stops_if_a_type_cannot_read_its_labels(tmp_path):
    turns = "text,intent\nven el [tres de mayo](día),cita\nven [mañana](día),cita\nhola,saludo\n"
    with pytest.raises(DataError, match=r"'día'.*'mañana'.*only in English"):
        trained(tmp_path, turns, language="es", slots={"día": "date"})


@pytest.mark.parametrize(
    "text",
    [
        "send Orla two or three thousand dollars",
        "send Orla thirty dollars in rupees",
        "pay Orla $30 on Founders Day",
        "keep a room for me for two days please every week",
    ],
)
def test_words_that_change_a_value_from_afar_stop_acceptance(desk, text):
    assert not ask(desk, text).accepted
