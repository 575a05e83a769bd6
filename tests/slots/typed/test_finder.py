"""Typed values among other words."""

import pickle
from datetime import datetime

import pytest

from dialact.input.tokens import words_of
from dialact.slots.kinds import VALUE_TYPES
from dialact.slots.typed import TypedFinder

TUESDAY = datetime(2027, 1, 12, 9)


@pytest.fixture(scope="module")
def finder():
    return TypedFinder(VALUE_TYPES)


def found(finder, text, kind):
    words = words_of(text)
    matches = [match for match in finder.find(words) if match.type == kind]
    return {" ".join(words[m.start : m.end]): m.resolve(TUESDAY).value for m in matches}


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("number", "send fifty thousand now", ["fifty thousand"]),
        ("number", "a table at 7:30 for $5.50", []),
        ("number", "between one hundred and two hundred", ["one hundred", "two hundred"]),
        ("number", "at this point five people", ["five"]),
        ("money", "pay ten dollars fifty today", ["ten dollars fifty"]),
        ("money", "3 $20 bills", ["3", "$20"]),
        ("time", "at quarter to four please", ["quarter to four"]),
        ("time", "at 25:70 or seven seventy", []),
        ("date", "on the day after tomorrow", ["the day after tomorrow"]),
        ("date", "on Friday February 30th", []),
        ("date", "may I have the first available", []),
        ("date", "the first weekend of May", []),
        ("date", "May 5 and 2 people", ["may 5"]),
        ("date", "May 5 to 7 pm", ["may 5"]),
        ("duration", "for an hour and a half", ["an hour and a half"]),
        ("digits", "oh I see it is 12 34 at 7pm", ["12 34"]),
    ],
)
def test_no_match_is_a_fragment(finder, kind, text, expected):
    assert list(found(finder, text, kind)) == expected


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("number", "a table for two seven thirty", {"two": 2}),
        ("time", "a table for two seven thirty", {"seven thirty": "19:30"}),
        ("number", "for four twelve thirty", {"four": 4}),
        ("time", "at seven twenty people", {"seven": "19:00"}),
        ("time", "between nine and ten", {"nine": "09:00", "ten": "10:00"}),
        ("time", "from 9 to 5", {"9": "09:00", "5": "17:00"}),
        ("time", "from ten to four", {"ten": "10:00", "four": "16:00"}),
        ("number", "two twenty dollar notes", {"two": 2}),
        ("money", "two twenty dollar notes", {"twenty dollar": 20}),
        ("date", "on March 3 2000 dollars", {"march 3": "2027-03-03"}),
    ],
)
def test_an_ambiguous_run_gives_each_reading(finder, kind, text, expected):
    assert found(finder, text, kind).items() >= expected.items()


@pytest.mark.parametrize(
    ("kind", "text", "words", "value"),
    [
        ("time", "tomorrow morning at 7", "7", "07:00"),
        ("time", "9 tonight", "9", "21:00"),
        ("time", "from 8 to 10 pm", "8", "20:00"),
        ("time", "between 11 and 2 pm", "11", "11:00"),
        ("date", "from the 3rd to the 5th of May", "the 3rd", "2027-05-03"),
        ("date", "December 30 to the 2nd", "the 2nd", "2028-01-02"),
        ("date", "four nights from Monday", "monday", "2027-01-18"),
        ("date", "on 14.11", "14.11", "2027-11-14"),
        ("time", "at two five pm", "two five pm", "14:05"),
        ("time", "May twenty three pm", "three pm", "15:00"),
        ("date", "May twenty three pm", "may twenty", "2027-05-20"),
        ("digits", "last four six six oh two", "six six oh two", "6602"),
        ("digits", "614229 one more time", "614229", "614229"),
    ],
)
def test_nearby_words_settle_a_value(finder, kind, text, words, value):
    assert found(finder, text, kind)[words] == value


def key(finder, kind, text):
    (match,) = [match for match in finder.find(words_of(text)) if match.type == kind]
    return match.key


@pytest.mark.parametrize(
    ("kind", "spoken", "written", "rival"),
    [
        ("number", "twenty five hundred", "2,500", "2,005"),
        ("number", "fifteen", "15", "fifty"),
        ("money", "ten dollars fifty", "$10.50", "£10.50"),
        ("time", "half past seven", "7:30", "7:30 pm"),
        ("time", "quarter to one", "12:45", "1:45"),
        ("date", "the twenty first of April", "Apr 21", "Apr 21 2027"),
        ("date", "the day after tomorrow", "in 2 days", "tomorrow"),
        ("duration", "an hour and a half", "90 min", "19 min"),
        ("digits", "oh seven double three", "0733", "733"),
    ],
)
def test_forms_of_one_value_share_a_key(finder, kind, spoken, written, rival):
    assert key(finder, kind, spoken) == key(finder, kind, written) != key(finder, kind, rival)


def test_a_bare_number_has_four_types(finder):
    keys = {match.type: match.key for match in finder.find(("four",))}
    assert keys == {"number": "4", "money": "4", "digits": "4", "time": "04:00|16:00"}


def test_only_the_types_asked_for_are_found():
    matches = TypedFinder(["date"]).find(words_of("four people tomorrow at 7"))
    assert [(match.start, match.end, match.type) for match in matches] == [(2, 3, "date")]
    assert pickle.loads(pickle.dumps(matches)) == matches


def test_word_classes(finder):
    classes = {"four": "number", "12": "number", "third": "ordinal", "21st": "ordinal"}
    classes |= {"april": "month", "friday": "weekday", "euros": "currency", "hours": "unit"}
    classes |= {"7:30": "figures", "$5": "figures", "table": None, "a": None}
    assert {word: finder.word_class(word) for word in classes} == classes


@pytest.mark.parametrize("kind", VALUE_TYPES)
def test_a_type_ignores_the_context_rules_of_the_types_that_it_is_built_from(kind):
    words = words_of("two adults and a child at five for ten dollars on may third for an hour")
    assert {match.type for match in TypedFinder([kind]).find(words)} <= {kind}
