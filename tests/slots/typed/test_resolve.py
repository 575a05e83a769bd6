"""Words alone, resolved."""

from datetime import datetime, timedelta, timezone

import pytest

from dialact.errors import DialactError
from dialact.result import Resolved
from dialact.slots.typed import resolve

TUESDAY = "2027-01-12T09:00"


def readings(text, kind, now=TUESDAY, **options):
    found = resolve(text, kind, now, **options)
    return found and " ".join(
        str(part) for part in (found.value, found.unit, *found.others) if part is not None
    )


CASES = {
    "number": {
        "twenty five hundred": "2500",
        "2,500": "2500",
        "1,20,000": "120000",
        "a hundred and five": "105",
        "two and a half million": "2500000",
        "a million and a half": "1500000",
        "a quarter of a million": "250000",
        "2 million 500 thousand": "2500000",
        "1.1k": "1100",
        "half a dozen": "6",
        "a couple": "2",
        "minus seven point five": "-7.5",
        "-5": "-5",
        "nought point oh five": "0.05",
        "one oh five": "105",
        "about four": "4",
        "٣٤": "34",
        "three million and a half": "3500000",
        "three quarter million": "750000",
        "200 thousands": "200000",
        "1 1/2": "1.5",
        "a few hundred": None,
        "a third of a million": None,
        "0733": None,
        "four tables": None,
        "9" * 5000: None,
        "": None,
    },
    "ordinal": {"the twenty first": "21", "102nd": "102", "hundredth": "100", "four": None},
    "money": {
        "fifty thousand dollars": "50000 USD",
        "ten dollars fifty": "10.5 USD",
        "five pounds and fifty pence": "5.5 GBP",
        "a dollar oh five": "1.05 USD",
        "$1,200": "1200 USD",
        "-$5": "-5 USD",
        "minus $5": "-5 USD",
        "$1.5 million": "1500000 USD",
        "$50 Canadian": "50 CAD",
        "1.200,50 €": "1200.5 EUR",
        "$50 CAD": "50 CAD",
        "CAD $50": "50 CAD",
        "A$50": "50 AUD",
        "HK $ 100": "100 HKD",
        "¥500 CNY": "500 CNY",
        "300 chinese yuan": "300 CNY",
        "€1.200": "1200 EUR 1.2",
        "$3 500": "3500 USD",
        "seventy seventy two dollars": "72 USD 7072",
        "forty fifty dollars": None,
        "$20-$40": None,
        "50p": "0.5 GBP",
        "a tenner": "10 GBP",
        "five grand": "5000",
        "fifty pesos": "50",
        "twelve ninety nine": "12.99 1299",
        "one fifty dollars": "150 USD 1.5",
    },
    "duration": {
        "half an hour": "PT30M",
        "an hour and a half": "PT90M",
        "1h30m": "PT90M",
        "three quarters of an hour": "PT45M",
        "120 minutes": "PT2H",
        "two hours thirty": "PT150M",
        "for three nights": "P3D",
        "a fortnight": "P14D",
        "2 weeks and 3 days": "P17D",
        "a day and a half": "P1DT12H",
        "1.5 years": "P18M",
        "one second": "PT1S",
        "1 1/2 hours": "PT90M",
        "two minutes thirty": "PT150S",
        "a few days": None,
        "three business days": None,
    },
    "time": {
        "quarter to four": "15:45 03:45",
        "quarter to one": "12:45 00:45",
        "at seven thirty": "19:30 07:30",
        "Half pass seven.": "19:30 07:30",
        "half nine": "09:30 21:30",
        "seven oh five in the morning": "07:05",
        "oh nine hundred hours": "09:00",
        "07:30": "07:30",
        "7:30p.m.": "19:30",
        "730 pm": "19:30",
        "12 am": "00:00",
        "two at night": "02:00",
        "ten to midnight": "23:50",
        "twenty to twelve in the morning": "11:40",
        "8 tonight": "20:00",
        "6-ish": "18:00 06:00",
        "an hour before 6:30pm": "17:30",
        "in half an hour": "09:30",
        "25:70": None,
        "24:30": None,
        "15 am": None,
    },
    "date": {
        "the twenty first of April": "2027-04-21",
        "Jan 3": "2028-01-03",
        "May 11,2018": "2018-05-11",
        "April first twenty thirty": "2030-04-01",
        "the 5th of May 85": "1985-05-05",
        "the fifth of the fourth": "2027-04-05",
        "twelve twenty five nineteen ninety": "1990-12-25",
        "the 3rd": "2027-02-03",
        "February 29th": "2028-02-29",
        "3/4": "2027-04-03 2027-03-04",
        "Thursday 3/4": "2027-03-04",
        "4/13/27": "2027-04-13",
        "the day after tomorrow": "2027-01-14",
        "on Friday": "2027-01-15",
        "Tuesday": "2027-01-19 2027-01-12",
        "next Friday": "2027-01-22 2027-01-15",
        "last Friday": "2027-01-08",
        "Friday next week": "2027-01-22",
        "Friday the 14th": "2027-01-14 2027-01-15",
        "a week from Friday": "2027-01-22",
        "Monday in two weeks": "2027-01-25",
        "Friday week": "2027-01-22",
        "a fortnight tomorrow": "2027-01-27",
        "three months ago": "2026-10-12",
        "the Friday before Christmas": "2027-12-24",
        "the first Monday in March": "2027-03-01",
        "the end of next month": "2027-02-28",
        "next week": "2027-01-18 2027-01-24",
        "last April": "2026-04-01 2026-04-30",
        "next January": "2028-01-01 2028-01-31",
        "coming Tuesday": "2027-01-19 2027-01-12",
        "24 of this month": "2027-01-24",
        "the last week of this month": "2027-01-25 2027-01-31",
        "two Fridays ago": "2027-01-01",
        "Monday 25": "2027-01-25",
        "three days after Easter": None,
        "early March": None,
        "February 30th": None,
        "Feb 29 2027": None,
        "the 30th of next month": None,
        "13/13/2027": None,
        "in 99999999 years": None,
    },
    "digits": {
        "oh seven double three": "0733",
        "twelve thirty four": "1234",
        "one eight hundred five five five": "1800555",
        "020 7946-0958": "02079460958",
        "٠٧٣٣": "0733",
        "oh": None,
    },
}


@pytest.mark.parametrize("kind", CASES)
def test_words_resolve_to_their_value_unit_and_other_readings(kind):
    assert {text: readings(text, kind) for text in CASES[kind]} == CASES[kind]


@pytest.mark.parametrize(
    ("language", "kind", "text", "expected"),
    [
        ("en-US", "date", "03/09/1966", "1966-03-09"),
        ("en-GB", "date", "03/09/1966", "1966-09-03"),
        ("en-US", "date", "25/12/1966", "1966-12-25"),
        ("de", "date", "3.9.1966", "1966-09-03"),
        ("en-CA", "money", "$5", "5 CAD"),
        ("en-AU", "money", "five bucks", "5 AUD"),
        ("en-AU", "money", "five US dollars", "5 USD"),
        ("en-IE", "money", "fifty cents", "0.5 EUR"),
        ("es-MX", "money", "$5", "5 MXN"),
    ],
)
def test_a_region_settles_the_order_of_a_date_and_the_currency(language, kind, text, expected):
    assert readings(text, kind, language=language) == expected


def test_a_date_in_the_past_tense_is_the_last_that_fits():
    expected = {
        "november second thirty eight": "1938-11-02",
        "march third oh five": "2005-03-03",
        "june twenty eighty two": "1982-06-20",
        "seven four eighty two": "1982-07-04",
        "oh seven oh four one nine eight two": "1982-07-04",
        "1/12/27": "2027-01-12",
        "1/13/27": "1927-01-13",
        "the 18th of December": "2026-12-18",
        "the 12th": "2027-01-12",
        "Sunday": "2027-01-10",
        "the weekend": "2027-01-09 2027-01-10",
        "next Christmas": "2027-12-25",
        "tomorrow": "2027-01-13",
    }
    found = {text: readings(text, "date", language="en-US", tense="past") for text in expected}
    assert found == expected


@pytest.mark.parametrize(
    ("kind", "text", "ends"),
    [
        ("time", "after three", ("15:00", None)),
        ("time", "no later than noon", (None, "12:00")),
        ("time", "between two and four", ("14:00", "16:00")),
        ("time", "from 9 to 8", ("09:00", "20:00")),
        ("time", "from 10 pm to 2 am", ("22:00", "02:00")),
        ("time", "9am-5pm", ("09:00", "17:00")),
        ("time", "5-6pm", ("17:00", "18:00")),
        ("time", "at three", ("15:00", "15:00")),
        ("time", "from 5 pm to 3 pm", None),
        ("date", "from January 5 to January 20", ("2028-01-05", "2028-01-20")),
        ("date", "from January 5 to January 20 2027", ("2027-01-05", "2027-01-20")),
        ("date", "Monday to Friday", ("2027-01-18", "2027-01-22")),
        ("date", "the 10th until the 20th", ("2027-02-10", "2027-02-20")),
        ("date", "next week", ("2027-01-18", "2027-01-24")),
        ("date", "from 2027-05-03 to 2027-04-01", None),
        ("money", "up to $40", (None, 40)),
        ("money", "$20-$40", (20, 40)),
        ("money", "between two and three hundred dollars", (200, 300)),
        ("number", "five or more", (5, None)),
        ("duration", "two to three hours", ("PT2H", "PT3H")),
    ],
)
def test_a_range_has_its_two_ends(kind, text, ends):
    found = resolve(text, kind, TUESDAY, ranges=True)
    assert (found and (found.from_, found.to)) == ends
    assert not found or found.value == next(end for end in ends if end is not None)


def test_a_value_has_its_type():
    assert resolve("$10.50", "money") == Resolved("money", 10.5, "USD", ())
    assert type(resolve("2.0", "number").value) is int


def test_dates_follow_the_offset_of_now():
    moment = datetime.fromisoformat("2027-01-12T23:30:00-05:00")
    assert readings("tomorrow", "date", moment) == "2027-01-13"
    assert readings("tomorrow", "date", moment.astimezone(timezone(timedelta(0)))) == "2027-01-14"


def test_now_defaults_to_the_clock():
    before, found, after = datetime.now(), resolve("today", "date"), datetime.now()
    assert found.value in (before.date().isoformat(), after.date().isoformat())


def test_a_month_on_from_the_31st_is_the_last_of_a_shorter_month():
    assert readings("in a month", "date", "2027-01-31") == "2027-02-28"


@pytest.mark.parametrize(
    ("language", "kind", "text", "expected"),
    [
        ("fr", "money", "dix euros cinquante", "10.5 EUR"),
        ("fr", "number", "1 200,50", "1200.5"),
        ("fr", "number", "2 millions", "2000000"),
        ("fr", "ordinal", "2ème", "2"),
        ("fr", "digits", "zéro six douze trente-quatre", "061234"),
        ("fr", "time", "à 19h30", "19:30"),
        ("fr", "number", "one", None),
        ("fr", "date", "5 may", None),
        ("de", "number", "1.200", "1200"),
        ("de", "number", "drei Komma eins zwei fünf", "3.125"),
        ("de", "ordinal", "dritte", "3"),
        ("de", "date", "14.01.2027", "2027-01-14"),
        ("es", "number", "1,200", "1.2 1200"),
        ("en-GB", "number", "four", "4"),
        ("da", "number", "enogtyve", "21"),
        ("it", "number", "ventitré", "23"),
        ("pt", "money", "R$ 5,50", "5.5 BRL"),
        ("und", "money", "500円", "500 JPY"),
        ("und", "number", "1.200", "1200 1.2"),
        ("und", "ordinal", "second", None),
    ],
)
def test_other_languages(language, kind, text, expected):
    assert readings(text, kind, language=language) == expected


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("four", "integer"), "'integer' is not a type.*number"),
        (("today", "date", "noon"), "now must be.*'noon'"),
        (("today", "date", 5), "now must be"),
        ((4, "number"), "text must be a string"),
    ],
)
def test_a_mistake_in_the_call_is_named(arguments, cause):
    with pytest.raises(DialactError, match=cause):
        resolve(*arguments)
