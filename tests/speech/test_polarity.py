import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact.input.tokens import words_of
from dialact.input.turn import Hypothesis, Turn
from dialact.speech.polarity import Polarity
from dialact_training.speech.replies import read_roles

CHECK = Polarity("affirm", "negate", read_roles())


def turn(**probs):
    return Turn(tuple(Hypothesis(words_of(text), prob) for text, prob in probs.items()))


@pytest.mark.parametrize(
    ("answer", "texts"),
    {
        "yes": "yes, the blue one|um, that's right|of course|why not|no problem",
        "no": "no, I said blue|that's not really right|of course not|I don't|wrong",
        "unclear": "|not bad|no idea|is that right|yes, that's wrong|okay, hold on|no entry|"
        "the bus is right outside|I don't recollect|yes or no|thanks",
    }.items(),
)
def test_reading(answer, texts):
    read = {text: CHECK.read(words_of(text)) for text in texts.split("|")}
    assert read == dict.fromkeys(read, answer)


def test_a_reading_that_says_more_is_judged_by_its_start():
    assert not CHECK.refuses(turn(yes_but_not_thai=1), {"affirm", "deny"})
    assert CHECK.refuses(turn(yes_but_not_thai=1), {"affirm"})
    assert CHECK.refuses(turn(maybe_thai=1), {"affirm", "inform"})
    assert not CHECK.refuses(turn(maybe_thai=1), {"inform"})


def test_a_rival_hypothesis_supports_an_answer_only_if_it_is_likely():
    assert not CHECK.refuses(turn(guess=0.6, yes=0.4), {"affirm"})
    assert CHECK.refuses(turn(guess=0.9, yes=0.1), {"affirm"})


@given(st.lists(st.sampled_from(sorted(CHECK.roles)), max_size=5))
def test_no_turn_is_a_yes_if_it_ends_in_a_refusal_or_in_doubt(phrases):
    for ending in ("never", "maybe"):
        assert CHECK.read(words_of(" ".join([*phrases, ending]))) != "yes"
