import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialact import Item, TurnError
from dialact.acts import Reading, in_order, read_semantics, read_system_act, spell


@pytest.mark.parametrize(
    ("cued", "act", "spelled"),
    [
        ("inform(food=Thai, area!=north)", "inform", "deny(area=north)|inform(food=Thai)"),
        ("request(phone,food=thai)", "request", "inform(food=thai)|request(phone)"),
        ("negate(food=thai)", "negate", "inform(food=thai)|negate()"),
        ("deny(food=thai,food=greek)", "deny", "deny(food=thai)|inform(food=greek)"),
        ("thankyou() | bye()", "bye", "bye()|thankyou()"),
        ("inform(=dontcare)", "inform", "inform(=dontcare)"),
        ('inform(name="a, b")', "inform", 'inform(name="a, b")'),
        ("null()", "null", "null()"),
    ],
)
def test_a_users_turn_has_one_spelling(cued, act, spelled):
    reading = read_semantics(cued)
    assert (reading.act, spell(reading)) == (act, spelled)


@pytest.mark.parametrize(
    ("cued", "dstc"),
    [
        ("hello()", "welcomemsg()"),
        ("CONFIRM(food=Thai)", "expl-conf(food=thai)"),
        ("confreq(food=thai,area)", "request(slot=area)|impl-conf(food=thai)"),
        ('inform(name="la tasca",area=centre)', "offer(name=la tasca)|inform(area=centre)"),
        ("inform(name=none,food=thai,name!=x)", "canthelp(food=thai)|canthelp.exception(name=x)"),
    ],
)
def test_cued_and_dstc_system_acts_mean_the_same(cued, dstc):
    assert read_system_act(cued) == read_system_act(dstc) != ()


def test_values_may_have_stops_and_apostrophes():
    assert read_system_act("inform(addr=st. michael's church,count=3)") == (
        Item("inform", "addr", "st. michael's church"),
        Item("inform", "count", "3"),
    )


@pytest.mark.parametrize(
    ("text", "position"), [("request", 1), ("request(food", 9), ("a()b()", 4), ('a(b="c)', 3)]
)
def test_a_mistake_is_placed(text, position):
    with pytest.raises(TurnError, match=f"at character {position};"):
        read_system_act(text)


names = st.text(min_size=1, max_size=6)


@given(st.lists(st.builds(Item, names, names, names.map(str.lower)), min_size=1, max_size=4))
def test_any_items_read_back(items):
    ordered = in_order(items)
    assert read_semantics(spell(Reading(ordered[0].act, ordered))).items == ordered


@settings(max_examples=500)
@given(st.text('ab()=,|!"\\ \n', max_size=14))
def test_any_text_is_refused_or_reads_back(text):
    with contextlib.suppress(TurnError):
        read_system_act(text)
    try:
        reading = read_semantics(text)
    except TurnError:
        return
    assert read_semantics(spell(reading)).items == reading.items
