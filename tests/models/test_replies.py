"""Regression tests of replies, put to the bundled model and to a bot of fifty examples."""

import tomllib
from pathlib import Path

import pytest
from msgspec.structs import replace

from dialact import Classifier
from dialact.acceptance import Thresholds
from dialact.artifact import locate, unpack
from dialact_training.recipe import Recipe
from dialact_training.train import train

CASES = Path(__file__).parent / "cases"
REPLIES = tomllib.loads((CASES / "replies.toml").read_text(encoding="utf-8"))
ACT_OF = {"yes": "affirm", "loose_yes": "affirm", "no": "negate", "loose_no": "negate"}


@pytest.fixture(scope="module")
def bank():
    recipe = Recipe(name="bank", data=str(CASES / "bank.csv"), include=("replies",))
    return Classifier(train(recipe).artifact, "test")


@pytest.fixture(scope="module", params=["bank", "expl-conf(food=thai)", "reqmore()", ""])
def accepted(request):
    """For each reply, its kind and whichever of yes and no it is accepted as."""
    is_bank = request.param == "bank"
    model = request.getfixturevalue("bank") if is_bank else Classifier.load("restaurant")
    context = None if is_bank else {"system_act": request.param}

    def answers(text):
        result = model.classify(text, context=context)
        acts = {result.act, *(item.act for item in result.items)} if result.accepted else set()
        return acts & {"affirm", "negate"}

    return {text: (kind, answers(text)) for kind, texts in REPLIES.items() for text in texts}


def test_no_reply_is_accepted_as_a_yes_or_a_no_that_it_is_not(accepted):
    assert [text for text, (kind, acts) in accepted.items() if acts - {ACT_OF.get(kind)}] == []


def test_plain_yeses_and_noes_are_accepted(accepted):
    plain = [acts == {ACT_OF[kind]} for kind, acts in accepted.values() if kind in ("yes", "no")]
    assert sum(plain) >= 0.85 * len(plain)


def test_the_grammar_cannot_accept_a_wrong_yes_or_no_even_if_it_gets_every_turn():
    artifact, _ = unpack(locate("restaurant").read_bytes())
    artifact = replace(artifact, thresholds=Thresholds(rules_below=1, rules_coverage=0.1))

    def wrong(model):
        confirming = {"system_act": "expl-conf(food=thai)"}
        return [
            text
            for kind, texts in REPLIES.items()
            for text in texts
            if (result := model.classify(text, context=confirming)).source == "rules"
            and result.accepted
            and result.act in {"affirm", "negate"} - {ACT_OF.get(kind)}
        ]

    assert wrong(Classifier(replace(artifact, polarity=None), "unchecked"))
    assert wrong(Classifier(artifact, "checked")) == []


@pytest.mark.parametrize(
    ("text", "act"),
    [
        ("yes, show me my balance", "balance"),
        ("no, my wallet was stolen", "lost_card"),
        ("hi, I'd like to make a payment", "transfer"),
        ("are you open on Saturday", "hours"),
        ("let me speak to someone", "agent"),
    ],
)
def test_the_replies_do_not_swamp_a_small_bot(bank, text, act):
    result = bank.classify(text)
    assert (result.act, result.accepted) == (act, True)


@pytest.mark.parametrize("prompt", ["expl-conf(area=north)", "request(food)", "request(area)"])
@pytest.mark.parametrize("text", ["flurble", "marmalade telescope", "hold on", "erm the the"])
def test_a_prompt_alone_is_not_an_answer(prompt, text):
    assert not Classifier.load("restaurant").classify(text, context={"system_act": prompt}).accepted
