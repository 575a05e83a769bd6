"""Values that num2words spells out, or that Python writes, resolve to themselves."""

import re
from datetime import date, datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words

from dialact.input.tokens import words_of
from dialact.slots.kinds import VALUE_TYPES
from dialact.slots.typed import TypedFinder, resolve
from dialact.slots.typed.conventions import Conventions
from dialact.slots.typed.language import TABLES
from dialact.slots.typed.ranges import find_ranges

FINDERS = [TypedFinder(VALUE_TYPES, language) for language in ("en", "fr", "und")]
GRAMMAR_WORDS = sorted(set(re.findall(r"[a-z]+", (TABLES / "en.toml").read_text("utf-8"))))
FIGURES = [
    "0",
    "00",
    "5",
    "12",
    "31",
    "0th",
    "3rd",
    "99th",
    "2027",
    "3/4",
    "0/0",
    "7:30",
    "$5",
    "-",
    "1.5",
    "3-5",
]


@given(st.integers(-(10**12), 10**12) | st.integers(0, 3000))
def test_whole_numbers(number):
    for text in (num2words(number), str(number), f"{number:,}"):
        assert resolve(text, "number").value == number


@given(st.integers(1, 10**6), st.integers(1, 3))
def test_decimals(digits, places):
    number = digits / 10**places
    for text in (num2words(number), f"{number:,}"):
        assert resolve(text, "number").value == number


@given(st.integers(1, 10**5))
def test_ordinals(number):
    for form in ("ordinal", "ordinal_num"):
        assert resolve(num2words(number, to=form), "ordinal").value == number


@given(st.integers(0, 99_999), st.sampled_from(["de", "es", "fr", "nl", "pt"]))
def test_numbers_in_other_languages(number, language):
    grouped = f"{number:,}".replace(",", ".")
    assert resolve(f"{grouped},5", "number", language=language).value == number + 0.5
    assert resolve(num2words(number, lang=language), "number", language=language).value == number


@given(st.integers(1, 10**8), st.sampled_from([("USD", "$"), ("GBP", "£"), ("EUR", "€")]))
def test_amounts(cents, currency):
    code, sign = currency
    for text in (num2words(cents, to="currency", currency=code), f"{sign}{cents / 100:,.2f}"):
        found = resolve(text, "money")
        assert (found.value, found.unit) == (cents / 100, code)


@given(st.times())
def test_times(time):
    hour, minute, half = num2words(time.hour % 12 or 12), time.minute, f"{time:%p}"
    spoken = f"{hour} {'oh' * (minute < 10)} {num2words(minute)}" if minute else hour
    for text in (f"{time:%H:%M}", f"{time:%I:%M %p}", f"{spoken} {half}"):
        assert resolve(text, "time").value == f"{time:%H:%M}"
    coming = num2words((time.hour + 1) % 12 or 12)
    for text in (spoken, f"{num2words(60 - minute)} minutes to {coming}" if minute else hour):
        found = resolve(text, "time")
        assert f"{time:%H:%M}" in (found.value, *found.others)


@given(st.dates(date(1901, 1, 1), date(2099, 12, 31)))
def test_dates(day):
    nth, year = num2words(day.day, to="ordinal"), num2words(day.year, to="year")
    spoken = (f"the {nth} of {day:%B} {year}", f"{day:%A %B} {nth} {num2words(day.year)}")
    for text in (*spoken, day.isoformat(), f"{day:%d/%m/%Y}", f"{day:%a, %d %b %Y}"):
        assert resolve(text, "date").value == day.isoformat()
    american = resolve(f"{day:%m/%d/%Y}", "date")
    assert day.isoformat() in (american.value, *american.others)


@given(st.dates(date(1901, 1, 1), date(2099, 12, 31)), st.integers(0, 36_000))
def test_a_birth_date_with_a_short_year_is_never_in_the_future(today, age):
    born = today - timedelta(age)
    options = {"now": datetime.combine(today, datetime.min.time()), "tense": "past"}
    if born.strftime("%m%d") != "0229":  # whether it exists depends on the century
        found = resolve(f"{born:%m/%d/%y}", "date", language="en-US", **options)
        assert found.value == born.isoformat()


DAYS = st.dates(date(2025, 1, 1), date(2029, 12, 31)).flatmap(
    lambda day: st.sampled_from([f"{day:%A}", f"{day:%B} {day.day}", day.isoformat()])
)


@given(DAYS, DAYS, st.sampled_from(["past", "future"]))
def test_a_range_of_days_never_runs_backwards(first, last, tense):
    found = resolve(f"from {first} to {last}", "date", "2027-01-12", tense=tense, ranges=True)
    if found is None:
        assert first > last and first[0] == last[0] == "2"
    else:
        assert found.from_ <= found.to


@given(st.text("0123456789", min_size=1, max_size=20))
def test_digits(digits):
    for text in (digits, " ".join(digits), " ".join(num2words(int(d)) for d in digits)):
        assert resolve(text, "digits").value == digits


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(GRAMMAR_WORDS) | st.sampled_from(FIGURES) | st.text(max_size=4)),
    st.datetimes() | st.sampled_from([datetime.min, datetime.max]),
)
def test_any_words_give_matches_in_bounds_that_resolve_without_error(texts, now):
    words = words_of(" ".join(texts))
    for finder in FINDERS:
        for match in finder.find(words):
            assert 0 <= match.start < match.end <= len(words)
            resolved = match.resolve(now)
            assert resolved is None or resolved.value not in resolved.others
    asked = FINDERS[0].find(words, frozenset(["date", "past_date", "duration", "digits"]))
    for kind in ("date", "time", "money", "duration"):
        for match in (*asked, *find_ranges(words, asked, kind, FINDERS[0], "en")):
            assert 0 <= match.start < match.end <= len(words)
            match.resolve(now, Conventions(past=True, unit="day"))
