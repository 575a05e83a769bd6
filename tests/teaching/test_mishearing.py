import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact import Item
from dialact.input.tokens import words_of
from dialact.input.turn import Context, Hypothesis, Turn
from dialact_training.data.dataset import Example, Span
from dialact_training.teaching.mishearing import misheard, sound_alikes


def typed(text):
    turn = Turn((Hypothesis(words_of(text), 1.0, text),), None, Context((Item("request", "to"),)))
    return Example(turn, "go", (Item("go", "to", "x"),), text, (Span("to", 0, 1, "go"),))


@pytest.mark.parametrize(
    ("phrase", "heard"),
    [
        ("thai", "tie"),
        ("thai", "tai"),
        ("cheap", "chip"),
        ("seafood", "see food"),
        ("pizza hut", "pizza hot"),
        ("steak house", "steakhouse"),
    ],
)
def test_sound_alikes(phrase, heard):
    found = sound_alikes(words_of(phrase), 12)
    assert words_of(heard) in found and words_of(phrase) not in found and len(found) <= 12


@pytest.mark.parametrize("phrase", ["", "xqzzy", "부산", "7:30"])
def test_words_outside_the_dictionary_sound_like_nothing(phrase):
    assert sound_alikes(words_of(phrase), 5) == []


def test_the_truth_is_mostly_first_and_sometimes_lower_or_absent():
    example = typed("a cheap train to the north please")
    made = misheard([example], copies=300)
    lists = [[hypothesis.words for hypothesis in each.turn.hypotheses] for each in made]
    first = sum(heard[0] == example.turn.words for heard in lists)
    absent = sum(example.turn.words not in heard for heard in lists)
    assert 90 < first < 240 and 15 < absent < 300 - first - 15
    assert {len(heard[0]) for heard in lists} >= {6, 7, 8}
    assert any("chip" in words for heard in lists for words in heard)
    assert made == misheard([example], copies=300) != misheard([example], copies=300, seed=1)


def test_real_lists_are_left_alone():
    assert misheard(misheard([typed("to the north")])) == []


@given(st.lists(st.sampled_from(["to", "north", "-5", "부산", "xqzzy", "c++"]), min_size=1))
def test_a_misheard_turn_is_a_valid_one_with_the_same_label(words):
    example = typed(" ".join(words))
    for made in misheard([example]):
        probs = [hypothesis.prob for hypothesis in made.turn.hypotheses]
        assert sum(probs) == pytest.approx(1) and probs == sorted(probs, reverse=True)
        assert all(words_of(each.text) == each.words for each in made.turn.hypotheses)
        assert (made.act, made.items, made.group) == (example.act, example.items, example.group)
        assert (made.turn.context, made.spans, made.made_up) == (example.turn.context, None, True)
