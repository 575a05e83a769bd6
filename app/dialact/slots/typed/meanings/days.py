"""The ways to name a day, and the days that each can mean, the likeliest first."""

from calendar import SATURDAY, monthrange
from datetime import MAXYEAR, MINYEAR, date, datetime, timedelta

from msgspec import Struct

from dialact.result import Resolved
from dialact.slots.typed.conventions import NO_CONVENTIONS, Conventions

WHOLE, LAST = 0, -1  # a `day` for the month as a whole, and a `day` or `nth` for its last
_SHORT_YEARS_FROM = 1940  # "39" is 2039, and "40" is 1940, unless the slot looks back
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

    def days(self, now: datetime, conventions: Conventions) -> list[date]:
        raise NotImplementedError

    @property
    def recurs(self) -> bool:
        """Whether the words fit many days, as "Friday" and "March 3rd" do."""
        return False

    @property
    def is_period(self) -> bool:
        """Whether its days are the first and last of a period, and not rival readings."""
        return False

    def resolve(self, kind: str, now: datetime | None, conventions: Conventions) -> Resolved | None:
        found = self.days(now or datetime.now(), conventions)
        days = [day.isoformat() for day in dict.fromkeys(found)]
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

    def days(self, now: datetime, conventions: Conventions) -> list[date]:
        now += timedelta(seconds=self.seconds)
        days = []
        for day in self.origin.days(now, conventions) if self.origin else [now.date()]:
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

    @property
    def recurs(self) -> bool:
        return self.step is None

    def days(self, now: datetime, conventions: Conventions) -> list[date]:
        today = now.date()
        this_week = today + timedelta(self.weekday - today.weekday())
        next_week, last_week = this_week + _WEEK, this_week - _WEEK
        if conventions.past and not self.step and not self.of_week:
            if this_week == today and self.step is None:
                return [last_week, today]
            return [this_week if this_week <= today else last_week]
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
    step: int | None = None  # None for "the weekend", which goes by the slot's tense
    year: int | None = None

    @property
    def key(self) -> str:
        return str(self.year or f"{self.unit}{self.step or 0:+}")

    @property
    def is_period(self) -> bool:
        return True

    def days(self, now: datetime, conventions: Conventions) -> list[date]:
        gone = conventions.past and now.weekday() < SATURDAY
        step = -gone if self.step is None else self.step
        if self.unit == "year":
            year, _ = _month_at((self.year or now.year + step) * 12)
            return [date(year, 1, 1), date(year, 12, 31)]
        sunday = now.date() + timedelta(6 - now.weekday()) + step * _WEEK
        return [sunday - timedelta(1 if self.unit == "weekend" else 6), sunday]


class Calendar(Day, frozen=True):
    """A day of a month. What is unsaid is the next that fits, or the last in the past tense."""

    day: int = WHOLE
    month: int | None = None
    year: int | None = None
    weekday: int | None = None
    nth: int | None = None  # with `weekday`, as in "the first Monday"
    months_on: int | None = None
    years_on: int | None = None
    short_year: int | None = None  # the last two digits, if the century was not said
    week: int | None = None  # as in "the first week of May"
    step: int = 0  # -1 or 1 for "last" or "next"

    @property
    def key(self) -> str:
        year = self._year() or ("past", "-", "next")[self.step + 1]
        year = year if self.years_on is None else f"year{self.years_on:+}"
        month = f"{self.month or 0:02}" if self.months_on is None else f"month{self.months_on:+}"
        weekday = "" if self.weekday is None else f" weekday{self.weekday + 1}"
        day = f"week{self.week}" if self.week else f"{self.day:02}"
        return f"{year}-{month}-{day}{weekday}{f'#{self.nth}' if self.nth else ''}"

    @property
    def has_year(self) -> bool:
        return (self.year, self.short_year, self.years_on, self.months_on) != (None,) * 4

    @property
    def recurs(self) -> bool:
        return not (self.has_year or self.step)

    @property
    def is_period(self) -> bool:
        return self.day == WHOLE and not self.nth

    def _year(self, first: int = _SHORT_YEARS_FROM) -> int | None:
        return self.year if self.short_year is None else first + (self.short_year - first) % 100

    def _in_month(self, months: int) -> list[date]:
        year, month = _month_at(months)
        first_weekday, last = monthrange(year, month)
        if self.nth and self.weekday is not None:
            fitting = range(1 + (self.weekday - first_weekday) % 7, last + 1, 7)
            days = list(fitting[-1:] if self.nth == LAST else fitting[self.nth - 1 : self.nth])
        elif self.week:
            first = last - 6 if self.week == LAST else 7 * self.week - 6
            days = [first, min(first + 6, last)] if first <= last else []
        else:
            days = {WHOLE: [1, last], LAST: [last]}.get(self.day, [self.day])
        return [date(year, month, day) for day in days if day <= last]

    def _nearest(self, today: date, *, past: bool) -> list[date]:
        this_month = _months_of(today)
        if self.months_on is not None:
            return self._in_month(this_month + self.months_on)
        if self.has_year:
            year = self._year() or today.year + (self.years_on or 0)
            if past and self.short_year is not None:
                to_come = (self.month or 0, self.day) > (today.month, today.day)
                year = self._year(today.year - 99 - to_come) or year
            return self._in_month(year * 12 + (self.month or today.month) - 1)
        first, stride = (today.year * 12 + self.month - 1, 12) if self.month else (this_month, 1)
        direction = self.step or (-1 if past else 1)
        for count in range(_LONGEST_WAIT):
            if days := self._in_month(first + direction * stride * count):
                side = (days[0] > today) - (days[-1] < today)
                if side == direction or not (side or self.step):  # "next January" is not this one
                    return days
        return []

    def days(self, now: datetime, conventions: Conventions) -> list[date]:
        today = now.date()
        days = self._nearest(today, past=conventions.past)
        if self.weekday is None or not days or days[0].weekday() == self.weekday:
            return days
        # The weekday disagrees: the caller means the date gone by, or has one of the two wrong.
        named = days[0] + timedelta((self.weekday - days[0].weekday() + 3) % 7 - 3)
        gone = [day for day in self._nearest(today, past=True) if day.weekday() == self.weekday]
        return [*days, *gone, named]


class Either(Day, frozen=True):
    """Figures such as "3/4", with the day first and with the month first."""

    first: Calendar
    second: Calendar

    @property
    def key(self) -> str:
        return f"{self.first.key}|{self.second.key}"

    @property
    def recurs(self) -> bool:
        return self.first.recurs

    def days(self, now: datetime, conventions: Conventions) -> list[date]:
        orders = {None: (self.first, self.second), False: (self.first,), True: (self.second,)}
        days = [
            d for each in orders[conventions.month_first] for d in each.days(now, conventions)[:1]
        ]
        return [day for day in days if day.weekday() == self.first.weekday] or days


class Beside(Day, frozen=True):
    """What `day` would mean if it were said `days_later` than `origin`."""

    day: Day
    origin: Day
    days_later: int

    @property
    def key(self) -> str:
        return f"{self.day.key} from {self.origin.key}{self.days_later:+}d"

    def days(self, now: datetime, conventions: Conventions) -> list[date]:
        starts = [now + (day - now.date()) for day in self.origin.days(now, conventions)]
        later = timedelta(self.days_later)
        return [day for start in starts for day in self.day.days(start + later, NO_CONVENTIONS)[:1]]
