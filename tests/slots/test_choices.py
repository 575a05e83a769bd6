import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact.slots.choices import Choices

intervals = st.lists(
    st.tuples(st.integers(0, 5), st.integers(1, 3), st.floats(-4, 4)), max_size=7
).map(lambda found: sorted((start, start + size, odds) for start, size, odds in found))


def enumerated(intervals):
    odds = {
        chosen: math.exp(sum(intervals[place][2] for place in chosen))
        for size in range(len(intervals) + 1)
        for chosen in itertools.combinations(range(len(intervals)), size)
        if all(intervals[a][1] <= intervals[b][0] for a, b in itertools.pairwise(chosen))
    }
    return {chosen: each / sum(odds.values()) for chosen, each in odds.items()}


def choices_of(intervals):
    starts, ends, log_odds = ([each[field] for each in intervals] for field in range(3))
    return Choices(starts, ends, [*map(math.exp, log_odds)])


@given(intervals)
def test_probabilities_equal_those_of_enumerating_every_set(intervals):
    probs, choices = enumerated(intervals), choices_of(intervals)
    holding = [sum(p for c, p in probs.items() if place in c) for place in range(len(intervals))]
    assert choices.marginals() == pytest.approx(holding)
    likeliest = choices.likeliest(0.01)
    assert {chosen for _, chosen in likeliest} >= {c for c, p in probs.items() if p > 0.0101}
    assert all(prob == pytest.approx(probs[chosen]) for prob, chosen in likeliest)


def test_hundreds_of_sure_values_do_not_overflow():
    choices = choices_of([(start, start + 1, 60.0) for start in range(400)])
    assert choices.likeliest(0.01)[0] == (pytest.approx(1), tuple(range(400)))
