"""An act has the slots that its examples give it."""

import itertools
import json

import pytest

from dialact import Classifier
from dialact.artifact import pack
from dialact_training.recipe import Recipe
from dialact_training.train import train

FEW = """text,intent
set a timer for [ten minutes](length),timer
start a [five minute](length) timer,timer
time [an hour](length) for me,timer
count down [twenty seconds](length),timer
start the timer,timer
i need a timer,timer
refill my [aspirin](medicine),refill
i need more [insulin](medicine),refill
order some [statins](medicine) on account [4410](account),refill
can you refill the [insulin](medicine),refill
refill my prescription,refill
what do i owe on account [9921](account),balance
the balance of account [3057](account),balance
how much is due on account [7713](account),balance
what is my balance,balance
cancel my order,cancel
please cancel it,cancel
i want to cancel,cancel
call off the delivery,cancel
cancel the last order,cancel
"""
SLOTS = {"medicine": "list", "account": "digits", "length": "duration"}


def trained(path, slots):
    recipe = Recipe(name="bot", data=str(path), slots=slots, teacher="none")
    return Classifier.from_bytes(pack(train(recipe).artifact))


def slots_of(result):
    return {item.slot for item in result.items if item.value}


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    (path := tmp_path_factory.mktemp("few") / "turns.csv").write_text(FEW)
    return trained(path, SLOTS)


def test_a_number_does_not_fill_a_slot_that_the_act_never_had(few):
    result = few.classify("start a timer for 4412")
    assert result.act == "timer"
    assert "account" not in slots_of(result)


def test_with_few_examples_the_words_around_a_value_can_speak_for_a_new_pair(few):
    result = few.classify("cancel the order on account 2764")
    assert (result.act, slots_of(result)) == ("cancel", {"account"})


def test_with_plenty_of_examples_a_new_pair_is_never_given(tmp_path):
    words = [*map("".join, itertools.product("bdgkmpt", "aeiou", "lnrs", "aio"))][:310]
    lines = [{"text": f"cancel the {word}", "semantics": "cancel()"} for word in words]
    for word, medicine in zip(words[:30], itertools.cycle(["aspirin", "insulin"])):
        lines.append(
            {"text": f"refill the {medicine} {word}", "semantics": f"refill(medicine={medicine})"}
        )
    (path := tmp_path / "turns.jsonl").write_text("\n".join(map(json.dumps, lines)))
    bot = trained(path, {"medicine": "list"})
    assert slots_of(bot.classify("refill the insulin")) == {"medicine"}
    for turn in (
        {"text": "cancel cancel the insulin"},
        {"nbest": ["cancel the insulin", "cancel it"]},
    ):
        parses = [parse.semantics for parse in bot.classify(**turn).parses]
        assert "cancel(medicine=insulin)" not in parses
        assert "cancel()" in parses
