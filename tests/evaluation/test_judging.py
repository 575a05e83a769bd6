"""When a value counts as right."""

import pytest

from dialact.acts import Item
from dialact.input.intake import turn_of
from dialact.input.request import Request
from dialact.result import ModelId, Parse, Resolved, Result, ScoredItem
from dialact_training.data.dataset import Example, Span
from dialact_training.evaluation import Outcome, measure
from dialact_training.evaluation.judging import judge_items

TEXT = "Send Fifty dollars to N.Y.C."
AMOUNT, CITY = (5, 18), (22, 28)


def labelled(*values):
    """From (slot, extent, the value if it is given)."""
    spans = tuple(Span(slot, *extent, "pay", value) for slot, extent, value in values)
    items = tuple(Item("pay", s.slot, s.value or TEXT[s.start : s.end].lower()) for s in spans)
    return Example(turn_of(Request(TEXT)), "pay", items, "", spans)


def found(slot, value, text=None, resolved=None, act="pay"):
    meant = None if resolved is None else Resolved("any", resolved)
    return ScoredItem(act, slot, value, 0.9, text, resolved=meant)


@pytest.mark.parametrize(
    ("label", "item", "right"),
    [
        (("to", CITY, "New-York"), found("to", "new york"), True),
        (("to", CITY, None), found("to", "New York", "N.Y.C."), True),
        (("to", CITY, "nyc"), found("to", "Newark", "N.Y.C."), False),
        (("to", CITY, None), found("to", "New York", "to N.Y.C."), False),
        (("to", CITY, None), found("from", "nyc"), False),
        (("to", CITY, None), found("to", "nyc", act="deny"), False),
        (("to", CITY, None), found("to", None), False),
        (("to", CITY, "+"), found("to", "?"), False),
        (("sum", AMOUNT, "50"), found("sum", "fifty dollars", resolved=50.0), True),
        (("sum", AMOUNT, "-50"), found("sum", "fifty dollars", resolved=50), False),
        (("sum", AMOUNT, "lots"), found("sum", "fifty dollars", resolved=50), False),
        (("sum", AMOUNT, "050"), found("sum", "oh fifty", resolved="050"), True),
        (("sum", AMOUNT, "50"), found("sum", "oh fifty", resolved="050"), False),
    ],
)
def test_a_value_is_right_if_it_says_what_the_label_says(label, item, right):
    assert judge_items(labelled(label), [item]).exact == right


def test_slots_are_scored_by_name_and_spans_by_their_words():
    example = labelled(("sum", AMOUNT, "50"), ("to", CITY, None))
    readings = [
        (found("sum", "fifty dollars", "Fifty dollars", 50), found("to", "nyc", "N.Y.C.")),
        (found("sum", "fifty", "Fifty", 50), found("from", "nyc", "N.Y.C.")),
    ]
    parses, model = (Parse("", 0.9, ()),), ModelId("m", "1")
    results = [
        Result("pay", ("pay",), 0.9, True, 0.9, "accepted", None, "model", (), r, parses, "", model)
        for r in readings
    ]
    figures = measure([Outcome(example, result) for result in results])
    assert [(s.slot, s.values, s.precision, s.recall) for s in figures.slots] == [
        ("sum", 2, 1.0, 1.0),
        ("to", 2, 1.0, 0.5),
        ("from", 0, 0.0, None),
    ]
    assert (figures.items.f1, figures.spans.f1, figures.spans.exact.value) == (0.75, 0.5, 0.5)
    (mistake,) = figures.confident_mistakes
    assert (mistake.text, mistake.missed, mistake.extra) == (
        TEXT,
        "pay(to=n.y.c.)",
        "pay(from=nyc)",
    )
