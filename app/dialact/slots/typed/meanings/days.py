"""The ways to name a day, and the days that each can mean, the likeliest first."""

from calendar import monthrange
from datetime import MAXYEAR, MINYEAR, date, datetime, timedelta

from msgspec import Struct

from dialact.result import Resolved

WHOLE, LAST = 0, -1  # a `day` for the month as a whole, and a `day` or `nth` for its last
_WEEK = timedelta(7)
_LONGEST_WAIT = 9  # years, from one 29th of February to the next


def _month_at(months: int) -> tuple[int, int]:
    """The year and month that are `months` after the start of the year 0."""
    year, month = divmod(months, 12)
    if not MINYEAR <= year <= MAXYEAR:
        raise OverflowError(year)
    return year, month + 1


def _months_of(day: date) -> int:
    return day.year * 12 + day.month - 1


class Day(Struct, frozen=True, gc=False):
    @property
    def key(self) -> str:
        raise NotImplementedError

    def days(self, now: datetime) -> list[date]:
        raise NotImplementedError

    def resolve(self, kind: str, now: datetime | None) -> Resolved | None:
        days = [day.isoformat() for day in dict.fromkeys(self.days(now or datetime.now()))]
        return Resolved(kind, days[0], None, tuple(days[1:])) if days else None


class Shifted(Day, frozen=True):
    """A while after `origin`, or after now. A month on from the 31st is the month's last day."""

    months: int = 0
    whole_days: int = 0
    seconds: int = 0
    origin: Day | None = None

    @property
    def key(self) -> str:
        origin = self.origin.key if self.origin else "today"
        parts = ((self.months, "m"), (self.whole_days, "d"), (self.seconds, "s"))
        return origin + "".join([f"{count:+}{unit}" for count, unit in parts if count])

    def days(self, now: datetime) -> list[date]:
        now += timedelta(seconds=self.seconds)
        days = []
        for day in self.origin.days(now) if self.origin else [now.date()]:
            year, month = _month_at(_months_of(day) + self.months)
            moved = date(year, month, min(day.day, monthrange(year, month)[1]))
            days.append(moved + timedelta(self.whole_days))
        return days


class Weekday(Day, frozen=True):
    """Monday is 0, and starts the week. `step` is -1, 0 or 1 for "last", "this" or "next"."""

    weekday: int
    step: int | None = None
    of_week: bool = False  # "Friday next week", which leaves no doubt

    @property
    def key(self) -> str:
        step = "" if self.step is None else f"{self.step:+}{'w' * self.of_week}"
        return f"weekday{self.weekday + 1}{step}"

    def days(self, now: datetime) -> list[date]:
        today = now.date()
        this_week = today + timedelta(self.weekday - today.weekday())
        next_week, last_week = this_week + _WEEK, this_week - _WEEK
        if self.step is None:
            if this_week == today:
                return [next_week, today]
            return [this_week if this_week > today else next_week]
        if self.of_week:
            return [this_week + self.step * _WEEK]
        if self.step > 0:
            return [next_week, this_week if this_week > today else next_week + _WEEK]
        if self.step < 0:
            return [this_week, last_week] if this_week < today else [last_week]
        return [this_week] if this_week >= today else [next_week, this_week]


class Period(Day, frozen=True):
    """A week, weekend or year, `step` from this one. It reads as its first day, or its last."""

    unit: str
    step: int = 0
    year: int | None = None

    @property
    def key(self) -> str:
        return str(self.year or f"{self.unit}{self.step:+}")

    def days(self, now: datetime) -> list[date]:
        if self.unit == "year":
            year, _ = _month_at((self.year or now.year + self.step) * 12)
            return [date(year, 1, 1), date(year, 12, 31)]
        sunday = now.date() + timedelta(6 - now.weekday()) + self.step * _WEEK
        return [sunday - timedelta(1 if self.unit == "weekend" else 6), sunday]


class Calendar(Day, frozen=True):
    """A day of a month. What is left unsaid is the next that fits, or the last if `past`."""

    day: int = WHOLE
    month: int | None = None
    year: int | None = None
    weekday: int | None = None
    nth: int | None = None  # with `weekday`, as in "the first Monday"
    months_on: int | None = None
    years_on: int | None = None
    past: bool = False

    @property
    def key(self) -> str:
        year = self.year or ("past" if self.past else "-")
        year = year if self.years_on is None else f"year{self.years_on:+}"
        month = f"{self.month or 0:02}" if self.months_on is None else f"month{self.months_on:+}"
        weekday = "" if self.weekday is None else f" weekday{self.weekday + 1}"
        return f"{year}-{month}-{self.day:02}{weekday}{f'#{self.nth}' if self.nth else ''}"

    def _in_month(self, months: int) -> list[date]:
        year, month = _month_at(months)
        first_weekday, last = monthrange(year, month)
        if self.nth and self.weekday is not None:
            fitting = range(1 + (self.weekday - first_weekday) % 7, last + 1, 7)
            days = list(fitting[-1:] if self.nth == LAST else fitting[self.nth - 1 : self.nth])
        else:
            days = {WHOLE: [1, last], LAST: [last]}.get(self.day, [self.day])
        return [date(year, month, day) for day in days if day <= last]

    def _nearest(self, today: date, direction: int) -> list[date]:
        this_month = _months_of(today)
        if self.months_on is not None:
            return self._in_month(this_month + self.months_on)
        if self.year or self.years_on is not None:
            year = self.year or today.year + (self.years_on or 0)
            return self._in_month(year * 12 + (self.month or today.month) - 1)
        first, stride = (today.year * 12 + self.month - 1, 12) if self.month else (this_month, 1)
        for count in range(_LONGEST_WAIT):
            days = self._in_month(first + direction * stride * count)
            if days and (days[-1] >= today) == (direction > 0):
                return days
        return []

    def days(self, now: datetime) -> list[date]:
        today = now.date()
        days = self._nearest(today, -1 if self.past else 1)
        if self.weekday is None or not days or days[0].weekday() == self.weekday:
            return days
        # The weekday disagrees: the caller means the date gone by, or has one of the two wrong.
        named = days[0] + timedelta((self.weekday - days[0].weekday() + 3) % 7 - 3)
        gone = [day for day in self._nearest(today, -1) if day.weekday() == self.weekday]
        return [*days, *gone, named]


class Either(Day, frozen=True):
    """Figures such as "3/4", with the day first and with the month first."""

    first: Calendar
    second: Calendar

    @property
    def key(self) -> str:
        return f"{self.first.key}|{self.second.key}"

    def days(self, now: datetime) -> list[date]:
        days = self.first.days(now)[:1] + self.second.days(now)[:1]
        return [day for day in days if day.weekday() == self.first.weekday] or days


class Beside(Day, frozen=True):
    """What `day` would mean if it were said `days_later` than `origin`."""

    day: Day
    origin: Day
    days_later: int

    @property
    def key(self) -> str:
        return f"{self.day.key} from {self.origin.key}{self.days_later:+}d"

    def days(self, now: datetime) -> list[date]:
        starts = [now + (day - now.date()) for day in self.origin.days(now)]
        later = timedelta(self.days_later)
        return [day for start in starts for day in self.day.days(start + later)[:1]]
