"""Builds days from the parts of a date, and refuses those that do not exist."""

from calendar import monthrange
from datetime import MAXYEAR
from typing import Any

from msgspec.structs import replace

from dialact.slots.typed.meanings.days import (
    Beside,
    Calendar,
    Day,
    Either,
    Period,
    Shifted,
    Weekday,
)
from dialact.slots.typed.meanings.durations import Duration
from dialact.slots.typed.meanings.nothing import NOTHING, Nothing

_LEAP_YEAR = 2000


def _checked(date: Calendar) -> Calendar | Nothing:
    month = 1 if date.month is None else date.month
    if not 1 <= month <= 12 or (date.nth or date.week or 0) > 5:
        return NOTHING
    year = date.year or _LEAP_YEAR + (date.short_year or 0)
    fits = date.day <= 28 or date.day <= monthrange(year, month)[1]
    return date if fits else NOTHING


def calendar(**parts: Any) -> Calendar | Nothing:
    return NOTHING if parts.get("day") == 0 else _checked(Calendar(**parts))


def amended(date: Calendar | Either, **parts: Any) -> Day | Nothing | None:
    """`date` with more of its parts, unless it has them."""
    first = date.first if isinstance(date, Either) else date
    if any(getattr(first, name) is not None for name in parts):
        return None
    if first.has_year and "weekday" not in parts:
        return None
    if isinstance(date, Either):
        return Either(replace(date.first, **parts), replace(date.second, **parts))
    return _checked(replace(date, **parts))


def stepped(date: Calendar | Either, step: int) -> Day | None:
    """As in "last April" or "next Christmas"."""
    return replace(date, step=step) if isinstance(date, Calendar) and date.month else None


def year_of(first: int, last: int, latest: int = MAXYEAR) -> int | None:
    """As in "nineteen eighty two"."""
    year = first * 100 + last
    return year if year <= latest else None


def figures(figures: tuple[str, ...]) -> Day | Nothing:
    """From "2027-01-14", "14/1/27", "1/14" or "1/2027"."""
    first, second, *rest = map(int, figures)
    if len(figures[0]) > 2:
        return calendar(year=first, month=second, day=rest[0]) if first >= 1000 else NOTHING
    if len(figures[1]) > 2:
        return calendar(year=second, month=first) if second >= 1000 else NOTHING
    if not rest:
        return either_order(first, second)
    if len(figures[2]) == 2:
        return either_order(first, second, short_year=rest[0])
    return either_order(first, second, year=rest[0]) if rest[0] >= 1000 else NOTHING


def date_of_digits(digits: str) -> Day | None:
    """From "070482", "07041982" or "19820704", which are dates only if one was asked for."""
    cuts = [(digits[:2], digits[2:4], digits[4:])] if len(digits) == 6 else []
    if len(digits) == 8:
        cuts = [(digits[:2], digits[2:4], digits[4:]), (digits[:4], digits[4:6], digits[6:])]
        cuts = [cut for cut in cuts if max(cut, key=len)[:2] in ("19", "20")]
    return next((day for day in map(figures, cuts) if isinstance(day, Day)), None)


def either_order(first: int, second: int, **year: int) -> Day | Nothing:
    day_first = calendar(day=first, month=second, **year)
    month_first = calendar(day=second, month=first, **year)
    if isinstance(day_first, Nothing) or day_first == month_first:
        return month_first
    return day_first if isinstance(month_first, Nothing) else Either(day_first, month_first)


def same_month(day: int, date: Calendar | Either, sign: int) -> Day | Nothing | None:
    """One end of a range, from the other: "the 3rd to the 5th of May", "May 30th to the 2nd"."""
    if isinstance(date, Either) or date.month is None or date.day <= 0 or not 0 < day <= 31:
        return None
    if (day - date.day) * sign > 0:
        return _checked(replace(date, day=day, weekday=None))
    years, month = divmod(date.month - 1 + sign, 12)
    return calendar(day=day, month=month + 1, year=date.year and date.year + years)


def holiday(holiday: int) -> Day:
    """From its month and day in four digits, as 1225."""
    return Calendar(holiday % 100, holiday // 100)


def days_on(days: int, origin: Day | None = None) -> Day | None:
    return shifted(Duration(0, days, 0, "day"), 1, origin)


def shifted(duration: Duration, sign: int = 1, origin: Day | None = None) -> Day | None:
    months, days, seconds = sign * duration.months, sign * duration.days, sign * duration.seconds
    if origin is not None and seconds:
        return None
    if isinstance(origin, Shifted) and not (months and origin.whole_days):
        return replace(origin, months=origin.months + months, whole_days=origin.whole_days + days)
    return Shifted(months, days, seconds, origin)


def weeks_on(origin: Day, weeks: int, less: int = 0) -> Day | None:
    """As in "Friday week", or "three Fridays from now", which is two weeks after the first."""
    return days_on(7 * (weeks - less), origin)


def weekdays_ago(weekday: int, weeks: int) -> Day | None:
    """As in "two Fridays ago", which is a week before the last."""
    return days_on(7 * (1 - weeks), Beside(Weekday(weekday, -1), Shifted(), 0))


def weekday(weekday: int, step: int | None = None, week: int | None = None) -> Day:
    return Weekday(weekday, step) if week is None else Weekday(weekday, week, of_week=True)


def weekday_in_week(weekday: int, duration: Duration, sign: int) -> Day:
    """As in "Monday in two weeks"."""
    return Weekday(weekday, sign * (duration.days // 7), of_week=True)


def weekday_beside(weekday: int, origin: Day, sign: int) -> Day:
    """As in "the Friday before Christmas"."""
    return Beside(Weekday(weekday, min(sign, 0)), origin, max(sign, 0))


def period(unit: str, step: int | None = None, year: int | None = None) -> Day:
    return Period(unit, step, year)


BUILDERS = (
    *(calendar, amended, stepped, year_of, figures, either_order, same_month, holiday),
    *(days_on, shifted, weeks_on, weekdays_ago, weekday, weekday_in_week, weekday_beside, period),
)
