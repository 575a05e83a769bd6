import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact.input.tokens import words_of
from dialact.input.turn import Hypothesis, Turn
from dialact.speech.shipped import read_fluency

FLUENCY = read_fluency("en")


def fluent(text):
    return FLUENCY.apply(Turn((Hypothesis(words_of(text), 1.0, text),))).hypotheses[0]


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("Um, I, I need, er, a crane", "i need a crane"),
        ("can you can you send the, the gro- grout", "can you send the grout"),
        ("the thirty, um, thirty first", "the thirty first"),
        ("nine nine uh nine double two", "nine nine nine double two"),
        ("fly to Bora Bora", "fly to bora bora"),
        ("for 3, 3 nights", "for 3 nights"),
        ("it ends 4, 3, 3", "it ends 4 3 3"),
        ("twelve, twelve, eighty", "twelve twelve eighty"),
        ("Ash Vane, spelt V-A-N-E", "ash vane"),
        ("the code is b q x", "the code is b q x"),
        ("uh huh", "uh huh"),
        ("a 6 mm bolt", "a 6 mm bolt"),
        ("um, erm", "um erm"),
    ],
)
def test_only_what_was_not_meant_is_dropped(said, meant):
    assert " ".join(fluent(said).words) == meant


@given(
    st.lists(
        st.sampled_from(["kiln", "Seven", "$40", "the", "glaze,", "B"]), min_size=1, unique=True
    ),
    st.randoms(),
)
def test_fillers_change_neither_the_words_nor_what_their_offsets_point_to(words, random):
    said = [each for word in words for each in (*["um,", "Uh", "erm"][: random.randrange(3)], word)]
    found = fluent(text := " ".join(said))
    assert found.words == words_of(" ".join(words))
    assert [text[start:end] for start, end in found.locate()] == [w.rstrip(",") for w in words]
