"""Regression tests of the bundled model. Its pack was written with these turns in view."""

import json
import tomllib
from pathlib import Path

import pytest

from dialact import Classifier, Item
from dialact.acts import NULL, read_semantics
from dialact.artifact import BUNDLED
from dialact_training.toml import read_toml
from templated import giver, letters

PACKS = BUNDLED / "packs"
LINES = (Path(__file__).parent / "cases" / "callers.jsonl").read_text(encoding="utf-8")
TURNS = [json.loads(line) for line in LINES.splitlines()]


def test_most_turns_are_right_and_few_are_wrong_and_accepted():
    classifier = Classifier.load("restaurant")
    right, wrong = [], []
    for turn in TURNS:
        result = classifier.classify(turn["text"], context=turn.get("context"))
        act, items = read_semantics(turn["semantics"])
        if result.accepted:
            found = {Item(item.act, item.slot, item.value) for item in result.items}
            (right if act != NULL and found == set(items) else wrong).append(turn["text"])
        elif act == NULL:
            right.append(turn["text"])
    assert len(right) >= 0.7 * len(TURNS)
    assert len(wrong) <= 0.1 * len(TURNS), wrong


def test_a_turn_that_a_template_could_give_is_held_out():
    ontology = read_toml(PACKS.parent / "recipes" / "restaurant.ontology.toml", dict)
    # The corpus lists the rest of the values, so any that a turn means is allowed for.
    meant = [item for turn in TURNS for item in read_semantics(turn["semantics"]).items]
    values = {
        slot: [said for value in listed for said in (value, *listed[value])]
        + [item.value for item in meant if item.slot == slot and item.value]
        for slot, listed in (ontology | {"name": {}}).items()
    }
    texts = [turn["text"] for turn in TURNS]

    given = list(filter(giver(PACKS / "restaurant.toml", values), texts))
    held_out = tomllib.loads((PACKS / "restaurant.toml").read_text(encoding="utf-8"))["held_out"]
    assert "Tacos." in given
    assert [t for t in given if not any(letters(each) in letters(t) for each in held_out)] == []


@pytest.mark.parametrize("name", ["restaurant", "meeting"])
def test_every_bundled_example_is_accepted_as_its_likeliest_reading(name):
    classifier = Classifier.load(name)
    assert classifier.card.examples
    for example in classifier.card.examples:
        result = classifier.classify(**example)
        assert result.accepted, example
        assert all(parse.prob <= result.parses[0].prob for parse in result.parses), example
