"""Users' patterns."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from num2words import num2words

from dialact.input.tokens import extents_of, words_of
from dialact.slots.typed import PatternFinder

ORDER = r"[a-z]{2}[0-9]{4}"
ADDRESS = r"[\w.+-]+@[\w-]+\.[\w.]+"


def values(pattern, text, language="en"):
    return [
        match.resolve().value for match in PatternFinder(pattern, language).find(words_of(text))
    ]


@pytest.mark.parametrize(
    "text",
    [
        "A B one two three four",
        "it's ab 1234 thanks",
        "AB-1234",
        "it is a AB1234 I think",
        "AB1234 two days ago",
        "a b twelve thirty four",
        "alpha bravo dash 12 34",
        "a as in apple b for Bob 1 2 3 4",
    ],
)
def test_each_form_of_a_code_has_one_key(text):
    assert [match.key for match in PatternFinder(ORDER).find(words_of(text))] == ["ab1234"]


@pytest.mark.parametrize(
    "text", ["ab12345", "a b c 1 2 3 4", "ab 1234 5", "x ab 1234", "AB-1234-X", "my order is 1234"]
)
def test_a_part_of_a_longer_code_is_no_match(text):
    assert values(ORDER, text) == []


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (ORDER, "ab1234 and c d double five oh eight", ["ab1234", "cd5508"]),
        (r"\b\d{3}-\d{4}\b", "five five five one two one two", ["555-1212"]),
        (r"(\d{4}-){2}\d{4}", "1111 2222 3333", ["1111-2222-3333"]),
        (r"^cb\d \d[a-z]{2}\Z", "c b two one t n", ["cb2 1tn"]),
        (r"[A-Z]{3}-\d+", "abc 12", ["ABC-12"]),
        (r"\(\d{3}\) \d{3}-\d{4}", "555 123 4567", ["(555) 123-4567"]),
        (r"#\d{4}", "order #1234", ["#1234"]),
        (r"\+\d{12}", "+44 7946 095812", ["+447946095812"]),
        (r"\d{5}", "one two three four five six", []),
        (r"\d{3}", "one o five", ["105"]),
        (ADDRESS, "it's ann dot lee at example dot com please", ["ann.lee@example.com"]),
        (ADDRESS, "contact ann@example.com today", ["ann@example.com"]),
    ],
)
def test_a_value_takes_the_form_of_its_pattern(pattern, text, expected):
    assert values(pattern, text) == expected


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"\d+%", "take 15% off, or 20 dollars", ["15%"]),
        (r"\d+%", "fifteen percent off", ["15%"]),
        (r"v\d+\.\d+", "install v1.23.", ["v1.23"]),
        (r"v\d+\.\d+", "install v123", []),
        (r"@\w+", "write to @zoe_9 and Lee", ["@zoe_9"]),
    ],
)
def test_marks_that_words_lack_are_read_from_the_text(pattern, text, expected):
    finder = PatternFinder(pattern)
    matches = finder.with_written(finder.find(words_of(text)), text, extents_of(text))
    assert [match.resolve().value for match in matches] == expected


def test_a_pattern_with_spaces_is_also_offered_without_the_words_around_it():
    spaced = r"([a-z0-9]\s?){5,12}"
    assert values(spaced, "my id is AB123") == ["ab123"]
    assert "ab123" in values(spaced, "track AB 123 today")


def test_number_words_are_read_in_the_models_language():
    assert values(ORDER, "a b douze trente-quatre", "fr") == ["ab1234"]
    assert values(ORDER, "a b one two three four", "fr") == []


@given(st.from_regex(ORDER, fullmatch=True))
def test_any_code_is_heard_when_it_is_spelled_out(code):
    spoken = " ".join(num2words(int(part)) if part.isdecimal() else part for part in code)
    assert values(ORDER, f"the code is {spoken} thanks") == [code]


def test_a_pattern_that_would_backtrack_for_ever_ends():
    assert values(r"(a+)+b", "a" * 70 + " " + "a " * 400) == []


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("(", "missing \\)"),
        (r"(?<=a)b", "look-behind"),
        (r"(a)\1", "back-references"),
        (r"\pL{900}", "too large"),
        ("", "characters"),
    ],
)
def test_a_pattern_that_cannot_be_used_is_refused_with_its_cause(pattern, cause):
    with pytest.raises(ValueError, match=cause):
        PatternFinder(pattern)
