"""Regression tests: names, codes and dates as callers give them to a boat-hire line."""

import pytest

NOW = "2027-01-12T09:00"  # a Tuesday


def ask(bot, text, slot=None):
    return bot.classify(text, context={"now": NOW, "system_act": slot and f"request({slot})"})


def values(result):
    return {i.slot: i.resolved.value if i.resolved else i.value for i in result.items if i.slot}


@pytest.mark.parametrize(
    ("text", "slot", "wanted"),
    [
        ("August 9th 1964, sorry, 1963", "born", "1963-08-09"),
        ("august ninth nineteen sixty four i mean sixty three", "born", "1963-08-09"),
        ("august ninth nineteen sixty four no sorry the tenth", "born", "1964-08-10"),
        ("march twenty first no twenty second", "start", "2027-03-22"),
        ("um, 6, 6 days", "length", "P6D"),
        ("Thursday, Friday I mean", "start", "2027-01-15"),
        ("Pellow, that's P E L L O W", "name", "pellow"),
        ("it's p e l l o w", "name", "pellow"),
    ],
)
def test_an_answer_that_is_mended_or_spelled_gives_one_whole_value(bot, text, slot, wanted):
    result = ask(bot("boats"), text, slot)
    assert values(result) == {slot: wanted}
    assert result.verdict in ("accepted", "unsure")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("move my booking from Friday to Monday", {"start": "2027-01-18"}),
        ("change my boat from a barge to a dinghy", {"boat": "dinghy"}),
        ("hire a boat for four days from Friday", {"length": "P4D", "start": "2027-01-15"}),
        ("book a boat May 2nd through May 9th", {"start": "2027-05-02", "end": "2027-05-09"}),
        ("Hi, this is Petra Lomax and I want to cancel", {"name": "petra lomax"}),
        ("my name is petra lomax and my plans fell through so cancel it", {"name": "petra lomax"}),
    ],
)
def test_a_request_has_the_values_that_the_caller_wants(bot, text, wanted):
    assert values(ask(bot("boats"), text)) == wanted


def test_an_answer_may_name_another_slot(bot):
    assert values(ask(bot("boats"), "my licence number is 73390", "phone")) == {"licence": "73390"}


@pytest.mark.parametrize(
    ("text", "slot"),
    [
        ("oh seven seven double oh nine", "phone"),
        ("something bigger than a canoe", "boat"),
        ("two adults and two children", "crew"),
        ("an hour before my train at nine", "time"),
        ("jon pellow j o h n", "name"),
    ],
)
def test_a_part_of_an_answer_is_not_accepted(bot, text, slot):
    result = ask(bot("boats"), text, slot)
    assert not result.accepted


@pytest.mark.parametrize("name", ["Edwin", "Paloma", "Otto Brandt", "greta", "sunil"])
def test_a_name_that_no_example_has_is_found_in_a_request(bot, name):
    result = ask(bot("pay"), f"I'd like to pay {name} 220 dollars")
    assert values(result) == {"name": name.lower(), "amount": 220}


def test_a_terse_request_is_no_bare_answer(bot):
    assert ask(bot("pay"), "send Kofi $58 in four days").act == "pay"


def test_a_callers_own_name_is_not_taken_for_the_payees(bot):
    result = ask(bot("pay"), "hi, this is Petra, send Mike twenty dollars")
    assert values(result) == {"name": "mike", "amount": 20}
