"""Typed values in the shapes of Duckling, which a Rasa project may ask for in its pipeline."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from dialact.input.tokens import ADDRESS, CURRENCY, Words, extents_of, words_of
from dialact.rasa_settings import RasaSettings
from dialact.result import Resolved, ResolvedRange
from dialact.slots.kinds import VALUE_TYPES
from dialact.slots.typed import TypedFinder, TypedMatch
from dialact.slots.typed.conventions import Conventions
from dialact.slots.typed.language import load_language
from dialact.slots.typed.ranges import find_ranges

Value = dict[str, Any]  # what Duckling gives as a match's `value`

_CURRENCIES = {"USD": "$", "GBP": "£", None: "unknown"}  # the others go by their ISO codes
_PHONE_DIGITS = range(7, 16)
_DAY = 86_400
# Each unit by its letter in ISO 8601, with the seconds that Duckling gives it.
_DATE_UNITS = {"Y": ("year", 365 * _DAY), "M": ("month", 30 * _DAY), "D": ("day", _DAY)}
_TIME_UNITS = {"H": ("hour", 3600), "M": ("minute", 60), "S": ("second", 1)}
_DURATION_PART = re.compile(r"(\d+)([A-Z])")
_RANGE_IN_A_WORD = {  # "5-6pm" and "$10-20", but not "5-6"
    "time": re.compile(r"[\d:.]+-\d+(?::\d\d(?:[ap]m)?|[ap]m)"),
    "money": re.compile(rf"{CURRENCY}[\d.,]+-.+"),
}
_LONGEST_LINK = 2  # words between a day and its time, as "at about"


class Match(NamedTuple):
    dimension: str
    start: int
    end: int
    value: Value


class _Found(NamedTuple):
    start: int  # in words
    end: int
    resolved: Resolved

    @property
    def ends(self) -> tuple[Any, Any]:
        """A single value is both ends, and an open end is None."""
        if isinstance(found := self.resolved, ResolvedRange):
            return found.from_, found.to
        return found.value, found.value


@cache
def _finder(locale: str) -> TypedFinder:
    return TypedFinder(VALUE_TYPES, locale)


def find_dimensions(text: str, settings: RasaSettings, now: datetime | None = None) -> list[Match]:
    """The matches in order, by code points. As in Duckling, none lies within a longer one."""
    zone = ZoneInfo(settings.timezone) if settings.timezone else None
    words, extents = words_of(text), extents_of(text)
    reader = _Reader(words, settings.locale, (now or datetime.now(zone)).astimezone(zone), zone)
    matches = []
    with suppress(
        OverflowError, ValueError
    ):  # a day at the very edge of the calendar, as in the year 9999
        for dimension, start, end, value in reader.matches():
            matches.append(Match(dimension, extents[start][0], extents[end - 1][1], value))
    matches += [Match("email", *m.span(), _single(m[0])) for m in ADDRESS.finditer(text)]
    wanted = (match for match in matches if match.dimension in settings.dimensions)
    longest: list[Match] = []
    for match in sorted(wanted, key=lambda each: (each.start, -each.end)):
        if not longest or match.end > longest[-1].end or match[1:3] == longest[-1][1:3]:
            longest.append(match)
    return longest


def _single(value: object, **more: object) -> Value:
    return {"type": "value", "value": value, **more}


def _interval(first: Value | None, last: Value | None) -> Value:
    ends = {"from": first, "to": last}
    return {"type": "interval"} | {name: end for name, end in ends.items() if end}


class _Reader:
    """Reads one sentence. Its matches count words."""

    def __init__(self, words: Words, locale: str, now: datetime, zone: tzinfo | None) -> None:
        self._words, self._locale, self._now, self._zone = words, locale, now, zone
        self._language = load_language(locale)
        self._typed = _finder(locale).find(words)
        self._numbers = {(m.start, m.end) for m in self._typed if m.type in ("number", "ordinal")}

    def matches(self) -> Iterator[Match]:
        for kind in ("number", "ordinal"):
            for start, end, resolved in self._found(kind):
                yield Match(kind, start, end, _single(resolved.value))
        for start, end, resolved in self._found("digits"):
            if len(str(resolved.value)) in _PHONE_DIGITS:
                yield Match("phone-number", start, end, _single(resolved.value))
        for start, end, resolved in self._found("duration"):
            yield Match("duration", start, end, _duration(str(resolved.value)))
        for found in self._found("money", ranges=True):
            yield Match("amount-of-money", found.start, found.end, _money(found))
        yield from self._moments()

    def _found(self, kind: str, *, ranges: bool = False) -> list[_Found]:
        matches = self._ranges(kind) if ranges else [m for m in self._typed if m.type == kind]
        conventions = Conventions(month_first=self._language.month_first)
        found = ((match, match.resolve(self._now, conventions)) for match in matches)
        return [_Found(match.start, match.end, resolved) for match, resolved in found if resolved]

    def _ranges(self, kind: str) -> list[TypedMatch]:
        """A slot may take a bare "5" for money or a time, but Duckling needs "$5" or "at 5"."""
        marked = {m.start for m in self._typed if m.type == kind and self._is_marked(m)}
        if sign := _RANGE_IN_A_WORD.get(kind):
            marked.update(place for place, word in enumerate(self._words) if sign.fullmatch(word))
        ranges = find_ranges(self._words, self._typed, kind, _finder(self._locale), self._locale)
        return [match for match in ranges if not marked.isdisjoint(range(match.start, match.end))]

    def _is_marked(self, match: TypedMatch) -> bool:
        if match.type == "time" and self._lead_of(match.start) < match.start:
            return True
        is_date = match.type == "date" and "/" in self._words[match.start]
        return is_date or (match.start, match.end) not in self._numbers

    def _lead_of(self, start: int) -> int:
        """Where a time starts, with any word such as "at" before it."""
        return (
            start - 1 if start and self._words[start - 1] in self._language.clock_leads else start
        )

    def _moments(self) -> Iterator[Match]:
        """Duckling's `time` is a day, a time of day, or both together."""
        days = self._found("date", ranges=True)
        day_at = {place: day for day in days for place in range(day.start, day.end)}
        joined = set()  # the starts of the days that have a time
        for clock in self._found("time", ranges=True):
            around = range(clock.start - _LONGEST_LINK - 1, clock.end + _LONGEST_LINK + 1)
            near = (day for day in map(day_at.get, around) if day and day.start not in joined)
            day = next((day for day in near if self._is_beside(day, clock)), None)
            start, end = self._lead_of(clock.start), clock.end
            if day:
                joined.add(day.start)
                start, end = min(start, day.start), max(end, day.end)
            yield Match("time", start, end, _with_values(self._time(clock, day)))
        for day in days:
            if day.start not in joined:
                yield Match("time", day.start, day.end, _with_values(self._days(day)))

    def _is_beside(self, day: _Found, clock: _Found) -> bool:
        link = self._words[min(day.end, clock.end) : max(day.start, clock.start)]
        is_one_day = day.ends[0] == day.ends[1]
        return is_one_day and self._language.fillers.issuperset(link)

    def _instant(self, moment: datetime, grain: str) -> Value:
        local = moment.replace(tzinfo=self._zone) if self._zone else moment.astimezone()
        return {"value": local.isoformat(timespec="milliseconds"), "grain": grain}

    def _days(self, found: _Found) -> Value:
        first, last = (end and datetime.fromisoformat(end) for end in found.ends)
        if first and last:
            last += timedelta(1)  # an interval does not include its end
            if grain := _grain(first, last):
                return {"type": "value"} | self._instant(first, grain)
        return _interval(*(self._instant(end, "day") if end else None for end in (first, last)))

    def _time(self, clock: _Found, day: _Found | None) -> Value:
        first, last = (end and time.fromisoformat(end) for end in clock.ends)
        grain = "minute" if any(end and end.minute for end in (first, last)) else "hour"
        step = timedelta(minutes=1 if grain == "minute" else 60)
        if day:
            start = datetime.combine(date.fromisoformat(day.ends[0]), first or last)
        else:  # the next time that the clock shows it, in either half of the day if none is said
            rivals = clock.resolved.others if first == last else ()
            readings = [first or last, *(time.fromisoformat(str(each)) for each in rivals)]
            now = self._now.replace(tzinfo=None)
            todays = (datetime.combine(now.date(), reading) for reading in readings)
            start = min(each + timedelta(each + step <= now) for each in todays)
        instant = self._instant(start, grain)
        if first == last:
            return {"type": "value"} | instant
        if not (first and last):
            return _interval(instant, None) if first else _interval(None, instant)
        end = datetime.combine(start.date() + timedelta(last < first), last) + step
        return _interval(instant, self._instant(end, grain))


def _with_values(value: Value) -> Value:
    """Duckling also lists a time's next occurrences, of which this is the first."""
    return value | {"values": [value]}


def _grain(start: datetime, end: datetime) -> str | None:
    """The unit of the calendar that runs from `start` up to `end`, if there is one."""
    days = (end - start).days
    if start.day == end.day == 1:
        return (
            "month" if days <= 31 else "year" if start.month == 1 and days in (365, 366) else None
        )
    return "day" if days == 1 else "week" if days == 7 and start.weekday() == 0 else None


def _money(found: _Found) -> Value:
    unit = _CURRENCIES.get(found.resolved.unit, found.resolved.unit)
    first, last = (None if end is None else {"value": end, "unit": unit} for end in found.ends)
    return {"type": "value"} | first if first and first == last else _interval(first, last)


def _duration(written: str) -> Value:
    """From ISO 8601. Duckling counts a duration in the smallest of its units."""
    days, _, hours = written.partition("T")
    parts = [
        (int(count), *units[letter])
        for half, units in ((days, _DATE_UNITS), (hours, _TIME_UNITS))
        for count, letter in _DURATION_PART.findall(half)
    ]
    seconds = sum(count * length for count, _, length in parts)
    _, unit, length = parts[-1]
    count = seconds // length
    normalized = {"value": seconds, "unit": "second"}
    return _single(count, **{unit: count}, unit=unit, normalized=normalized)
