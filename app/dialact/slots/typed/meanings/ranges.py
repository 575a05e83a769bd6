"""Ranges: two values of one type that are read in each other's light, or one and an open end."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from dialact.result import Resolved, ResolvedRange
from dialact.slots.typed.conventions import Conventions
from dialact.slots.typed.match import Meaning
from dialact.slots.typed.meanings.amounts import Amount
from dialact.slots.typed.meanings.days import Calendar, Day
from dialact.slots.typed.meanings.durations import DAY, Duration, length
from dialact.slots.typed.meanings.times import Clock, before

Ends = tuple[Resolved, Resolved]
_MINUTES_IN_A_DAY = 1440
_LONGEST_NIGHT = 16 * 60  # minutes; a longer range past midnight was said backwards


def _days_in_order(first: Day, last: Day, now: datetime, conventions: Conventions) -> Ends | None:
    """An end that fits many days takes the one nearest to the other end."""
    starts, ends = first.days(now, conventions), last.days(now, conventions)
    if not starts or not ends:
        return None
    shares_year = isinstance(first, Calendar) and isinstance(last, Calendar) and first.month
    if last.recurs:
        ends = last.days(now + (starts[0] - now.date()), replace(conventions, past=False))
    elif first.recurs and (shares_year or starts[0] > ends[0]):
        starts = first.days(now + (ends[0] - now.date()), replace(conventions, past=True))
    if not starts or not ends or starts[0] > (end := ends[-1 if last.is_period else 0]):
        return None
    return Resolved("date", starts[0].isoformat()), Resolved("date", end.isoformat())


def _times_in_order(first: Clock, last: Clock, conventions: Conventions) -> Ends | None:
    start = (before(first, last) or first).likeliest_first(conventions)[0]
    wait = min((end - start - 1) % _MINUTES_IN_A_DAY + 1 for end in last.readings())
    if start + wait > _MINUTES_IN_A_DAY and wait > _LONGEST_NIGHT:
        return None
    times = (divmod(minutes % _MINUTES_IN_A_DAY, 60) for minutes in (start, start + wait))
    opening, closing = (Resolved("time", f"{hour:02}:{minute:02}") for hour, minute in times)
    return opening, closing


def _amounts_in_order(kind: str, first: Amount, last: Amount) -> Ends | None:
    """In "two to three hundred dollars", the first end shares the scale and the currency."""
    if first.unit and last.unit and first.unit != last.unit:
        return None
    low, others, unit = first.value, first.others, first.unit or last.unit
    scale = next((scale for scale in (10**6, 10**3, 100) if last.value % scale == 0), 1)
    if scale > 1 and 1 < low < last.value / scale <= 2 * low:
        low, others = low * scale, (low,)
    if low > last.value:
        return None
    return Resolved(kind, low, unit, others), Resolved(kind, last.value, unit, last.others)


def _durations_in_order(first: Meaning, last: Duration) -> Ends | None:
    """The first end may be a bare number, as in "two to three hours"."""
    start = length(last.last_unit, first) if isinstance(first, Amount) else first
    if not isinstance(start, Duration):
        return None
    low, high = ((30 * each.months + each.days) * DAY + each.seconds for each in (start, last))
    return (
        (Resolved("duration", start.key), Resolved("duration", last.key)) if low <= high else None
    )


def in_order(
    kind: str, first: Meaning, last: Meaning, now: datetime | None, conventions: Conventions
) -> Ends | None:
    """The two ends of a range, or None if it can only run backwards."""
    if isinstance(first, Day) and isinstance(last, Day):
        try:
            return _days_in_order(first, last, now or datetime.now(), conventions)
        except OverflowError:  # past the year 9999
            return None
    if isinstance(first, Clock) and isinstance(last, Clock):
        return _times_in_order(first, last, conventions)
    if isinstance(last, Duration):
        return _durations_in_order(first, last)
    if isinstance(first, Amount) and isinstance(last, Amount):
        return _amounts_in_order(kind, first, last)
    start, end = first.resolve(kind, now, conventions), last.resolve(kind, now, conventions)
    return (start, end) if start and end else None


class Range(Struct, frozen=True, gc=False):
    """An open end is None. A single value is both ends."""

    first: Meaning | None
    last: Meaning | None

    @property
    def key(self) -> str:
        return "..".join(end.key if end else "" for end in (self.first, self.last))

    def resolve(self, kind: str, now: datetime | None, conventions: Conventions) -> Resolved | None:
        first, last = self.first, self.last
        if first and last and first is not last:
            if (ends := in_order(kind, first, last, now, conventions)) is None:
                return None
            start, end = ends
            return ResolvedRange(
                kind, start.value, start.unit, start.others, start.value, end.value
            )
        only = first or last
        if only is None or (found := only.resolve(kind, now, conventions)) is None:
            return None
        low, high, others = found.value, found.value, found.others
        if isinstance(only, Day) and only.is_period and others:
            high, others = others[0], ()
        value = low if first else high
        return ResolvedRange(
            kind, value, found.unit, others, low if first else None, high if last else None
        )
