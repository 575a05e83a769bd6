from collections import Counter

import pytest

from dialact.acts import read_semantics, read_system_act
from dialact.input.tokens import words_of
from dialact.input.turn import Context, Hypothesis, Turn
from dialact_training.data.dataset import Example
from dialact_training.teaching.replies import replies

ROWS = {
    "deny()": ["never in my life"],
    "smalltalk/Greet()": ["ahoy"],
    "intent_7()": ["yes", "yeah", "book it", "my card is 4111"],
    "cancel()": ["cancel my order", "stop", "drop the order"],
    "complain()": ["no good", "late again", "cold soup", "rude driver"],
    "inform(name=wendel)": ["wendel"],
}
PROMPTS = {"intent_7()": "expl-conf(dish=soup)", "inform(name=wendel)": "request(name)"}


def labelled(text, semantics):
    context = Context(read_system_act(PROMPTS.get(semantics, "")))
    turn = Turn((Hypothesis(words_of(text), 1.0, text),), None, context)
    return Example(turn, *read_semantics(semantics), text)


OWN = [labelled(text, semantics) for semantics, texts in ROWS.items() for text in texts]


@pytest.fixture(scope="module")
def made():
    return replies(OWN)


def test_the_bots_own_labels_are_used_by_name_or_by_their_sentences(made):
    acts = Counter(example.act for example in made.examples)
    assert {"affirm", "negate", "hello"}.isdisjoint(acts)
    assert min(acts["intent_7"], acts["deny"]) > 500 and acts["smalltalk/Greet"] > 50
    assert all(example.made_up for example in made.examples)
    assert (made.polarity.yes, made.polarity.no) == ("intent_7", "deny")


def test_the_bots_labels_are_not_contradicted(made):
    for example in made.examples:
        if {"cancel", "stop"} & set(example.turn.words):
            assert example.act == "cancel"
        if example.turn.words == ("no", "good"):
            assert example.act == "complain"


def test_replies_follow_the_bots_prompts_but_gibberish_is_no_null_where_names_are_asked(made):
    prompts = {example.turn.context for example in made.examples if example.act == "deny"}
    assert prompts == {example.turn.context for example in OWN}
    uses = Counter(word for example in made.examples for word in example.turn.words)
    gibberish = [e for e in made.examples if all(uses[w] == 1 for w in e.turn.words)]
    slots = Counter(item.slot for e in gibberish for item in e.turn.context.system_act)
    assert slots["dish"] > 20 > 5 * slots["name"]


def test_the_pack_keeps_its_weight_beside_much_data():
    assert len(replies(OWN * 5_000).examples) > 0.06 * 5_000 * len(OWN)


def test_the_check_learns_the_bots_own_answers_without_their_numbers(made):
    assert made.polarity.read(words_of("okay, book it please")) == "yes"
    assert made.polarity.read(words_of("don't book it")) == "no"
    assert not any("4111" in phrase for phrase in made.polarity.roles)
