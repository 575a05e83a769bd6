"""Settles what a reading's values mean together: a date with a time, and the ends of a range."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import pairwise

from msgspec.structs import replace

from dialact.result import Resolved, ResolvedRange
from dialact.slots.accounting.modifiers import modifiers_of
from dialact.slots.accounting.reading import Objection, Reading, Value
from dialact.slots.mentions import Slots
from dialact.slots.typed.meanings.days import Calendar, Day, Either
from dialact.slots.typed.meanings.ranges import Range, in_order
from dialact.slots.typed.ranges import range_words

_DAWN = "06:00"


def settle(reading: Reading, slots: Slots, now: datetime | None) -> list[Objection]:
    """Revise each value's `resolved`. Returns the objections to values that cannot be settled."""
    typed = [v for v in reading.values if v.match and type(v.resolved) is Resolved]
    days, times = ([v for v in typed if v.match and v.match.type == k] for k in ("date", "time"))
    for value in times:
        _place_in_day(value, reading, slots)
    found = list(_order_ranges(reading, slots, now)) if len(typed) > 1 else []
    if len(days) == len(times) == 1:
        _pass_midnight(days[0], times[0], reading, slots, now or datetime.now())
    for value in days:
        if slots.usage_of(value.slot).needs_year and _is_partial(value):
            found.append(Objection(f"{value.slot}: no year", value.slot, value.start, value.end))
    return found


def _is_partial(value: Value) -> bool:
    """A year or month alone is no more of a birth date than a day alone."""
    day = value.match and value.match.meaning
    day = day.first if isinstance(day, Either) else day
    return isinstance(day, Day) and (day.is_period or (isinstance(day, Calendar) and day.recurs))


def _place_in_day(time: Value, reading: Reading, slots: Slots) -> None:
    """In a turn about dinner, "eight" is in the evening."""
    resolved, words = time.resolved, reading.sentence.words
    if resolved and resolved.others:
        table = modifiers_of(slots.language).words
        early, late = (not each.isdisjoint(words) for each in (table.mornings, table.evenings))
        hour = int(str(resolved.value)[:2])
        if (late and not early and hour < 12) or (early and not late and 16 <= hour < 20):
            time.resolved = replace(resolved, value=resolved.others[0], others=(resolved.value,))


def _pass_midnight(day: Value, time: Value, reading: Reading, slots: Slots, now: datetime) -> None:
    """The small hours of a night belong to the next day: "tonight at 1 am"."""
    assert day.resolved and time.resolved
    clock, is_today = str(time.resolved.value), day.resolved.value == now.date().isoformat()
    said = reading.sentence.words[day.start : day.end + 1]
    at_night = not modifiers_of(slots.language).words.nights.isdisjoint(said)
    still_to_come = is_today and f"{now:%H:%M}" < clock
    if clock < _DAWN and (at_night or (is_today and clock == "00:00")) and not still_to_come:
        readings = (day.resolved.value, *day.resolved.others)
        if date.max.isoformat() not in readings:
            value, *others = (str(date.fromisoformat(str(d)) + timedelta(1)) for d in readings)
            day.resolved = Resolved("date", value, None, tuple(others))


def range_ends(reading: Reading, slots: Slots) -> Iterator[tuple[Value, Value]]:
    """Each two values that are a range, by the words between them or by their slots' examples."""
    words, by_type = reading.sentence.words, dict[str, list[Value]]()
    for value in reading.values:
        if value.match and value.resolved and not isinstance(value.resolved, ResolvedRange):
            by_type.setdefault(value.match.type, []).append(value)
    for kind, values in by_type.items():
        for first, last in pairwise(values) if kind not in ("digits", "pattern") else ():
            table = range_words(slots.language, kind)
            around = table.around(words, first.start, first.end)
            if first.slot in slots.usage_of(last.slot).closed_by:
                yield last, first
            elif last.slot in slots.usage_of(first.slot).closed_by or (
                first.slot != last.slot and around and 0 <= last.start - around[1] <= 1
            ):
                yield first, last


def _order_ranges(reading: Reading, slots: Slots, now: datetime | None) -> Iterator[Objection]:
    for first, last in range_ends(reading, slots):
        assert first.match and last.match
        conventions = slots.conventions[first.slot]
        ends = in_order(first.match.type, first.match.meaning, last.match.meaning, now, conventions)
        if ends is None:
            edges = min(first.start, last.start), max(first.end, last.end)
            yield Objection(f"{last.slot}: before {first.slot}", last.slot, *edges)
            continue
        for value, end in zip((first, last), ends, strict=True):
            if value.resolved and (end.value, end.unit) != (
                value.resolved.value,
                value.resolved.unit,
            ):
                value.resolved = end


def doubtful(reading: Reading, slots: Slots, now: datetime | None) -> Value | None:
    """A value to confirm: "3/4" if nothing settles its order, or a name that only sounds alike."""
    for value in reading.values:
        mention = reading.sentence.mentions.get((value.start, value.end))
        if mention and value.slot in mention.callers and not mention.exact:
            return value
        day = value.match and value.match.meaning
        day = day.first or day.last if isinstance(day, Range) else day
        found = (
            day.resolve("date", now, slots.conventions[value.slot])
            if isinstance(day, Either)
            else None
        )
        if found and found.others:
            return value
    return None
