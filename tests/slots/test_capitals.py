import pytest

from dialact.input.tokens import extents_of, words_of
from dialact.slots.capitals import capitalised_runs


@pytest.mark.parametrize(
    ("text", "within", "opening"),
    [
        ("Ring Ada Finch, Bo and me", ["ada finch", "bo"], ["ring ada finch"]),
        ("I want Ada. Finch can wait", ["ada"], ["finch"]),
        ("it's for Mary-Jo", ["mary jo"], []),
    ],
)
def test_a_run_ends_at_punctuation_and_leaves_out_function_words(text, within, opening):
    words, found = words_of(text), {"within a sentence": [], "opening a sentence": []}
    for start, end, kind in capitalised_runs(text, words, extents_of(text)):
        found[kind].append(" ".join(words[start:end]))
    assert list(found.values()) == [within, opening]
